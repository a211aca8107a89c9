"""The tags of an inline XBRL report: whose it is, for which period, and the figures of the whole company."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from finaudit.readers.filings.tags import TAGS
from scoring.errors import DataError
from scoring.statements.periods import DAYS_IN_MONTH

_TAXONOMIES = {
    r"https?://(fasb\.org|xbrl\.us)/us-gaap/": "us-gaap",
    r"https?://xbrl\.ifrs\.org/taxonomy/.*/ifrs(-full)?$": "ifrs",
    r"https?://(xbrl\.frc\.org\.uk/fr/.*/core|www\.xbrl\.org/uk/gaap/core/)": "uk",
}
# The FRC's taxonomy says by a dimension what UK GAAP said by a tag of its own.
_UK_MEMBERS = {
    ("Creditors", "WithinOneYear"): "CreditorsDueWithinOneYear",
    ("Creditors", "CurrentFinancialInstruments"): "CreditorsDueWithinOneYear",
    ("Creditors", "AfterOneYear"): "CreditorsDueAfterOneYear",
    ("Creditors", "Non-currentFinancialInstruments"): "CreditorsDueAfterOneYear",
    ("Debtors", "CurrentFinancialInstruments"): "Debtors",
    ("TradeDebtorsTradeReceivables", "CurrentFinancialInstruments"): "TradeDebtorsTradeReceivables",
    ("TradeCreditorsTradePayables", "CurrentFinancialInstruments"): "TradeCreditorsTradePayables",
    ("TradeCreditorsTradePayables", "WithinOneYear"): "TradeCreditorsTradePayables",
    ("Equity", "RetainedEarningsAccumulatedLosses"): "ProfitLossAccountReserve",
}
_GROUP, _UK_END = "Consolidated", "BalanceSheetDate"
_NAMES = (
    "EntityRegistrantName",
    "EntityCurrentLegalOrRegisteredName",
    "NameOfReportingEntityOrOtherMeansOfIdentification",
)
# The transformations of the XBRL registries 1 to 5, without their hyphens.
_NIL = {"zerodash", "numdash", "fixedzero"}
_COMMA_DECIMAL = {"numcommadecimal", "numcommadecimalapos", "numdotcomma", "numspacecomma", "numcomma"}
_POINT_DECIMAL = {"", "numdotdecimal", "numdotdecimalapos", "numdotdecimalin", "numcommadot", "numspacedot"}


class TaggedFigure(NamedTuple):
    """`months` is 0 for a balance, and `value` is in ones."""

    tag: str
    end: date
    months: int
    currency: str
    value: float


@dataclass(frozen=True)
class Tagged:
    """`register` is "cik", or "company" for any other number. `stated_end` is a UK report's own date."""

    key: str
    register: str
    name: str
    form: str
    fiscal_period: str
    end: date
    figures: list[TaggedFigure]
    unreadable: list[str]
    stated_end: str

    @property
    def is_annual(self) -> bool:
        return not self.form.startswith("10-Q") and self.fiscal_period in ("", "FY", "CY")


@dataclass(frozen=True)
class _Context:
    key: str
    scheme: str
    end: date
    months: int
    members: frozenset[str]


def read_tags(root: etree._Element) -> Tagged:
    contexts = dict(_contexts(root))
    said: dict[str, tuple[str, _Context]] = {}
    for element in root.iter("{*}nonNumeric"):
        name, context = _local(element.get("name")), contexts.get(element.get("contextRef"))
        wanted = name in (*_NAMES, _UK_END) or name.startswith("Document")
        # A joint filing names its other registrants under a dimension.
        if wanted and context and (name not in said or (said[name][1].members and not context.members)):
            said[name] = " ".join("".join(element.itertext()).split())[:300], context
    numbers = [
        (element, contexts[reference])
        for element in root.iter("{*}nonFraction")
        if (reference := element.get("contextRef")) in contexts
    ]
    if own := said.get("DocumentPeriodEndDate"):
        context = own[1]
    elif numbers:
        # The latest day that much is said of. A later one is an event after the year's end.
        days = Counter(context.end for _, context in numbers)
        end = max(day for day, count in days.items() if 3 * count >= max(days.values()))
        context = next(context for _, context in numbers if context.end == end)
    else:
        raise DataError("The report has no tagged figures and no tagged period.")
    if not context.key:
        raise DataError("The report's tags name no company.")

    def text(*names: str) -> str:
        return next((said[name][0] for name in names if name in said), "")

    key, register = context.key, "cik" if "sec.gov" in context.scheme else "company"
    if register == "cik":
        key = key.lstrip("0")
    elif "companieshouse" in context.scheme:
        key = key.upper().zfill(8)
    figures, unreadable = _figures(root, [pair for pair in numbers if pair[1].key == context.key])
    form, fiscal_period = text("DocumentType"), text("DocumentFiscalPeriodFocus")
    return Tagged(
        key, register, text(*_NAMES), form, fiscal_period, context.end, figures, unreadable, text(_UK_END)
    )


def _local(name: str | None) -> str:
    return (name or "").strip().rpartition(":")[2]


def _contexts(root: etree._Element) -> Iterator[tuple[str, _Context]]:
    for context in root.iter("{*}context"):
        parts = {str(part.tag).rpartition("}")[2]: part for part in context.iter()}
        days = {}
        try:
            for name in parts.keys() & {"instant", "startDate", "endDate"}:
                days[name] = date.fromisoformat((parts[name].text or "").strip()[:10])
            end, identifier = days.get("instant") or days["endDate"], parts["identifier"]
        except (KeyError, ValueError):
            continue
        if 1900 <= end.year <= 2200:
            months = (
                max(1, round((end - days["startDate"]).days / DAYS_IN_MONTH)) if "startDate" in days else 0
            )
            members = frozenset(_local(m.text) for m in context.iter("{*}explicitMember", "{*}typedMember"))
            key, scheme = (identifier.text or "").strip(), identifier.get("scheme", "")
            yield context.get("id"), _Context(key, scheme, end, months, members)


def _figures(
    root: etree._Element, numbers: list[tuple[etree._Element, _Context]]
) -> tuple[list[TaggedFigure], list[str]]:
    """Of a figure that is tagged twice, the more exact: the notes may repeat it rounded to billions."""
    currencies = {
        unit.get("id"): _local(measures[0].text).upper()
        for unit in root.iter("{*}unit")
        if len(measures := list(unit.iter("{*}measure"))) == 1
    }
    # In the UK, a figure with no dimension is the parent company's own.
    scope = {_GROUP} if any(_GROUP in context.members for _, context in numbers) else set()
    found: dict[tuple, tuple[float, TaggedFigure]] = {}
    unreadable = []
    for element, context in numbers:
        prefix, _, name = element.get("name", "").rpartition(":")
        if members := context.members - scope:
            name, *others = {_UK_MEMBERS.get((name, member), "") for member in members}
            name = "" if others else name
        if not name or not scope <= context.members or element.get("unitRef") not in currencies:
            continue
        tag = f"{_taxonomy(element.nsmap.get(prefix, ''))}:{name}"
        if tag not in TAGS or element.get("{http://www.w3.org/2001/XMLSchema-instance}nil") in ("true", "1"):
            continue
        try:
            value, decimals = _value(element), float(element.get("decimals", "INF"))
        except ValueError:
            unreadable.append(name)
            continue
        figure = TaggedFigure(tag, context.end, context.months, currencies[element.get("unitRef")], value)
        if figure[:4] not in found or decimals > found[figure[:4]][0]:
            found[figure[:4]] = decimals, figure
    return [figure for _, figure in found.values()], unreadable


@lru_cache(maxsize=256)
def _taxonomy(namespace: str) -> str:
    return next((name for pattern, name in _TAXONOMIES.items() if re.match(pattern, namespace)), "")


def _value(element: etree._Element) -> float:
    written, form = "".join(element.itertext()).strip(), _local(element.get("format")).replace("-", "")
    if form in _NIL or (form == "numwordsen" and written.lower() in ("no", "none", "nil", "zero")):
        return 0.0
    if form in _COMMA_DECIMAL:
        written = written.translate(str.maketrans(",.", ".,"))
    digits, scale = re.sub(r"[\s,'’]", "", written), int(element.get("scale", "0"))
    known = form in _COMMA_DECIMAL or form in _POINT_DECIMAL
    if not (known and re.fullmatch(r"[0-9]{0,20}\.?[0-9]{0,20}", digits) and abs(scale) <= 12):
        raise ValueError(written)
    return float(f"{'-' * (element.get('sign') == '-')}{digits}e{scale}")
