"""Roles as a configuration declares them, and the corrections that training frameworks make at load."""

from collections.abc import Mapping
from typing import Any

from engine.files import Files
from engine.options import Option, Settings

CONFIG_KEYS = {role: f"{role.lower()}_token" for role in ("BOS", "EOS", "PAD", "UNK", "MASK", "CLS", "SEP")}
END_OF_TURN = "end of turn"
GEMMA2_NAME = "gemma-2-2b-it"
GEMMA2_END_OF_TURN = 107


def configured(config: Mapping[str, Any]) -> dict[str, str]:
    """Pieces by role, from the keys of tokenizer_config.json."""
    entries = {role: config.get(key) for role, key in CONFIG_KEYS.items()}
    pieces = {
        role: entry.get("content") if isinstance(entry, dict) else entry for role, entry in entries.items()
    }
    return {role: piece for role, piece in pieces.items() if piece and isinstance(piece, str)}


def correction_options(declared: Mapping[str, int], files: Files) -> tuple[Option, Option]:
    return (
        Option(
            "correct_pad",
            "EOS as PAD",
            "With no PAD token, EOS serves as PAD, as in training. Saved files stay as they are.",
            default=True,
            enabled="EOS" in declared and "PAD" not in declared,
        ),
        Option(
            "correct_gemma2",
            "Gemma 2 EOS",
            f"For {GEMMA2_NAME}, EOS is <end_of_turn>, as in training. Saved files stay as they are.",
            default=True,
            enabled=GEMMA2_NAME in files.source,
        ),
    )


def corrections(declared: Mapping[str, int], size: int, files: Files, settings: Settings) -> dict[str, int]:
    """The roles that `correction_options` change, in a vocabulary of this `size`."""
    corrected = {}
    if settings["correct_gemma2"] and GEMMA2_NAME in files.source and size > GEMMA2_END_OF_TURN:
        corrected["EOS"] = GEMMA2_END_OF_TURN
    if settings["correct_pad"] and "EOS" in declared and "PAD" not in declared:
        corrected["PAD"] = corrected.get("EOS", declared["EOS"])
    return corrected
