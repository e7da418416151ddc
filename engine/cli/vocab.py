from typing import Annotated

import typer

from engine.cli import options, streams
from engine.errors import InspectorError
from engine.export.formats import Format
from engine.export.vocabularies import VOCABULARY_FORMATS, export_summary, export_vocabulary
from engine.lexicon import Field, Lexicon, Query, SearchBy, summarize
from engine.loading.builtins import DEFAULT
from engine.vocabulary import Kind

SUMMARY_FORMATS = (Format.TABLE, Format.JSON)


def run(
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Tokens whose text or piece holds this, in any case.")
    ] = None,
    regex: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Tokens whose text or piece this matches.")
    ] = None,
    ids: Annotated[str | None, typer.Option(metavar="IDS", help="Tokens with these ids: 7,100-200.")] = None,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False, help="Tokens of this kind.")] = None,
    script: Annotated[str | None, typer.Option(metavar="NAME", help="Tokens in this script.")] = None,
    order: Annotated[Field, typer.Option("--sort", case_sensitive=False, show_default=False)] = Field.ID,
    descending: Annotated[bool, typer.Option("--descending", help="Sort the other way.")] = False,
    summary: Annotated[bool, typer.Option("--summary", help="Sum up the whole vocabulary instead.")] = False,
    format: Annotated[str | None, options.format_option(VOCABULARY_FORMATS)] = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """List, search or sum up the vocabulary."""
    chosen = options.chosen_format(
        format, SUMMARY_FORMATS if summary else VOCABULARY_FORMATS, output, Format.TABLE
    )
    searches = {SearchBy.TEXT: search, SearchBy.REGEX: regex, SearchBy.ID: ids}
    given = [(text, by) for by, text in searches.items() if text]
    if len(given) > 1:
        raise InspectorError("Give only one of --search, --regex and --ids.")
    if summary and (given or kind or script):
        raise InspectorError("--summary describes the whole vocabulary, so it takes no search or filter.")
    text, by = given[0] if given else ("", SearchBy.TEXT)

    tokenizer = options.open_tokenizer(source, reading, settings, trust, output)
    lexicon = Lexicon(tokenizer)
    if summary:
        chunks = export_summary(summarize(tokenizer, lexicon), tokenizer.vocabulary, chosen)
    else:
        found = lexicon.select(Query(text, by, kind, script, order, descending))
        chunks = export_vocabulary(lexicon, found, chosen)
    streams.deliver(chunks, output, force)
