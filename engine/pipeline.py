"""What a family provides: a `Blueprint` for its files, and from that a `Pipeline` for any settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from engine.alignment.cuts import Cuts
from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Offsets
from engine.encoding import Encoding, Note
from engine.options import Option, Settings
from engine.vocabulary import Vocabulary

Encoder = Callable[[bytes], Tokens]
BatchEncoder = Callable[[Sequence[bytes]], tuple[Ids, Offsets]]
"""Gives the ids of many texts end to end, and the boundaries between the texts."""


@dataclass(frozen=True)
class FastPath:
    """Equal to the reference, and much faster on long texts. It gives None where it cannot be sure."""

    encode: Callable[[bytes], Tokens | None]
    encode_batch: Callable[[Sequence[bytes]], tuple[Ids, Offsets] | None] | None = None
    pays_for: Callable[[int], bool] = bool
    """Whether so many more bytes of text are worth what the path costs to start."""


class ChatFormat(Enum):
    TEMPLATE = auto()
    MISTRAL = auto()
    TAONET = auto()


@dataclass(frozen=True, eq=False)
class Pipeline:
    vocabulary: Vocabulary
    roles: Mapping[str, int]
    """As the files declare them: "BOS", "EOS", "PAD", "UNK", "MASK" and any others."""
    encode: Encoder
    """One call of the reference on valid UTF-8, less `before` and `after`."""
    decode: Callable[[Ids], str]
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()

    cuts: Cuts | None = None
    """Where a block of a long text may begin. None if only one call on the whole is exact."""
    breaks_long_texts: bool = False
    """The reference itself cuts long texts, as `alignment.breaks` says."""
    fast_path: FastPath | None = None
    encode_batch: BatchEncoder | None = None
    """The ids of `encode` for many texts, each too short for a break."""

    corrected_roles: Mapping[str, int] = field(default_factory=dict)
    pads_left: bool = False
    is_verbatim: bool = False
    """`encode` may lose text but never changes or adds any, and `decode` only joins the tokens' bytes."""
    notes: tuple[Note, ...] = ()
    review: Callable[[Encoding], Sequence[Note]] | None = None
    """What this family has to say about one text."""
    rewrite: Callable[[bytes], Rewrite] | None = None
    """What `encode` does to a text before `model` sees it."""
    model: object = None
    """The wrapper from `engine.libraries` that does the splitting, for analyses that look inside."""

    @property
    def unframed(self) -> "Pipeline":
        """For a part of a text."""
        return replace(self, before=(), after=())


@dataclass(frozen=True)
class NewToken:
    text: str
    special: bool = False


@dataclass(frozen=True, eq=False)
class Blueprint:
    family: str
    algorithm: str
    library: str
    """The name and version of what makes the ids."""
    options: tuple[Option, ...]
    build: Callable[[Settings], Pipeline]
    """Runs again for every change of settings, so it keeps what is costly."""
    native_files: Callable[[Settings], Mapping[str, bytes]] | None
    """What saving writes, by file name. None if this family is not saved."""
    revise: Callable[[tuple[Option, ...]], tuple[Option, ...]] | None = None
    """Updates the choices and states of options that depend on others."""
    extend: "Callable[[Sequence[NewToken]], Blueprint] | None" = None
    max_length: int | None = None
    chat_format: ChatFormat = ChatFormat.TEMPLATE
    chat_templates: Mapping[str, str] = field(default_factory=dict)
    """By name. The usual one is "default"."""
    sentence_level: bool = False
    """The model takes one sentence at a time, so a text of several lines is a batch."""
    name: str = ""
    """What to call the tokenizer, where its contents say more than its file's name."""
