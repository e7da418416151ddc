"""The checks in order, and running them."""

from collections.abc import Callable

from engine import jobs, utf8
from engine.check import (
    added_tokens,
    digits,
    duplicates,
    reach,
    readings,
    round_trip,
    saved_files,
    scripts,
    special_tokens,
)
from engine.check.report import Check, Finding, NotApplicable, Outcome, Report, Result, Status, worst
from engine.check.subject import INTERRUPTIONS, Subject
from engine.errors import InspectorError
from engine.options import Settings
from engine.tokenizer import Tokenizer

CHECKS: dict[Check, Callable[[Subject], Outcome]] = {
    Check("roles", "BOS, EOS and PAD agree with the model"): special_tokens.roles_agree,
    Check("pad", "PAD is not EOS"): special_tokens.pad_is_not_eos,
    Check("end_of_turn", "The end of a turn stops generation"): special_tokens.turn_stops_generation,
    Check("bos", "BOS is not doubled"): special_tokens.bos_is_single,
    Check("embedding", "Every id fits the embedding"): saved_files.ids_fit_embedding,
    Check("saved_settings", "No truncation or padding is saved"): saved_files.nothing_is_cut_or_padded,
    Check("files", "The files open in other programs"): saved_files.files_open_elsewhere,
    Check("readings", "The readings agree"): readings.readings_agree,
    Check("round_trip", "A round trip keeps the text"): round_trip.round_trip_keeps_text,
    Check("unreachable", "Text can produce every token"): reach.every_token_is_reachable,
    Check("duplicates", "No token or id is duplicated"): duplicates.nothing_is_duplicated,
    Check("added_tokens", "Added tokens behave"): added_tokens.added_tokens_behave,
    Check("scripts", "Scripts have tokens of their own"): scripts.scripts_are_covered,
    Check("digits", "Numbers split regularly"): digits.digits_split_regularly,
}
OVERRIDDEN = ("add_special", "parse_special", "correct_pad", "correct_gemma2")


def run_checks(
    tokenizer: Tokenizer, text: str | bytes = b"", *, each: Callable[[Result], object] | None = None
) -> Report:
    """`text` is tried besides the built-in texts. `each` gets every result as soon as it is there."""
    subject, results = Subject(tokenizer, utf8.as_utf8(text)), []
    for number, check in enumerate(CHECKS):
        jobs.report(number, len(CHECKS))
        with jobs.job(jobs.unreported):
            results.append(result := run_check(check, subject))
        if each:
            each(result)
    library = tokenizer.blueprint.library
    return Report(
        tokenizer.name, tokenizer.source, tokenizer.reading, library, len(subject.text), tuple(results)
    )


def judged_settings(tokenizer: Tokenizer) -> Settings:
    """The options that bear on a report. The checks set the others for themselves."""
    return {name: value for name, value in tokenizer.settings.items() if name not in OVERRIDDEN}


def run_check(check: Check, subject: Subject) -> Result:
    try:
        outcome = CHECKS[check](subject)
    except NotApplicable as reason:
        return Result(check, Status.NOT_APPLICABLE, str(reason))
    except INTERRUPTIONS:
        raise
    except InspectorError as error:
        fix = "Mend that, and check again."
        outcome = Outcome("This check could not be finished.", [Finding(Status.FAIL, str(error), fix)])
    findings = sorted(outcome.findings, key=lambda finding: finding.status is not Status.FAIL)
    return Result(check, worst(each.status for each in findings), outcome.summary, findings, outcome.table)
