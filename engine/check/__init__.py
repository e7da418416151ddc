"""Checks of a tokenizer, by itself and against the model that it came with.

report = run_checks(tokenizer)
failed = [result for result in report.results if result.status is Status.FAIL]
"""

from engine.check.report import Check, Example, Finding, Report, Result, Status
from engine.check.suite import CHECKS, judged_settings, run_checks

__all__ = [
    "CHECKS",
    "Check",
    "Example",
    "Finding",
    "Report",
    "Result",
    "Status",
    "judged_settings",
    "run_checks",
]
