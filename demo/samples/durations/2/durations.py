import re

SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
UNITS = "|".join(SECONDS)
PART = re.compile(rf"(\d+)({UNITS})")


def parse(text):
    """Return the seconds in a duration such as "1h30m"."""
    parts = PART.findall(text)
    if not parts:
        raise ValueError(f"not a duration: {text!r}")
    return sum(int(amount) * SECONDS[unit] for amount, unit in parts)
