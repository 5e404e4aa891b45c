"""What goods cost."""

FREE_SHIPPING_FROM = 5000


def discounted(cents: int, percent: int) -> int:
    """Take so many percent off a price. The discount is rounded down."""
    discount = cents * percent // 100
    return cents - discount


def shipping(cents: int, kilograms: int) -> int:
    """Shipping is 400, and 50 for each kilogram after the second. A large order has none."""
    if cents >= FREE_SHIPPING_FROM:
        return 0

    fee = 400
    # The first two kilograms are part of the fee.
    if kilograms > 2:
        fee += 50 * (kilograms - 2)
    return fee


def as_text(cents: int) -> str:
    """Write a price as on a receipt, such as 12.05."""
    whole = cents // 100
    rest = cents - whole * 100
    return f"{whole}.{rest:02}"
