"""The amount at stake in each row, which makes an expected loss money."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.dataset import LARGEST, Dataset
from scoring.features.feature import unit_of_amounts
from scoring.features.ranks import correlations
from scoring.options import SettingError

# Interest and costs can take a loss beyond the exposure, and a few rows may be wrong.
_MOST_LOST, _OF_THE_CASES = 1.5, 0.95
_READINGS = {"fraction": "a fraction of it", "percentage": "a percentage of it", "amount": "an amount"}


def exposures(dataset: Dataset, column: str) -> np.ndarray:
    """NaN where it is blank. A balance in the other party's favour puts nothing at stake."""
    if column not in dataset.columns or dataset.columns[column].dtype.kind not in "fiu":
        return np.full(len(dataset), np.nan)
    amounts = dataset.columns[column].to_numpy(float)
    return np.where(np.abs(amounts) <= LARGEST, amounts.clip(0), np.nan)


def check_exposure(dataset: Dataset, column: str) -> None:
    if column in dataset.percentages or not (exposures(dataset, column) > 0).any():
        raise SettingError(
            "exposure",
            f"“{column}” cannot be the exposure: it must be a column in use, with amounts above nil.",
        )


def unit_of_exposure(dataset: Dataset, column: str) -> str:
    """Words to follow an amount or a heading, such as "in thousand EUR"."""
    unit = unit_of_amounts(dataset).strip()
    return f"in {unit}{'s' * unit.islower()}" if unit else f"in the unit of “{column}”"


@dataclass(frozen=True, eq=False)
class Stakes:
    """Each row's exposure, and the share of it that was `lost`, with how the user's losses were `read`."""

    amounts: np.ndarray
    lost: np.ndarray | None = None
    read: str = ""

    @classmethod
    def of(cls, dataset: Dataset, column: str, failures: np.ndarray) -> Self:
        """Losses are amounts if they grow with the exposure, and else shares of it."""
        amounts = exposures(dataset, column)
        loss = np.zeros(len(dataset)) if dataset.loss is None else dataset.loss.to_numpy(float)
        if not (seen := failures & (loss > 0) & (amounts > 0)).any():
            return cls(amounts)
        shares = {
            "fraction": loss,
            "percentage": loss / 100,
            "amount": loss / np.where(amounts > 0, amounts, np.nan),
        }
        possible = [
            name for name, share in shares.items() if np.quantile(share[seen], _OF_THE_CASES) <= _MOST_LOST
        ]
        if not possible:
            raise SettingError(
                "exposure",
                f"The losses are far larger than “{column}”. Give them in its unit, or as percentages of it.",
            )
        read = max(possible, key=lambda name: float(np.median(shares[name][seen])))
        if "amount" in possible:
            together = correlations(np.column_stack([amounts, loss, shares["amount"]])[seen])[0]
            read = "amount" if together[1] > together[2] else read
        return cls(amounts, shares[read], read)

    def sentence(self, column: str) -> str:
        if self.lost is None:
            return f"It is the probability times “{column}”: with no loss known, all of that counts as lost."
        return (
            f"It is the probability times “{column}” times the likely share of it that is lost. "
            f"Each known loss was read as {_READINGS[self.read]}."
        )
