import pytest
from sentencepiece import SentencePieceProcessor


@pytest.fixture(scope="session")
def reference(model_bytes):
    """What `mistral` must agree with."""
    return SentencePieceProcessor(model_proto=model_bytes)
