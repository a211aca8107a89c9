"""What is compared: ratios where the table holds financial statements, and otherwise its own columns."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clustering.figure import SIZE, SIZE_FAMILY, SIZES, TOPICS, Figure
from scoring.dataset import LARGEST, Dataset
from scoring.errors import DataError
from scoring.inputs.rows import period_days
from scoring.people.names import contact_counts
from scoring.statements.figures import Figures
from scoring.statements.industries import industry_of
from scoring.statements.measure import Format
from scoring.statements.ratios import RATIOS
from scoring.text.family import Reported

# One or two ratios per family. With all of them, profit would count seven times and size not at all.
KEY_FIGURES = (
    "current_ratio",
    "liabilities_to_assets",
    "long_term_debt_to_assets",
    "gross_margin",
    "operating_margin",
    "return_on_assets",
    "asset_turnover",
    "receivable_days",
    "inventory_days",
    SIZE,
)
FEWEST_KEY_FIGURES = 4


@dataclass(frozen=True, eq=False)
class PeerTable:
    """The dataset as peers see it. It holds no outcome, so nothing formed from it can use one.

    Attributes:
        values: Ratios and columns, by name.
        figures: The numeric ones that are worth comparing with peers.
        chosen: Those on which groups are formed.
        choices: Name to label of all that the user could have chosen.
        entities: A number for each row's entity.
        latest: Whether each row is its entity's last.
        industries: Each row's industry, with SIC codes named; empty text where unknown.
    """

    values: pd.DataFrame
    figures: tuple[Figure, ...]
    chosen: tuple[str, ...]
    choices: dict[str, str]
    entities: np.ndarray
    latest: np.ndarray
    industries: np.ndarray

    @property
    def on_topics(self) -> bool:
        return self.chosen[0].startswith(f"{TOPICS}:")


def build_table(dataset: Dataset, picked: tuple[str, ...] = ()) -> PeerTable:
    own = {name: _finite(column) for name, column in dataset.columns.items() if column.dtype.kind != "M"}
    ratios = _ratios(dataset)
    # A column of the user's outranks a ratio of the same name, but sizes must be those behind the ratios.
    derived = {name: column for name, column in ratios.items() if name not in own or name in SIZES}
    available = own | derived
    described = {name: _describe(name) if name in derived else _own(name, dataset) for name in available}
    reported = dataset.family(Reported)
    if reported and (TOPICS in picked or not (picked or set(available) - {dataset.industry})):
        if len(picked) > 1:
            raise DataError("Topics cannot be mixed with figures. Choose either.")
        picked = tuple(shares := _topics(reported, dataset))
        available |= shares
        topics = {
            name: Figure(name, f"Topic {name.partition(':')[2]}", "", Format.PERCENT.value) for name in shares
        }
    else:
        topics = {}
    if unknown := [name for name in picked if name not in available]:
        raise DataError(f"There is no column or ratio called “{unknown[0]}”. Choose the columns again.")

    default = [name for name in KEY_FIGURES if name in ratios and available[name].notna().mean() >= 0.4]
    compared = list(ratios)
    mostly_statements = 2 * len(dataset.items) > sum(column.dtype.kind == "f" for column in own.values())
    if len(default) < FEWEST_KEY_FIGURES + (0 if mostly_statements else 2):
        # The industry stays out, so that it can be checked against the groups and neighbours.
        default = compared = [name for name in own if name != dataset.industry]
    chosen = tuple(dict.fromkeys(picked or default))
    if not chosen:
        raise DataError("The table has no figures or categories to form groups on.")
    values = pd.DataFrame({name: available[name] for name in (*compared, *chosen)}, copy=False)
    figures = tuple((described | topics)[name] for name in values if values[name].dtype.kind == "f")

    entities = pd.factorize(dataset.keys)[0]
    days = pd.Series(period_days(dataset))
    latest = (days == days.groupby(entities).transform("max")).to_numpy()
    choices = {name: figure.label for name, figure in described.items() if name == SIZE or name not in SIZES}
    choices |= {TOPICS: "Topics of the annual report"} if reported else {}
    return PeerTable(values, figures, chosen, choices, entities, latest, _industries(dataset))


def _topics(reported: Reported, dataset: Dataset) -> dict[str, pd.Series]:
    places = reported.places(dataset)
    if (topics := reported.topics(places)) is None:
        raise DataError("Topics are learnt from the reports of four entities or more, and there are fewer.")
    shares = reported.shares(topics, places)
    return {f"{TOPICS}:{n + 1}: {name}": pd.Series(shares[:, n]) for n, name in enumerate(topics.names)}


def without_outcome_counts(dataset: Dataset, outcome_name: str) -> Dataset:
    """Without columns such as "emails to suspects", through which the outcome would shape the groups."""
    counted = contact_counts(dataset.columns, outcome_name)
    return replace(dataset, columns=dataset.columns.drop(columns=list(counted))) if counted else dataset


def _finite(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column):
        return column
    numbers = column if column.dtype == np.float64 else column.astype(float)
    return numbers.mask(huge) if (huge := np.abs(numbers.to_numpy()) > LARGEST).any() else numbers


def _ratios(dataset: Dataset) -> dict[str, pd.Series]:
    if not dataset.items:
        return {}
    figures = Figures(dataset)
    sources = {name: name for name in RATIOS} | {name: item for name, (item, _) in SIZES.items()}
    return {
        name: pd.Series(figures[item]) for name, item in sources.items() if not np.isnan(figures[item]).all()
    }


def _own(name: str, dataset: Dataset) -> Figure:
    return Figure(name, name, format=Format.PERCENT.value if name in dataset.percentages else "")


def _describe(name: str) -> Figure:
    if name in SIZES:
        return Figure(name, SIZES[name][1], SIZE_FAMILY)
    return Figure(name, RATIOS[name].label, str(RATIOS[name].family), str(RATIOS[name].format))


def _industries(dataset: Dataset) -> np.ndarray:
    if dataset.industry is None:
        return np.full(len(dataset), "", dtype=object)
    codes, declared = pd.factorize(dataset.columns[dataset.industry])
    return np.array([*(industry_of(str(each)) for each in declared), ""], dtype=object)[codes]
