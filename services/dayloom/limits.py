"""The one way to refuse input that is past a stated limit."""

from dayloom.errors import LimitError

MEGABYTE = 1 << 20


def check_limit(subject: str, amount: float, *, most: int, unit: str, advice: str = "") -> None:
    """Raise `LimitError` if `amount` is over `most`.

    `check_limit("reports", 9, most=5, unit="values")` says "reports has more than the limit of
    5 values". The subject names a field or a file, never a value: the message may be logged.
    """
    if amount <= most:
        return
    if unit == "bytes" and most % MEGABYTE == 0:
        most, unit = most // MEGABYTE, "MB"
    message = f"{subject} has more than the limit of {most:,} {unit}"
    if advice:
        message += f"; {advice}"
    raise LimitError(message)
