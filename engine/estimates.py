"""How long work will still take."""

SURE_AFTER_SECONDS = 1.0


def progress_text(done: int, total: int, elapsed_seconds: float) -> str:
    """Such as "42%, about 3 min left". The time is left out until there is a pace to judge by."""
    share = f"{done / total:.0%}" if total else ""
    if not 0 < done < total or elapsed_seconds < SURE_AFTER_SECONDS:
        return share
    seconds = elapsed_seconds * (total - done) / done
    if seconds < 90:
        return f"{share}, about {max(1, round(seconds))} s left"
    minutes = round(seconds / 60)
    return f"{share}, about {f'{minutes} min' if minutes < 120 else f'{minutes / 60:.1f} h'} left"
