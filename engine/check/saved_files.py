"""Checks of what the files hold besides the vocabulary, and of how that fits the model."""

import codecs
from collections.abc import Iterator

import numpy as np

from engine.check.report import Example, Finding, NotApplicable, Outcome, Status
from engine.check.subject import Subject
from engine.check.wording import listed, listed_tokens, named
from engine.libraries.tokenizers import TokenizersModel
from engine.loading import local
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind
from engine.wording import counted

LONGEST_EXAMPLE_WORDS = 40_000


def ids_fit_embedding(subject: Subject) -> Outcome:
    vocabulary, model = subject.vocabulary, subject.model
    if (rows := model.embedding_rows) is None:
        raise NotApplicable("No config.json or GGUF tensor says how large the model's embedding is.")
    highest = len(vocabulary) - 1
    summary = (
        f"The highest id is {highest:,}, and the embedding has {rows:,} rows ({model.embedding_origin})."
    )
    if highest < rows:
        return Outcome(summary)
    first = max(rows, 0)
    beyond = (first + np.flatnonzero(vocabulary.kinds[first:] != Kind.UNUSED.code)).tolist() or [highest]
    finding = Finding(
        Status.FAIL,
        f"The embedding has no row for {counted(len(beyond), 'token')}: "
        f"{listed_tokens(vocabulary, beyond)}. A text with one of them crashes the model with an index "
        "error, or on a GPU with a device-side assert.",
        f"Call model.resize_token_embeddings({highest + 1}) and save the model, or use the tokenizer that "
        "the model was trained with.",
        subject.example_of(beyond[0]),
    )
    return Outcome(summary, [finding])


def nothing_is_cut_or_padded(subject: Subject) -> Outcome:
    tokenizers = [subject.tokenizer, *subject.other_readings.values()]
    # transformers clears these settings in the pipeline that it resolves, so the file's own reading is asked.
    models = [each.pipeline.model for each in tokenizers if isinstance(each, Tokenizer) and each.files.chosen]
    model = next((model for model in models if isinstance(model, TokenizersModel)), None)
    if not model or subject.is_gguf:
        raise NotApplicable("Only a tokenizer.json can hold such settings.")
    settings = {"truncation": model.truncation, "padding": model.padding, "dropout": model.dropout}
    saved = [name for name, setting in settings.items() if setting]
    summary = f"The file sets {listed(saved) if saved else 'no truncation, padding or dropout'}."
    return Outcome(summary, list(_saved_settings(model)))


def files_open_elsewhere(subject: Subject) -> Outcome:
    tokenizer, files = subject.tokenizer, subject.tokenizer.files
    names = local.own_names(files)
    findings = [
        Finding(
            Status.WARN,
            f"{name} begins with a byte-order mark. It is skipped here, but the tokenizer's own library "
            "refuses the file or takes the mark for part of its first line.",
            "Save the file as UTF-8 without a byte-order mark.",
        )
        for name in names
        if (files.folder / name).is_file() and files.head(name).startswith(codecs.BOM_UTF8)
    ]
    lacks_pattern = any(option.name == "pattern" and option.enabled for option in tokenizer.options)
    if lacks_pattern and subject.is_gguf:
        findings.append(
            Finding(
                Status.WARN,
                "The GGUF names no pre-tokenizer that is known here. Without one, llama.cpp splits text by "
                "a default pattern and answers get worse; with one that it does not know, it refuses the "
                "model.",
                "Convert the model again with a current llama.cpp, which writes tokenizer.ggml.pre.",
            )
        )
    return Outcome(
        f"Looked at {counted(len(names), 'file')} for faults that only this app forgives.", findings
    )


def _saved_settings(model: TokenizersModel) -> Iterator[Finding]:
    users = "Programs that read the file by itself, as the tokenizers library does,"
    if model.truncation:
        limit = model.truncation["max_length"]
        kept, lost = "a " * min(limit, LONGEST_EXAMPLE_WORDS), "and this is lost"
        from_left = model.truncation["direction"] == "left"
        yield Finding(
            Status.WARN,
            f"The file cuts every text to {limit:,} tokens. {users} lose the "
            f"{'beginning' if from_left else 'rest'} of a longer text without a word.",
            'Set "truncation" to null in tokenizer.json, or call no_truncation() before saving.',
            Example.around("", lost, f" {kept}") if from_left else Example.around(kept, lost),
        )
    if padding := model.padding:
        length = f"{padding['length']:,} tokens" if padding["length"] else "the longest of its batch"
        pad = named(model.vocabulary, padding["pad_id"])
        yield Finding(
            Status.WARN,
            f"The file pads every text to {length} with {pad}. {users} count the padding as text, and "
            "feed it to the model.",
            'Set "padding" to null in tokenizer.json, or call no_padding() before saving.',
            Example.around("Hello", padding["pad_token"] * 3, parse_special=True),
        )
    if model.dropout:
        yield Finding(
            Status.WARN,
            f"The file skips {model.dropout:.0%} of merges at random, so the same text gets other ids each "
            "time.",
            'Set "dropout" to null in tokenizer.json once training is over.',
            Example.around("", "Hello world"),
        )
