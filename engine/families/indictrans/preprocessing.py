"""What IndicTransToolkit 1.1.1 does to a sentence before the tokenizer sees it."""

from functools import cache

from engine.alignment.rewrite import Rewrite
from engine.families.indictrans.languages import Language
from engine.families.indictrans.placeholders import with_placeholders
from engine.families.indictrans.rules import apply, rule, strip
from engine.families.indictrans.words import splitter

PUNCTUATION = (
    rule(r"(\r)"),
    rule(r"\((\s+)"),
    rule(r"(?<!\s)(\s++)\)"),
    rule(r"(\s):(\s)?"),
    rule(r"(\s);(\s)?"),
    rule(r"([`´‘‚’])", "'"),
    rule(r"([„“”«»])", '"'),
    rule(r"([–—])", "-"),
    rule(r"(\xa0)%"),
    rule(r"nº(\xa0)", " "),
    rule(r"(\xa0)ºC", " "),
    rule(r"(\xa0)[?!;]"),
    rule(r",(\xa0)", " "),
    rule(r"(  *) "),
    rule(r"\)( )[.!:?;,]"),
    rule(r"\d( )%"),
    rule(r'("[,.]+)', lambda quoted: quoted[1:] + '"'),
    rule(r"\d(\xa0)\d", "."),
)
# The toolkit's table has no Tamil or Malayalam digits, no Telugu zero, and of Arabic's only the zero.
DIGITS = rule(r"([\u0660\u06f0-\u06f9०-९০-৯੦-੯૦-૯୦-୯౧-౯೦-೯᱐-᱙꯰-꯹])", lambda digit: str(int(digit)))
AFTER_PLACEHOLDERS = (rule(r"(\s+)\s"), rule(r"([^\S ])", " "), rule(r"[>\]](/)"))
LONE_VIRAMA = rule("( )\u094d( )")


def preprocess(source: bytes, language: Language, *, placeholders: bool) -> Rewrite:
    """`placeholders` is the toolkit's `inference`."""
    rewrite = apply(strip(apply(Rewrite(source), *PUNCTUATION)), DIGITS)
    if placeholders:
        rewrite = apply(with_placeholders(rewrite), *AFTER_PLACEHOLDERS)
    rewrite = splitter(language.code)(strip(rewrite))
    if language.code != "en" and language.is_transliterated:
        # Each letter takes three bytes before and after, so no position moves.
        devanagari = rewrite.text.decode().translate(_to_devanagari(language.code))
        rewrite = apply(Rewrite(devanagari.encode(), rewrite.steps), LONE_VIRAMA)
    return strip(rewrite)


@cache
def _to_devanagari(code: str) -> dict[int, int]:
    """Unicode lays the Indic scripts out in parallel. The library's own transliterator imports pandas."""
    from indicnlp import langinfo

    own, devanagari = langinfo.SCRIPT_RANGES[code][0], langinfo.SCRIPT_RANGES["hi"][0]
    offsets = range(langinfo.COORDINATED_RANGE_END_INCLUSIVE + 1)
    return {own + offset: devanagari + offset for offset in offsets}
