"""What an auditor decides about a sample, and the size that follows from it."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from scoring.errors import DataError

LARGEST_SAMPLE = 5_000


class SamplingMethod(StrEnum):
    MONETARY_UNIT = "monetary_unit"
    RANDOM = "random"
    SYSTEMATIC = "systematic"
    BY_BAND = "by_band"
    BY_PEER_GROUP = "by_peer_group"
    TOP = "top"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    SamplingMethod.MONETARY_UNIT: "Monetary-unit",
    SamplingMethod.RANDOM: "Random",
    SamplingMethod.SYSTEMATIC: "Systematic",
    SamplingMethod.BY_BAND: "Stratified by risk band",
    SamplingMethod.BY_PEER_GROUP: "Stratified by peer group",
    SamplingMethod.TOP: "Top by risk (targeted)",
}


@dataclass(frozen=True)
class Plan:
    """Rates are fractions: of the book value in a monetary-unit sample, of the items in the others.

    A monetary-unit plan may give its errors as amounts, which `for_book_value` turns into its rates.
    """

    method: SamplingMethod
    seed: int
    confidence: float = 0.95
    tolerable: float = 0.05
    expected: float = 0.0
    top: int = 25
    tolerable_amount: float | None = None
    expected_amount: float = 0.0

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence <= 0.999:
            raise DataError("The confidence must be from 50% to 99.9%.")
        if not 0 <= self.expected < self.tolerable < 1:
            raise DataError("The tolerable error must be above the expected error, and below 100%.")
        if self.tolerable_amount is None:
            if self.expected_amount:
                raise DataError("Give the tolerable error as an amount too, or both as percentages.")
        elif self.method is not SamplingMethod.MONETARY_UNIT:
            raise DataError("Only a monetary-unit sample can be planned on amounts. Give percentages.")
        elif not 0 <= self.expected_amount < self.tolerable_amount:
            raise DataError("The tolerable amount must be above the expected amount.")
        if not 1 <= self.top <= LARGEST_SAMPLE:
            raise DataError(f"A targeted selection has from 1 to {LARGEST_SAMPLE:,} items.")
        if not 0 <= self.seed < 2**31:
            raise DataError(f"The seed must be a whole number from 0 to {2**31 - 1}.")

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"method": SamplingMethod(data["method"])}
        return cls(**fields)

    def for_book_value(self, book_value: float) -> Self:
        if self.tolerable_amount is None:
            return self
        if self.tolerable_amount >= book_value:
            raise DataError(f"The tolerable amount must be below the book value of {book_value:,.2f}.")
        return replace(
            self, tolerable=self.tolerable_amount / book_value, expected=self.expected_amount / book_value
        )

    @property
    def size(self) -> int:
        """The fewest draws whose upper limit stays tolerable when they show the expected errors."""
        if self.method is SamplingMethod.TOP:
            return self.top
        for size in range(1, LARGEST_SAMPLE + 1):
            if self.method is SamplingMethod.MONETARY_UNIT:
                limit = poisson_factor(size * self.expected, self.confidence) / size
            else:
                limit = upper_rate(math.ceil(round(size * self.expected, 9)), size, self.confidence)
            if limit <= self.tolerable:
                return size
        raise DataError(
            f"That needs more than {LARGEST_SAMPLE:,} items. Leave more room between the tolerable and the "
            "expected error."
        )


def poisson_factor(errors: float, confidence: float) -> float:
    """The upper limit of a Poisson mean: 3.00 for no errors at 95%."""
    from scipy.special import gammaincinv

    return float(gammaincinv(errors + 1, confidence))


def upper_rate(errors: int, size: int, confidence: float) -> float:
    """The exact binomial (Clopper-Pearson) upper limit of a rate."""
    from scipy.special import betaincinv

    return float(betaincinv(errors + 1, size - errors, confidence)) if errors < size else 1.0
