"""One side of the model. SentencePiece gives the pieces, and the dictionary gives their ids."""

import re
from codecs import BOM_UTF8
from functools import cached_property

import numpy as np

from engine.alignment.blocks import encode_text
from engine.alignment.tokens import Tokens
from engine.arrays import Ids, boundaries_of
from engine.encoding import Note
from engine.errors import InspectorError
from engine.families.indictrans.languages import TAG
from engine.files import Files
from engine.libraries.sentencepiece import NO_SPECIALS, SPACE, SentencePieceModel
from engine.pipeline import Pipeline
from engine.vocabulary import Vocabulary, pieces_by_id

ROLES = {"BOS": "<s>", "PAD": "<pad>", "EOS": "</s>", "UNK": "<unk>"}
LEAST_SHARED_PIECES = 0.7
"""The published dictionaries hold 94% or more of their models' pieces."""
LEAST_DEVANAGARI = 0.05
"""The share of its file that Devanagari takes in an Indic model, where most languages are written in it."""


def is_indic(model: bytes) -> bool:
    """Told from the file's bytes, so that the side that is not in use need not be loaded."""
    letters = model.count(b"\xe0\xa4") + model.count(b"\xe0\xa5")
    return 3 * letters >= LEAST_DEVANAGARI * min(len(model), _pieces_length(model))


def _pieces_length(model: bytes) -> int:
    """In a small model, the normaliser's table that follows the pieces is most of the file."""
    table = re.search(rb"\n[\x04-\x0b](?:nmt_)?nfkc(?:_cf)?\x12", model)
    return table.start() if table else len(model)


class Side:
    def __init__(self, files: Files, suffix: str) -> None:
        model_name, dictionary_name = f"model.{suffix}", f"dict.{suffix}.json"
        origin = str(files.folder / dictionary_name)
        self.ids: dict[str, int] = files.json(dictionary_name)
        if missing := [piece for piece in ROLES.values() if piece not in self.ids]:
            raise InspectorError(
                f"{origin} is not an IndicTrans2 dictionary: it has no id for {missing[0]}. "
                "Copy the file again from the model's repository."
            )
        self._pieces = pieces_by_id(self.ids, origin)
        self.roles = {role: self.ids[piece] for role, piece in ROLES.items()}
        self.tags = {piece: self.ids[piece] for piece in filter(TAG.fullmatch, self.ids)}

        self.model = SentencePieceModel(files.read(model_name), str(files.folder / model_name))
        found = np.array([self.ids.get(piece, -1) for piece in self.model.pieces], np.int32)
        self._is_shared = found >= 0
        if (share := self._is_shared.mean()) < LEAST_SHARED_PIECES:
            raise InspectorError(
                f"{model_name} and {dictionary_name} in {files.folder} do not belong together: the "
                f"dictionary holds only {share:.0%} of the model's pieces. Copy both from the same model."
            )
        self._ids_by_index = np.where(self._is_shared, found, np.int32(self.roles["UNK"]))
        bom = f"{dictionary_name} begins with a byte order mark, which the model's own class refuses."
        self.notes = (Note(bom),) if files.read(dictionary_name).startswith(BOM_UTF8) else ()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        scores = np.full(len(self._pieces), np.nan, np.float32)
        scores[self._ids_by_index[self._is_shared]] = self.model.scores[self._is_shared]
        return Vocabulary(
            self._pieces,
            [piece.replace(SPACE, " ").encode(errors="replace") for piece in self._pieces],
            unknown=[self.roles["UNK"]],
            special=[*self.roles.values(), *self.tags.values()],
            scores=scores,
        )

    def id_of(self, piece: str) -> int:
        return self.ids.get(piece, self.roles["UNK"])

    def encode(self, text: bytes) -> Tokens:
        """The pieces of a text that needs no more preprocessing."""
        blocks = Pipeline(self.vocabulary, self.roles, self._encode_block, self.decode, cuts=self.model.cuts)
        return encode_text(blocks, text)

    def decode(self, ids: Ids) -> str:
        spell = self.vocabulary.spell
        first, *after_tags = np.split(ids, np.flatnonzero(np.isin(ids, list(self.tags.values()))) + 1)
        runs = (spell(first), *(spell(run).removeprefix(b" ") for run in after_tags))
        return b" ".join(runs).decode().strip()

    def _encode_block(self, text: bytes) -> Tokens:
        indices, lengths, spelled = self.model.spell_parts([text], NO_SPECIALS)
        ids = self._ids_by_index.take(indices)
        # What SentencePiece does not know comes as its own text, which the dictionary may well have.
        boundaries = boundaries_of(lengths)
        for place in np.flatnonzero(indices == self.model.unknown_id).tolist():
            stretch = spelled[boundaries[place] : boundaries[place + 1]]
            ids[place] = self.id_of(stretch.decode(errors="replace").replace(" ", SPACE))
        return self.model.align(text, ids, lengths, spelled)
