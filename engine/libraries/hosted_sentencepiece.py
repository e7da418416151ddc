"""A SentencePiece model whose ids come from another Python. Its pieces and spans are worked out here."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Ids, Offsets, flattened
from engine.errors import InspectorError
from engine.host import JobFailed
from engine.host.process import time_limit_for
from engine.host.staging import StagedFolder
from engine.libraries.sentencepiece import SentencePieceModel

FILE = "tokenizer.model"


class HostedSentencePiece(SentencePieceModel):
    def __init__(self, python: Path, library: str, data: bytes, origin: str) -> None:
        """`library` is "sentencepiece" or "icetk"."""
        super().__init__(data, origin)
        self._python, self._library, self._data = python, library, data

    def encode_batch(self, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
        rows = self._ask("encode", sum(map(len, texts)), texts=[text.decode() for text in texts])
        return flattened([np.array(row, np.int32) for row in rows])

    def decode(self, ids: Ids) -> str:
        return str(self._ask("decode", len(ids), ids=ids.tolist()))

    @cached_property
    def _folder(self) -> StagedFolder:
        return StagedFolder("model", {FILE: self._data}, trusted=False, python=self._python)

    def _ask(self, job: str, size: int, **arguments: object) -> Any:
        try:
            return self._folder.host.ask(
                f"environment.{job}",
                time_limit=time_limit_for(size),
                library=self._library,
                path=str(self._folder.path / FILE),
                **arguments,
            )
        except JobFailed as error:
            raise InspectorError(f"{self._library} in {self._python} raises {error.kind}: {error}") from None
