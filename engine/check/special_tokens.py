"""Checks of BOS, EOS and PAD, and of how a chat begins and ends."""

from collections.abc import Iterator

from engine.arrays import Flags
from engine.chat import ChatEncoding, Concern
from engine.check.model import GENERATION, GGUF, LLAMA_CPP, ROLES
from engine.check.report import Example, Finding, NotApplicable, Outcome, Status, Table
from engine.check.subject import Subject
from engine.check.wording import listed, listed_tokens, named
from engine.encoding import Layer

CONSEQUENCES = {
    "BOS": "Code that takes BOS from the model's side begins texts with a token that training did not.",
    "EOS": "Code that takes EOS from there waits for a token that the model may never write.",
    "PAD": "Code that finds padding by the model's id attends to padding, and masks real tokens.",
}


def roles_agree(subject: Subject) -> Outcome:
    claims, vocabulary = subject.model.claims, subject.vocabulary
    if not claims:
        raise NotApplicable("No config.json or generation_config.json names an id for BOS, EOS or PAD.")
    columns = {"Tokenizer": {role: (token_id,) for role, token_id in subject.roles.items()}, **claims}
    rows = [
        [role, *(listed_tokens(vocabulary, ids[role]) if role in ids else "none" for ids in columns.values())]
        for role in ROLES
    ]
    findings = [
        finding
        for origin, by_role in claims.items()
        for role, ids in by_role.items()
        for finding in _disagreement(subject, origin, role, ids)
    ]
    summary = f"Compared the tokenizer with {listed(list(claims)).replace(GGUF, 'the keys of the GGUF')}."
    return Outcome(summary, findings, Table(["Role", *columns], rows))


def pad_is_not_eos(subject: Subject) -> Outcome:
    vocabulary, pad, eos = subject.vocabulary, subject.roles.get("PAD"), subject.roles.get("EOS")
    if pad is None:
        hint = " If you let EOS serve as PAD, mask padding by position and not by id." * (eos is not None)
        raise NotApplicable(f"The tokenizer has no PAD.{hint}")
    ending = "EOS" if pad == eos else "the end of a turn" if pad == subject.end_of_turn else None
    if not ending:
        return Outcome(f"PAD is {named(vocabulary, pad)}, which ends nothing.")
    finding = Finding(
        Status.WARN,
        f"PAD is also {ending}. A collator that masks padding by its id masks the real end too, so the model "
        "never learns to stop.",
        "Make PAD a token of its own, such as a reserved one, or mask labels by the attention mask.",
        subject.example_of(pad, pad, pad),
    )
    return Outcome(f"PAD and {ending} are both {named(vocabulary, pad)}.", [finding])


def turn_stops_generation(subject: Subject) -> Outcome:
    if not isinstance(chat := subject.rendering, ChatEncoding):
        raise chat
    vocabulary, model, end = subject.vocabulary, subject.model, chat.end_of_turn
    eos = [subject.roles["EOS"]] if "EOS" in subject.roles else []
    stops, origin = model.stops or eos, model.stops_origin or "the tokenizer's EOS"
    stopping = f"By {origin}, generation stops at {listed_tokens(vocabulary, stops) if stops else 'nothing'}."
    if end is None:
        finding = Finding(
            Status.WARN,
            "The template puts no special token after the assistant's answer. A model trained on it does not "
            "learn to stop, and goes on to write the next turn itself.",
            "End the assistant's turn with {{ eos_token }} in the template, or serve with a stop string.",
            _chat_example(chat, chat.layers.get(Layer.LOSS, chat.inserted) > 0, add_special=False),
        )
        return Outcome(f"A turn ends in no special token. {stopping}", [finding])
    summary = f"A turn ends in {named(vocabulary, end)}. {stopping}"
    if end in stops:
        return Outcome(summary)
    if model.stops_origin == LLAMA_CPP:
        fix = f"Set tokenizer.ggml.eot_token_id to {end}, or convert the model again with that token as EOS."
    else:
        fix = f"Set eos_token_id in {GENERATION} to {[*stops, end]}."
    finding = Finding(
        # Without the model's own files, they may yet put it right.
        Status.FAIL if model.stops else Status.WARN,
        f"The model ends its answer with {named(vocabulary, end)}, and generation does not stop there. It "
        "runs on, making up further turns, until the length limit.",
        fix,
        _chat_example(chat, chat.ids == end, add_special=False),
    )
    return Outcome(summary, [finding])


def bos_is_single(subject: Subject) -> Outcome:
    if (bos := subject.roles.get("BOS")) is None:
        raise NotApplicable("The tokenizer has no BOS.")
    name, chat = named(subject.vocabulary, bos), subject.chat
    plain = subject.bare.with_options(add_special=True).encode(b"Hello")
    added = plain.ids[plain.inserted].tolist()[:2]
    findings = []
    # A token that is both BOS and EOS may stand once at each end.
    if plain.ids[:2].tolist() == added == [bos, bos]:
        findings.append(
            Finding(
                Status.FAIL,
                f"The tokenizer puts {name} twice in front of every text. Models answer worse after two.",
                "Remove one from the post_processor in tokenizer.json.",
                Example(b"Hello", options={"add_special": True}),
            )
        )
    if chat and chat.ids[:2].tolist() == [bos, bos]:
        findings.append(
            Finding(
                Status.FAIL,
                f"The template writes {name} twice at the start of every chat. Models answer worse after "
                "two.",
                "Remove one {{ bos_token }} from the template.",
                _chat_example(chat, chat.ids == bos, add_special=False),
            )
        )
    elif chat and any(getattr(note, "concern", None) is Concern.DOUBLED_BOS for note in chat.notes):
        findings.append(
            Finding(
                Status.WARN,
                f"The template writes {name}, and the tokenizer adds it too. Code that renders a chat to "
                "text and then encodes that text gets it twice.",
                "Encode rendered chats with add_special_tokens=False, or let apply_chat_template tokenize.",
                _chat_example(chat, chat.ids == bos, add_special=True),
            )
        )
    summary = f"The tokenizer {'adds' if bos in added else 'does not add'} {name}."
    if chat:
        summary += f" A chat {'begins' if chat.ids[0] == bos else 'does not begin'} with it."
    return Outcome(summary, findings)


def _disagreement(subject: Subject, origin: str, role: str, ids: tuple[int, ...]) -> Iterator[Finding]:
    vocabulary, own, model = subject.vocabulary, subject.roles.get(role), subject.model
    key = f"the {role} id of the GGUF" if origin == GGUF else f"{role.lower()}_token_id in {origin}"
    claim = f"{origin} says that {role} is {listed_tokens(vocabulary, ids)}"
    if own is not None and own not in ids:
        ends = (own, subject.end_of_turn) if role == "EOS" and origin == model.stops_origin else ()
        never_stops = bool(ends) and set(ends).isdisjoint(ids)
        consequence = "Generation does not stop where training ends a text, and runs on to the length limit."
        yield Finding(
            Status.FAIL if never_stops else Status.WARN,
            f"{claim}, but the tokenizer's is {named(vocabulary, own)}. "
            + (consequence if never_stops else CONSEQUENCES[role]),
            f"Set {key} to {own}, or correct the tokenizer's {role.lower()}_token if the model's id is "
            "right.",
            subject.example_of(own, *ids),
        )
    elif strays := [i for i in ids if not (0 <= i < len(vocabulary) and vocabulary.pieces[i])]:
        yield Finding(
            Status.WARN,
            f"{claim}. The tokenizer has no token {strays[0]}, so code that uses that id fails or shows "
            "nothing.",
            f"Set {key} to the id of a special token.",
            subject.example_of(*ids),
        )
    elif ordinary := [i for i in ids if i not in vocabulary.literal_ids]:
        yield Finding(
            Status.WARN,
            f"{claim}. {named(vocabulary, ordinary[0])} is ordinary text, which counts as {role} wherever "
            "it occurs.",
            f"Set {key} to the id of a special token, or mark this one as special.",
            subject.example_of(*ordinary),
        )


def _chat_example(chat: ChatEncoding, concerned: Flags, *, add_special: bool) -> Example:
    """The last of the tokens concerned is marked."""
    marked = range(chat.starts[concerned][-1], chat.ends[concerned][-1]) if concerned.any() else range(0)
    return Example(chat.source, marked, {"add_special": add_special, "parse_special": True})
