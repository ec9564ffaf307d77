from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")


def to_cents(amount):
    """Rounds to whole cents, halves upward."""
    return Decimal(amount).quantize(CENT, rounding=ROUND_HALF_UP)


def percent_of(amount, rate):
    return to_cents(Decimal(amount) * Decimal(rate) / 100)
