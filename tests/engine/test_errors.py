import pytest

from engine.errors import InspectorError, library_errors


def test_a_library_error_without_a_message_is_named_by_its_kind():
    with pytest.raises(InspectorError, match="It fails: MemoryError"), library_errors("It fails"):
        raise MemoryError
