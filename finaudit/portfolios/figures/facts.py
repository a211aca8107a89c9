"""The entities, periods and totals of a file of figures, for its preview and its report."""

from collections import Counter

from finaudit.portfolios.data.schema import UNITS
from finaudit.readers.names import amount, listed
from finaudit.readers.observations.mapping import Role
from finaudit.readers.observations.reading import Observations
from finaudit.readers.values.days import day_in_words
from scoring.statements.items import ITEMS

HEADLINES = ("revenue", "net_income", "total_assets", "equity")
NAMED = 4


def facts_of(read: Observations) -> dict[str, str]:
    dataset, mapping = read.dataset, read.mapping
    keys, roles = dataset.keys.unique(), Counter(column.role for column in mapping.columns)
    facts = {
        "Entities": f"{len(keys):,}: {listed(keys.tolist(), NAMED)}",
        "Observations": f"{len(dataset):,}",
        "Periods": "None",
        "Columns": "; ".join(
            f"{role.label}: {mapping.name_of(role) if roles[role] == 1 else f'{roles[role]:,} columns'}"
            for role in Role
            if roles[role]
        ),
        "Amounts in": " ".join(filter(None, (UNITS.get(dataset.unit or 0), dataset.currency))),
    }
    latest, when = dataset.keys.notna(), ""
    if dataset.period_end is not None and dataset.period_months is not None:
        ends = [day_in_words(end) for end in sorted(dataset.period_end.dropna().drop_duplicates())]
        months = [f"{n:g}" for n in sorted(dataset.period_months.dropna().unique())]
        span = ", ".join(ends) if len(ends) <= NAMED else f"{ends[0]} to {ends[-1]}"
        length = " or ".join(months) if len(months) <= NAMED else f"{months[0]} to {months[-1]}"
        if ends:
            facts["Periods"] = f"{len(ends):,}, ending {span}" + (f", of {length} months" if months else "")
            latest, when = dataset.period_end == dataset.period_end.max(), f", {ends[-1]}"
    for item in HEADLINES:
        if item in dataset.items and (
            count := (values := dataset.columns[dataset.items[item]][latest]).count()
        ):
            added = f" (the sum of {count:,})" if count > 1 else ""
            facts[ITEMS[item].label + when] = amount(values.sum()) + added
    return facts
