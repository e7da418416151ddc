"""What icetk does around SentencePiece: whitespace becomes tokens, and text ids follow the image ids.

icetk itself cannot be installed beside transformers 5. A test holds this module to it.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.arrays import Ids
from engine.errors import InspectorError
from engine.libraries.sentencepiece import SentencePieceModel, decode_around_specials
from engine.options import Settings
from engine.pipeline import Pipeline

NEWLINE, TAB = "<n>", "<|tab|>"
BLANK_PIECE = re.compile(r"<n>|<\|tab\|>|<\|blank_\d+\|>")
COMMANDS = ("[MASK]", "[gMASK]", "[sMASK]", "<eod>", "<sop>", "<eop>", "<ENC>", "<dBLOCK>")


def blank_pieces(longest: int) -> dict[str, str]:
    """The whitespace that each piece stands for, `<n>` apart."""
    return {TAB: "\t"} | {f"<|blank_{width}|>": " " * width for width in range(2, longest + 1)}


class IceModel:
    def __init__(self, model: SentencePieceModel, image_tokens: int, longest_blank: int) -> None:
        self.model, self.image_tokens, self.longest_blank = model, image_tokens, longest_blank
        self._blanks = {NEWLINE: "\n"} | blank_pieces(longest_blank)
        self._pieces_by_blank = {blank.encode(): piece.encode() for piece, blank in self._blanks.items()}

        images = [f"<image_{number}>" for number in range(image_tokens)]
        spellings = [*map(str.encode, images), *model.spellings]
        for piece, blank in self._blanks.items():
            spellings[self.id_of(piece)] = blank.encode()
        commands = [self.id_of(command) for command in COMMANDS if command in model.pieces]
        self.vocabulary = model.vocabulary_of(
            images + model.pieces, spellings, special=[*range(image_tokens), *commands], first_id=image_tokens
        )

    def id_of(self, piece: str) -> int:
        index: int = self.model.processor.piece_to_id(piece)
        if self.model.pieces[index] != piece:
            raise InspectorError(f"{self.model.origin} is not icetk's model: it has no piece {piece}.")
        return index + self.image_tokens

    def pipeline(self, settings: Settings, roles: Mapping[str, int]) -> Pipeline:
        replaced = [rb"\n"] * settings["linebreak"] + [rb"\t"] * settings["whitespaces"]
        if settings["whitespaces"] and self.longest_blank > 1:
            replaced.append(rb"  {1,%d}" % (self.longest_blank - 1))
        pattern = re.compile(b"(%b)" % b"|".join(replaced))

        def rewrite(source: bytes) -> Rewrite:
            text = Rewrite(source)
            return text.substitute(pattern, self._pieces_by_blank.__getitem__) if replaced else text

        def encode(source: bytes) -> Tokens:
            text = rewrite(source)
            if settings["dummy_prefix"]:
                tokens = self.model.encode(text.text)
            else:
                # The dummy prefix goes to a line break that is put in front and then dropped.
                text = text.replace([(0, 0, NEWLINE.encode())])
                tokens = self.model.encode(text.text)[2:]
            return replace(text.carry_back(tokens), ids=tokens.ids + self.image_tokens)

        decode = partial(decode_around_specials, vocabulary=self.vocabulary, decode=self._decode)
        return Pipeline(self.vocabulary, roles, encode, decode, rewrite=rewrite, model=self.model)

    def _decode(self, ids: Ids) -> str:
        text = self.model.decode(ids - self.image_tokens)
        return BLANK_PIECE.sub(lambda match: self._blanks.get(match[0], match[0]), text)
