"""What is being checked, with whatever several checks need, each found once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.chat import SAMPLE, Chat, ChatEncoding, NoTemplate, TemplateError
from engine.check.model import Model, model_of
from engine.check.report import Example, NotApplicable
from engine.compare.readings import rivals
from engine.errors import Cancelled, InspectorError
from engine.host import HostFailed
from engine.loading import load
from engine.tokenizer import Tokenizer
from engine.vocabulary import Vocabulary

INTERRUPTIONS = Cancelled, HostFailed
"""These end the whole run, since they say nothing about the tokenizer."""


@dataclass(frozen=True, eq=False)
class Subject:
    tokenizer: Tokenizer
    text: bytes
    """The user's own, which may be empty."""

    @property
    def vocabulary(self) -> Vocabulary:
        return self.tokenizer.vocabulary

    @property
    def roles(self) -> Mapping[str, int]:
        """As declared: a correction made at load would hide the very fault."""
        return self.tokenizer.pipeline.roles

    @property
    def is_gguf(self) -> bool:
        return self.tokenizer.blueprint.family == "GGUF"

    @cached_property
    def model(self) -> Model:
        return model_of(self.tokenizer)

    @cached_property
    def bare(self) -> Tokenizer:
        """The tokenizer when it adds nothing to a text, and reads special tokens as it does by default."""
        switch = self.tokenizer.option("parse_special")
        return encoding_with(self.tokenizer, add_special=False, parse_special=bool(switch.default))

    @cached_property
    def parsing(self) -> Tokenizer:
        """Likewise, and special tokens in a text become their ids."""
        return encoding_with(self.bare, parse_special=True)

    @cached_property
    def rendering(self) -> ChatEncoding | TemplateError | NotApplicable:
        """A sample conversation, or why there is none."""
        try:
            return Chat(SAMPLE).encode(self.bare)
        except NoTemplate:
            return NotApplicable("There is no chat template.")
        except (TemplateError, NotApplicable) as reason:
            return reason

    @property
    def chat(self) -> ChatEncoding | None:
        return self.rendering if isinstance(self.rendering, ChatEncoding) else None

    @property
    def end_of_turn(self) -> int | None:
        return self.chat.end_of_turn if self.chat else None

    @cached_property
    def other_readings(self) -> dict[str, Tokenizer | InspectorError]:
        tokenizer, others = self.tokenizer, dict[str, Tokenizer | InspectorError]()
        for name in rivals(tokenizer):
            try:
                others[name] = load(tokenizer.source, reading=name, trust_remote_code=tokenizer.files.consent)
            except INTERRUPTIONS:
                raise
            except InspectorError as error:
                others[name] = error
        return others

    def example_of(self, *ids: int) -> Example:
        """A text that spells these tokens, with the first one marked."""
        known = (i for i in ids if 0 <= i < len(self.vocabulary))
        first, *rest = [self.vocabulary.spellings[i].decode(errors="ignore") for i in known] or [""]
        return Example.around("Hello", first, "".join(rest), parse_special=True)


def encoding_with(tokenizer: Tokenizer, **options: bool) -> Tokenizer:
    """With these options. One that encodes nothing until it is given a pattern has no text to judge."""
    variant = tokenizer.with_options(**options)
    try:
        variant.encode(b"")
    except INTERRUPTIONS:
        raise
    except InspectorError as error:
        raise NotApplicable(str(error)) from None
    return variant
