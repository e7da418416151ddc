"""Runs before either program."""

import os

# The package leaves out hf-xet, and huggingface_hub would advise installing it with every download.
os.environ["HF_HUB_DISABLE_XET"] = "1"
