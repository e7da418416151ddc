"""The window. It holds no tokenizer logic and names no family."""
