"""Counts, lists and times as messages word them."""

from collections.abc import Sequence

SURE_AFTER_SECONDS = 1.0


def counted(count: int, noun: str) -> str:
    """Such as "1 token" or "1,200 tokens"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], unnamed: int = 0) -> str:
    """Such as "a, b and c", or "a, b and 7 more" if so many are `unnamed`."""
    *others, last = [*names, f"{unnamed:,} more"] if unnamed > 0 else names
    return f"{', '.join(others)} and {last}" if others else last


def first_few(names: Sequence[str], total: int) -> str:
    """With spaces between them, and an ellipsis if they are not all of the `total`."""
    return " ".join([*names, "…"] if total > len(names) else names)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def progress_text(done: int, total: int, elapsed_seconds: float) -> str:
    """Such as "42%, about 3 min left". The time is left out until there is a pace to judge by."""
    share = f"{done / total:.0%}" if total else ""
    if not 0 < done < total or elapsed_seconds < SURE_AFTER_SECONDS:
        return share
    seconds = elapsed_seconds * (total - done) / done
    if seconds < 90:
        return f"{share}, about {max(1, round(seconds))} s left"
    if (minutes := round(seconds / 60)) < 120:
        return f"{share}, about {minutes} min left"
    return f"{share}, about {minutes / 60:.1f} h left"
