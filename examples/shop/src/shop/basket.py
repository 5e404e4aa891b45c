"""What a customer is about to buy."""

from __future__ import annotations

from shop.prices import discounted, shipping


class Basket:
    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.prices: dict[str, int] = {}

    def add(self, name: str, cents: int, count: int = 1) -> None:
        """Put in so many more of one article."""
        if count <= 0:
            raise ValueError("the count must be positive")
        self.counts[name] = self.counts.get(name, 0) + count
        self.prices[name] = cents

    def total(self, percent_off: int = 0, kilograms: int = 1) -> int:
        """The price of all articles, less the discount, with shipping."""
        cents = 0
        for name, count in self.counts.items():
            cents += self.prices[name] * count
        cents = discounted(cents, percent_off)
        return cents + shipping(cents, kilograms)
