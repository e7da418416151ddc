"""A small chat model's folder in which nothing is wrong, to break in one way at a time."""

import json

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

TEMPLATE = "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
SPECIALS = BOS, EOS, PAD, START, END = "<s>", "</s>", "<pad>", "<|start|>", "<|end|>"


def write_model(folder):
    """Special tokens have the ids 0 to 4, in the order of `SPECIALS`."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=list(SPECIALS), initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(["hello world, hello there"], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(f"{BOS} $A", special_tokens=[(BOS, 0)])
    ids = {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 2}
    files = {
        "tokenizer.json": json.loads(tokenizer.to_str()),
        "tokenizer_config.json": {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "bos_token": BOS,
            "eos_token": EOS,
            "pad_token": PAD,
            "chat_template": TEMPLATE,
        },
        "config.json": {**ids, "vocab_size": tokenizer.get_vocab_size()},
        "generation_config.json": {**ids, "eos_token_id": [1, 4]},
    }
    folder.mkdir()
    for name, document in files.items():
        (folder / name).write_text(json.dumps(document))
    return folder


def edit(path, change=None, **members):
    """Set members of a JSON file, or let `change` alter its document."""
    document = json.loads(path.read_bytes()) | members
    if change:
        change(document)
    path.write_text(json.dumps(document))
