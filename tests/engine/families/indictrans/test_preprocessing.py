import json
import random
import subprocess

import pytest
import regex

from engine.alignment.rewrite import Rewrite
from engine.families.indictrans import placeholders, words
from engine.families.indictrans.languages import LANGUAGES, Language
from engine.families.indictrans.preprocessing import preprocess
from tests.material import reference_python, shared

TOOLKIT = """
import json, sys
from IndicTransToolkit.processor import IndicProcessor
processors = {inference: IndicProcessor(inference) for inference in (True, False)}
batches = json.load(sys.stdin)
print(json.dumps([processors[flag].preprocess_batch(texts, tag, "", True) for tag, flag, texts in batches]))
"""
UDHR = ["eng_Latn", "ben_Beng", "guj_Gujr", "hin_Deva", "kan_Knda", "mal_Mlym"]
UDHR += ["mar_Deva", "pan_Guru", "san_Deva", "tam_Taml", "tel_Telu", "urd_Arab"]
BEYOND_THE_TOOLKIT = {"kha_Latn", "lus_Latn"}
"""It raises an error for these, when it asks for an Indic normaliser of English."""
HARD = [
    *"      \t\n\r\xa0\xa0\u200b\u200c\u200d\u2003\ufeff\xad\x01\x1c",
    *"..,,::;'\"`´‘’“«–—…()[]<>%/|\\?!-~@#12\u094d",
    *[
        "nº",
        "ºC",
        "Mr.",
        "No.",
        "don't",
        "A",
        "word",
        "DOTMULTI",
        "a@b.in",
        "http://",
        "www.a.in",
        "10:30",
        "12.5",
    ],
]
LETTERS = [*range(0x600, 0x700), *range(0x900, 0xD80), *range(0x1C50, 0x1C80), *range(0xABC0, 0xAC00)]


def toolkit(batches):
    command = [reference_python("transformers4"), "-c", TOOLKIT]
    return json.loads(
        subprocess.run(command, input=json.dumps(batches).encode(), capture_output=True, check=True).stdout
    )


def generated(seed, fragments, count, longest=16):
    dice = random.Random(seed)
    return ["".join(dice.choices(fragments, k=dice.randrange(longest))) for _ in range(count)]


def ours(text, tag, inference):
    return preprocess(text.encode(), Language(tag), placeholders=inference).text.decode()


def udhr_batches():
    for tag in UDHR:
        text = shared(f"texts/udhr/{tag[:3]}.txt").read_text(encoding="utf-8")
        yield from ((tag, inference, [*text.splitlines(), text * 2]) for inference in (True, False))


def hard_batches():
    for tag in sorted({*LANGUAGES, "tcy_Knda"} - BEYOND_THE_TOOLKIT):
        letters = list(map(chr, random.Random(tag).sample(LETTERS, 30)))
        texts = [*generated(tag, HARD + letters, 60), " ".join(map(chr, LETTERS))]
        yield from ((tag, inference, texts) for inference in (True, False))


@pytest.mark.parametrize("make_batches", [udhr_batches, hard_batches])
def test_the_text_is_the_toolkits(make_batches, monkeypatch):
    """The toolkit takes several entities of a kind in an order that varies, so such texts are passed over."""
    counts, entities = [], placeholders.Kind.entities

    def counted(kind, text):
        counts.append(len(found := entities(kind, text)))
        return found

    monkeypatch.setattr(placeholders.Kind, "entities", counted)
    batches, agreed = list(make_batches()), 0
    for (tag, inference, texts), results in zip(batches, toolkit(batches), strict=True):
        for text, expected in zip(texts, results, strict=True):
            counts.clear()
            actual = ours(text, tag, inference)
            assert actual == expected or max(counts, default=0) > 1, (tag, inference, text)
            agreed += actual == expected
    assert agreed > 0.98 * sum(len(texts) for *_, texts in batches)


@pytest.mark.parametrize(
    ("index", "name", "fragments"),
    [
        (0, "EMAIL", ["a", "bc", ".", ".in", "@", "_", "-", "|", " ", "1"]),
        (1, "URL", ["a", "न", "\u094d", "1", ".", ".", "-", "/", "?", " ", ":", "http://", "_"]),
        (2, "NUMERAL", [*"1111...%% -~/,:'+௧a", "23"]),
        (3, "OTHER", [*"a1न_#@| ."]),
    ],
)
def test_the_patterns_find_what_the_toolkits_do(index, name, fragments):
    (source,) = (
        reference_python("transformers4").parents[1].glob("lib/*/site-packages/IndicTransToolkit/*.pyx")
    )
    theirs = regex.compile(
        regex.search(rf'_{name}_PATTERN = re.compile\(\s*r"(.*)"', source.read_text("utf-8"))[1]
    )
    for text in generated(name, fragments, 10_000):
        assert list(filter(None, placeholders.KINDS[index].pattern.findall(text))) == theirs.findall(text), (
            text
        )


def test_entities_are_replaced_everywhere_in_order_of_first_appearance():
    fragments = ["a.com", "b.org", "/", " ", " ", "10:30", "1", "#a", "x@", "z" * 300]
    for text in generated(0, fragments, 400):
        expected, number = text, 0
        for kind in placeholders.KINDS:
            for entity in kind.entities(expected):
                expected = expected.replace(entity.decode(), f"<ID{(number := number + 1)}>")
        assert placeholders.with_placeholders(Rewrite(text.encode())).text.decode() == expected


@pytest.mark.parametrize("tag", ["eng_Latn", "hin_Deva", "urd_Arab"])
def test_blocks_change_nothing(tag, monkeypatch):
    texts = generated(tag, [*HARD, "a b", "1 2", "न न", "\u0640 \u0640", "\u0650"], 150, longest=30)
    whole = [ours(text, tag, False) for text in texts]
    monkeypatch.setattr(words, "BLOCK_CHARACTERS", 0)
    assert [ours(text, tag, False) for text in texts] == whole
