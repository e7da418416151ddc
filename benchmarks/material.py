"""The tokenizers and texts that figures are measured on."""

from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
TOKENIZERS = SHARED / "tokenizers"
GPT2 = "openai-community/gpt2"
MEGABYTE = 1_000_000
