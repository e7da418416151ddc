"""Writing GGUF files for tests and benchmarks, with the format's own package."""

import gguf
import numpy as np
from gguf import TokenType

from engine.libraries import byte_level, sentencepiece

CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def write_gguf(path, tokenizer=None, metadata=None, *, architecture="llama", embedding_rows=None):
    """`tokenizer` has the keys under `tokenizer.ggml.`, and `metadata` any others."""
    writer = gguf.GGUFWriter(path, architecture)
    keys = {f"tokenizer.ggml.{key}": value for key, value in (tokenizer or {}).items() if value is not None}
    writers = {bool: writer.add_bool, int: writer.add_uint32, str: writer.add_string}
    for key, value in (keys | (metadata or {})).items():
        writers.get(type(value), writer.add_array)(key, value)
    if embedding_rows:
        writer.add_tensor_info("token_embd.weight", (embedding_rows, 8), np.float32, embedding_rows * 32)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    return path


def byte_level_keys(words=(" hello", " world"), pre="qwen2", *, control=(), user_defined=(), **more):
    """A byte-level BPE whose merges build each of `words` from left to right."""
    spelled = [byte_level.piece_of(word.encode()) for word in words]
    pairs = dict.fromkeys((word[:end], word[end]) for word in spelled for end in range(1, len(word)))
    ordinary = [*byte_level.ALPHABET, *map("".join, pairs)]
    control = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", *control]
    types = (ordinary, TokenType.NORMAL), (control, TokenType.CONTROL), (user_defined, TokenType.USER_DEFINED)
    return {
        "model": "gpt2",
        "pre": pre,
        "tokens": [piece for pieces, _ in types for piece in pieces],
        "token_type": [int(token_type) for pieces, token_type in types for _ in pieces],
        "merges": list(map(" ".join, pairs)),
        "bos_token_id": len(ordinary),
        "eos_token_id": len(ordinary),
        **more,
    }


def sentencepiece_keys(data, **more):
    """A SentencePiece model, as llama.cpp's converter writes it."""
    proto = sentencepiece.parse_model(data)
    keys = {
        "model": "llama",
        "tokens": [piece.piece for piece in proto.pieces],
        "scores": [piece.score for piece in proto.pieces],
        "token_type": [piece.type for piece in proto.pieces],
        "unknown_token_id": proto.trainer_spec.unk_id,
        "eos_token_id": proto.trainer_spec.eos_id,
    }
    if proto.trainer_spec.model_type == proto.trainer_spec.UNIGRAM:
        keys |= {
            "model": "t5",
            "add_space_prefix": proto.normalizer_spec.add_dummy_prefix,
            "remove_extra_whitespaces": proto.normalizer_spec.remove_extra_whitespaces,
            "precompiled_charsmap": proto.normalizer_spec.precompiled_charsmap or None,
        }
    return keys | more


def converted_keys(model, pre):
    """A byte-level `TokenizersModel`, as llama.cpp's converter writes it."""
    vocabulary = model.vocabulary
    types = dict.fromkeys(vocabulary.added_ids, TokenType.USER_DEFINED)
    types |= dict.fromkeys(vocabulary.special_ids, TokenType.CONTROL)
    return {
        "model": "gpt2",
        "pre": pre,
        "tokens": list(vocabulary.pieces),
        "token_type": [int(types.get(token_id, TokenType.NORMAL)) for token_id in range(len(vocabulary))],
        "merges": list(map(" ".join, model.merges)),
    }


def ranked_keys(model, pre):
    """A `RankModel`. As in the converters, every way to cut a token in two tokens is a merge."""
    ranks, piece_of = model.ranks, byte_level.piece_of
    merges = sorted(
        (rank, ranks[token[:cut]], ranks[token[cut:]], f"{piece_of(token[:cut])} {piece_of(token[cut:])}")
        for token, rank in ranks.items()
        for cut in range(1, len(token))
        if token[:cut] in ranks and token[cut:] in ranks
    )
    return {
        "model": "gpt2",
        "pre": pre,
        "tokens": [*map(piece_of, ranks), *sorted(model.specials, key=model.specials.get)],
        "token_type": [int(TokenType.NORMAL)] * len(ranks) + [int(TokenType.CONTROL)] * len(model.specials),
        "merges": [merge for *_, merge in merges],
    }
