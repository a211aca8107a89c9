"""What a column is for, judged from its name and a sample of its cells."""

from collections.abc import Sequence

import numpy as np

from finaudit.readers.headings import called
from finaudit.readers.identifiers import AMBIGUOUS, IDENTIFIERS
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.observations.outcomes import MAX_CLASSES, is_yes_or_no, outcome_words
from finaudit.readers.observations.profiles import ColumnSample
from scoring.statements.items import item_named
from scoring.statements.units import CURRENCY_COLUMN, UNIT_COLUMN

EMPTY = "It is empty so far."
Guess = tuple[ColumnRole, str]

_ENTITY = (
    "company|entity|firm|client|customer|borrower|vendor|supplier|loan|account|employee|person|issuer|subsidiary"
    "|organi[sz]ation|business|firma|unternehmen|société|entreprise|empresa"
)
_ID = r"(?:.* )?(?:id|key|identifier|uuid|cik|gvkey|permno|lei|isin|cusip|ticker|tic|symbol|duns|ein|siren)"
_CODE = rf"{_ID}|.* (?:no|nr|num|number|code|ref)|code|ref|reference"
_NAME = rf"(?:(?:{_ENTITY}|full|legal) )?name|conm|{_ENTITY}"
_PERIOD = (
    r"(?:(?:fiscal|financial|reporting|report|accounting|statement|balance sheet|as of|as at) ?)?"
    r"(?:year|yr|period|quarter|qtr|month|date|)(?: end(?:ed|ing)?)?(?: date)?"
    r"|issued|originated|(?:issue|origination) (?:d|date|month)"
    r"|fy|fye|y ?e|fyearq?|datadate|jahr|geschäftsjahr|periode|période|année|exercice|año|datum|stichtag"
)
_QUARTER = "(?:fiscal )?(?:quarter|qtr)|fqtr"
_OUTCOME = (
    r"(?:(?:is|has|was|went) )?(?:outcome|label|target|class|default(?:ed)?|bankrupt(?:cy)?|fraud(?:ulent)?"
    r"|fail(?:ed|ure)|poi|restate(?:d|ment)|misstate(?:d|ment)|distress(?:ed)?|insolven(?:t|cy)"
    r"|involved|implicated|suspect|known case|person of interest)"
    r"(?: flag| label)?|status label"
)
_PERSONAL = (
    r"(?:.* )?(?:sex|gender|marital|marriage|married|ethnicity|ethnic|race|religion|religious|birth|birthday"
    r"|birthdate|dob|born|nationality|disability|geschlecht|familienstand)(?: .*)?"
    r"|(?:(?:customer|client|borrower|applicant|employee|person|owner|holder|ceo|cfo|director) )?age"
    r"(?: (?:in|at|of|years?|yrs|group|band|range|bracket|application|borrower|customer|applicant|employee))*"
)
_INDUSTRY = r"(?:.* )?(?:industry|sector|sich?|naics|nace|gics|branche)(?: (?:code|name|group|id))?"
_CONTACT = r"(?:.* )?(?:phone|telephone|fax|iban|ssn|passport|address|street|url|website)(?: number| no)?"
_FREE_TEXT = r"(?:.* )?(?:notes?|comments?|remarks?|description|desc|memo|narrative)"
_RESULT = r"rank|score|band|reason \d|expected loss|peer group|change|rank change|case|case state"


def input_role(column: ColumnSample) -> ColumnRole:
    """The role that a column has if it is to be a model input."""
    if column.dated:
        return ColumnRole.DATE
    lone_word = len(column.known) == 1 and item_named(column.name)
    coded = (
        column.called(_INDUSTRY)
        or _identifies(column)
        or (column.whole and (column.called(_CODE) or column.share(r"0\d+") > 0.02))
    )
    return (
        ColumnRole.FIGURE
        if (column.numeric or not len(column.known) or lone_word) and not coded
        else ColumnRole.CATEGORY
    )


def identify(columns: Sequence[ColumnSample], taken: dict[ColumnRole, ColumnSample]) -> dict[str, Guess]:
    """The key, name, period, outcome and loss among `columns`, where `taken` does not have them yet."""
    found, reasons = dict(taken), {}

    def choose(role: ColumnRole, reason: str, candidates: Sequence[ColumnSample]) -> None:
        free = [column for column in candidates if column not in found.values()]
        if role not in found and free:
            found[role], reasons[free[0].name] = free[0], (role, reason)

    def parts(*extra: ColumnSample) -> list[ColumnSample]:
        return [
            *extra,
            *(found[role] for role in (ColumnRole.PERIOD, ColumnRole.PERIOD_PART) if role in found),
        ]

    periods = [c for c in columns if c.phrase and c.called(_PERIOD) and c.periodic]
    periods.sort(key=lambda c: -len(c.distinct))
    choose(ColumnRole.PERIOD, "Its name and cells are those of periods.", periods)
    yearly = ColumnRole.PERIOD in found and found[ColumnRole.PERIOD].share(r"\D*\d{4}") > 0.9

    def parts_of_years(name: str) -> list[ColumnSample]:
        named = [c for c in columns if yearly and c.called(name)]
        return [c for c in named if c.share(r"q?[1-4]|0?[1-9]|1[0-2]|\pL{3,9}") > 0.9]

    choose(ColumnRole.PERIOD_PART, "It divides the years.", parts_of_years(_QUARTER))
    # A column called period holds quarters if it says so, and months if it counts past four.
    numbered = parts_of_years("(?:fiscal |accounting )?period|fp")
    choose(ColumnRole.PERIOD_PART, "It divides the years.", [c for c in numbered if c.share("q[1-4]") > 0.9])
    months = parts_of_years("(?:fiscal )?month")
    months += [c for c in numbered if c.whole and (c.values > 4).any()]
    if ColumnRole.PERIOD in found and not yearly:
        lengths = [
            c for c in columns if c.called("(?:period )?months") and np.isin(c.values, range(25)).all()
        ]
        dates = found[ColumnRole.PERIOD].called(".*end.*")
        choose(
            ColumnRole.PERIOD_MONTHS,
            "It gives the length of each period.",
            [c for c in lengths if dates or c.phrase != "months"],
        )

    keys = [c for c in columns if _may_be_key(c, first=c is columns[0])]
    keys.sort(key=lambda c: _key_rank(c, parts(c, *months)))
    choose(ColumnRole.KEY, "It tells the entities apart.", keys)
    # Beside one row a year, a month is the year's end, and the figures are not monthly.
    if _uniqueness(parts(found[ColumnRole.KEY]) if ColumnRole.KEY in found else parts()) < 1:
        choose(ColumnRole.PERIOD_PART, "It divides the years.", months)
    if ColumnRole.KEY in found and _uniqueness(parts(found[ColumnRole.KEY])) < 0.9:
        telling = [c for c in columns if c.periodic and _uniqueness([found[ColumnRole.KEY], c]) > 0.9]
        choose(
            ColumnRole.PERIOD,
            "It tells each entity's rows apart.",
            [c for c in telling if c.dated or c.share(r"\D*\d{4}\D*\d?")],
        )
    choose(
        ColumnRole.NAME,
        "It names the entities.",
        [c for c in columns if c.called(_NAME) and _names(c, found.get(ColumnRole.KEY))],
    )
    outcomes = [c for c in columns if c.called(_OUTCOME) and _may_be_outcome(c)]
    choose(ColumnRole.OUTCOME, "Its name and cells are those of an outcome.", outcomes)
    losses = [
        c for c in columns if c.called("loss(?: amount| given default)?|lgd") and not (c.values < 0).any()
    ]
    choose(
        ColumnRole.LOSS,
        "Its name is that of a loss.",
        [c for c in losses if input_role(c) == ColumnRole.FIGURE],
    )
    choose(ColumnRole.TEXT, "Its cells are as long as reports.", [c for c in columns if c.is_long])
    for column in periods:
        if column.numeric and column not in found.values():
            reasons[column.name] = ColumnRole.LEFT_OUT, "It holds periods, and another column is the period."
    return reasons


def describe(column: ColumnSample, *, exported: bool, companies: bool) -> Guess:
    """The role of any other column.

    Args:
        exported: The table is a ranking that FinAudit wrote.
        companies: The table holds statements, so an age is a company's.
    """
    role = input_role(column)
    if exported and column.called(_RESULT):
        return ColumnRole.LEFT_OUT, "It is a result of an earlier ranking, and would feed on itself."
    if column.called(_PERSONAL) and not (companies and column.called("age.*")):
        return (
            ColumnRole.LEFT_OUT,
            "It is a personal characteristic. Include it only where that is lawful and fair.",
        )
    if not len(column.known):
        return ColumnRole.LEFT_OUT if column.called(r"column \d+") else role, EMPTY
    if column.is_long:
        return ColumnRole.LEFT_OUT, "It is long text, and only one column can be the report's."
    if not column.numeric and column.share(r".*[^\s@]@[^\s@]+\.\pL.*") > 0.5:
        return (
            ColumnRole.EMAIL,
            "It holds email addresses, which match messages to people and are no model input.",
        )
    if (
        len(column.distinct) == 1
        and (column.called(UNIT_COLUMN) or column.called(CURRENCY_COLUMN))
        and not column.numeric
    ):
        return (
            ColumnRole.LEFT_OUT,
            f"It states the {'unit' if column.called(UNIT_COLUMN) else 'currency'} of the amounts.",
        )
    if column.called(_INDUSTRY):
        return ColumnRole.CATEGORY, "It holds the industry."
    if _identifies(column):
        return ColumnRole.LEFT_OUT, "It is a bank, tax, post or phone number, and no amount."
    if column.counts_rows:
        return ColumnRole.LEFT_OUT, "It only numbers the rows."
    if role == ColumnRole.DATE:
        return role, "It holds dates."
    if role == ColumnRole.FIGURE:
        return role, "It holds numbers."
    unique = len(column.distinct) == len(column.known)
    if column.share(r"(?s)(?:\S+\s+){8}.*") > 0.3 or column.called(_FREE_TEXT):
        return ColumnRole.LEFT_OUT, "It is free text."
    if column.varied or column.called(_CONTACT) or (unique and column.called(f"{_CODE}|.*name")):
        return ColumnRole.LEFT_OUT, "It is an identifier: few rows share a value."
    return role, "It holds codes, not amounts." if column.numeric else "It holds words that rows share."


def is_export(columns: Sequence[ColumnSample]) -> bool:
    phrases = {column.phrase for column in columns}
    return {"score", "band"} <= phrases and bool({"rank", "reason 1"} & phrases)


def is_industry(column: ColumnSample) -> bool:
    return column.called(_INDUSTRY)


def names_entities(name: str) -> bool:
    return called(name, rf"(?!account$)(?:{_ID}|(?:{_ENTITY})(?: name| code| no| number| ref(?:erence)?)?)")


def _identifies(column: ColumnSample) -> bool:
    """A balance may be called "Bank account" too, and a cost "Telephone", but not all are long and whole."""
    return column.called(IDENTIFIERS) or (column.called(AMBIGUOUS) and column.share(r"[\d +()/-]{7,}") > 0.9)


def _may_be_key(column: ColumnSample, first: bool) -> bool:
    if column.called(_INDUSTRY) or column.called(_PERSONAL) or not len(column.known):
        return False
    if column.called(f"{_CODE}|{_NAME}"):
        return not column.numeric or column.whole
    if column.numeric:
        return (
            first and column.share(r"\d+") == 1 and not column.called(_RESULT) and not item_named(column.name)
        )
    return len(column.distinct) > 1 and not column.periodic and not column.called(_FREE_TEXT)


def _key_rank(column: ColumnSample, with_period: list[ColumnSample]) -> tuple[bool, ...]:
    """Lower is better. With periods, a key that returns in each is better than a number for each row."""
    named = column.called(f"{_CODE}|{_NAME}")
    return (
        _uniqueness(with_period) < 0.75 and not names_entities(column.name),
        not named,
        column.counts_rows and not names_entities(column.name),
        len(with_period) > 1 and _uniqueness([column]) == 1,
        _uniqueness(with_period) < 0.75,
        not column.called(_CODE),
        column.called(".*name"),
    )


def _uniqueness(columns: Sequence[ColumnSample]) -> float:
    rows = list(zip(*(column.cells.text().to_pylist() for column in columns), strict=True))
    rows = [row for row in rows if row[0]]
    return len(set(rows)) / max(len(rows), 1)


def _names(column: ColumnSample, key: ColumnSample | None) -> bool:
    """Whether the column has about one value for each key. An entity or two may have been renamed."""
    if key is None or column.numeric:
        return False
    return 0.7 * len(key.distinct) < len(column.distinct) < 1.3 * len(key.distinct) + 1


def _may_be_outcome(column: ColumnSample) -> bool:
    found = outcome_words(column.cells)
    texts = column.known.text().to_pylist()
    plain = sum(map(is_yes_or_no, texts)) >= 0.9 * len(texts)
    words_only = len(found) <= 4 and not column.numeric and not column.called("class|label|target")
    return plain or words_only or (column.called("outcome") and len(found) <= MAX_CLASSES)
