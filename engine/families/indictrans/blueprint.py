"""From the four files and the options to tokens."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.families.indictrans.languages import Coverage
from engine.families.indictrans.preprocessing import preprocess
from engine.families.indictrans.review import direction_notes, review
from engine.families.indictrans.settings import Choice, options_for, revise
from engine.families.indictrans.side import Side, is_indic
from engine.files import Files
from engine.literals import any_of
from engine.options import Settings
from engine.pipeline import Blueprint, Pipeline


def blueprint_of(files: Files, contents: Mapping[str, bytes]) -> Blueprint:
    source_side, target_side = Side(files, "SRC"), cache(partial(Side, files, "TGT"))
    coverage = Coverage(is_indic(contents["model.SRC"]), is_indic(contents["model.TGT"]))
    tags = source_side.tags

    def build(settings: Settings) -> Pipeline:
        choice = Choice.of(settings)
        side = source_side if choice.is_source else target_side()
        return Pipeline(
            side.vocabulary,
            side.roles,
            # The tags are not `before`, since a text may bring its own. Nor are there `cuts`: placeholders
            # are numbered through the whole text, so only what follows preprocessing goes in blocks.
            encode=lambda source: Tokens.joined(_runs(source, side, choice)),
            decode=side.decode,
            after=(side.roles["EOS"],) if choice.add_special else (),
            pads_left=choice.is_source,
            notes=(*direction_notes(choice, coverage, tags), *side.notes),
            review=partial(review, chosen=choice, coverage=coverage, tags=tags),
            rewrite=partial(_rewrite_of_whole, chosen=choice),
            model=side.model,
        )

    return Blueprint(
        "IndicTrans2",
        f"SentencePiece {source_side.model.algorithm}",
        source_side.model.library,
        revise(options_for(coverage.default), tags),
        build,
        native_files=lambda _: contents,
        revise=partial(revise, dictionary_tags=tags),
        max_length=files.max_length(),
        sentence_level=True,
    )


def _runs(source: bytes, side: Side, chosen: Choice) -> Iterator[Tokens]:
    choice, pasted = chosen.following(source)
    if pasted:
        for tag, byte_span in zip(pasted.direction, pasted.byte_spans, strict=True):
            yield Tokens.single(side.id_of(tag), *byte_span)
    elif choice.is_source and choice.add_special:
        yield Tokens.inserted_at(0, list(map(side.id_of, choice.direction)))

    start = pasted.byte_end if pasted else 0
    if choice.parse_special:
        for match in any_of(side.vocabulary.special_spellings).finditer(source, start):
            yield _sentence(source[start : match.start()], side, choice).shifted(start)
            yield Tokens.single(side.id_of(match[0].decode()), *match.span())
            start = match.end()
    yield _sentence(source[start:], side, choice).shifted(start)


def _sentence(source: bytes, side: Side, choice: Choice) -> Tokens:
    rewrite = _rewrite(source, choice)
    return rewrite.carry_back(side.encode(rewrite.text))


def _rewrite(source: bytes, choice: Choice) -> Rewrite:
    if not choice.preprocess:
        return Rewrite(source)
    return preprocess(source, choice.language, placeholders=choice.is_source)


def _rewrite_of_whole(source: bytes, chosen: Choice) -> Rewrite:
    """What SentencePiece is given, which leaves out pasted tags."""
    choice, pasted = chosen.following(source)
    untagged = Rewrite(source).replace([(0, pasted.byte_end, b"")] if pasted else [])
    rewrite = _rewrite(untagged.text, choice)
    return replace(rewrite, steps=untagged.steps + rewrite.steps)
