from engine.corpus import count
from tests.material import shared, shared_tokenizer


def test_a_count_says_when_the_chosen_language_is_not_the_file_s():
    tamil, tokenizer = shared("texts/udhr/tam.txt"), shared_tokenizer("indictrans2-indic-en")
    (note,) = count([tamil], [tokenizer.with_options(src_lang="hin_Deva")]).notes
    assert "better on tam.txt" in note and "this text is in Tamil" in note
    assert count([tamil], [tokenizer.with_options(src_lang="tam_Taml")]).notes == []
