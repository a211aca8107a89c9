"""What the lines above a table, and the name of its sheet, say: whose it is, for when, and in what unit."""

import re
from collections.abc import Iterable

from finaudit.readers.headings import phrase
from finaudit.readers.table import Table
from finaudit.readers.values.currencies import stated_currencies
from finaudit.readers.values.dates import MONTHS
from finaudit.readers.values.periods import heads_period, parse_period
from scoring.statements.currencies import CURRENCY_CODES
from scoring.statements.items import item_named
from scoring.statements.units import stated_unit

YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_PRINTED = re.compile(r"\b(?:printed|generated|prepared|exported|created|run)\b|^date:", re.IGNORECASE)
# Words that begin or end the name of a statement, and those that only describe one.
_STATEMENT_WORDS = (
    "statement statements balance sheet sheets profit loss p l pl pnl bs cf sofp soci income position "
    "cash flow flows accounts figures report financials ended ending budget forecast notes summary draft "
    "final "
)
_OTHER_WORDS = (
    "a an the of for and as at on in to from by with all total totals combined consolidated group company "
    "companies client clients entity financial comprehensive other operations changes equity trading "
    "account year years yr fy ye period month months quarter half weeks three six nine twelve q h st nd "
    "rd th end date annual statutory management abridged abbreviated condensed detailed detail summarised "
    "overview results audited unaudited restated revised actual actuals old new copy version v original "
    "adjusted prior current last this previous amounts amount whole nearest thousands thousand millions "
    "million k m bn s pounds sterling dollars euros us units expressed stated rounded line item items "
    "description particulars note column page data table tab is key comparative accrual basis "
    "confidential not are "
)
_STATEMENT = set(_STATEMENT_WORDS.split())
_DESCRIBING = {*_STATEMENT, *MONTHS, *CURRENCY_CODES.lower().split("|"), *_OTHER_WORDS.split()}
_SENTENCE = re.compile(
    r"(?:prepared|printed|generated|exported|created|approved|reviewed"
    r"|all (?:amounts|figures)|amounts|figures in"
    r"|regist|company (?:no|number|reg)|source|chart of accounts|time|page|date|from|to)\b|regist",
    re.IGNORECASE,
)
_INTRODUCED = re.compile(r"(?:client|company|entity|business|name)(?: name)? ?: *(.+)", re.IGNORECASE)
_LEGAL_FORM = re.compile(
    r"\b(?:ltd|limited|plc|llp|lp|llc|inc|corp|corporation|gmbh|ag|s ?a|sarl|sas|b ?v|n ?v|ab|oy|pty|cic)$"
)
_ADVISER = re.compile(r"\b(?:accountants?|accountancy|auditors?|cpas?)\b")
_PARTNERS = re.compile(r"(?:&|and) (?:co|partners|associates)\b", re.IGNORECASE)


def only_describes(text: str) -> bool:
    """Whether the text could head any company's statement: "Balance sheet as at 31 March 2024"."""
    return all(word in _DESCRIBING or word.isdigit() for word in phrase(text).split())


def has_legal_form(name: str) -> bool:
    return _LEGAL_FORM.search(phrase(name)) is not None


def is_adviser(name: str) -> bool:
    return _ADVISER.search(phrase(name)) is not None


def name_in(title: str, years: Iterable[str] = ()) -> str:
    """The title without the name of the statement or one of `years`; "" if that leaves no name."""
    title = " ".join(title[:300].split())
    title = re.sub(r"(?i)^date: \S+ | page: \d+$|^time: \S+ ", "", title)
    if introduced := _INTRODUCED.fullmatch(title):
        title = introduced[1]
    elif _SENTENCE.match(title) or title.endswith(":"):
        return ""
    if only_describes(title) or item_named(title) or parse_period(title):
        return ""
    telling = {*_STATEMENT, *years}

    def removable(part: str) -> bool:
        return only_describes(part) and bool(telling & set(phrase(part).split()))

    cuts = [(title[: gap.start()], gap[0], title[gap.end() :]) for gap in re.finditer(r"[\s_,:|–—-]+", title)]
    for before, gap, after in reversed(cuts):
        short = phrase(before) in ("bs", "p l", "pl", "pnl", "cf", *years)
        if removable(before) and (gap != " " or short or re.search(r"\b(?:of|for)$", before)):
            return name_in(after, years)
    for before, gap, after in cuts:
        # "Group" and "Trading" may end a name, so a cut at a plain space needs a statement's word.
        opening = next(iter(phrase(after).split()), "")
        if removable(after) and (
            gap != " " or opening not in ("group", "company", "trading", "financial", "a", "and")
        ):
            return before
    return "" if stated_unit(title) else title


def names_in(titles: Iterable[str], tab: str = "", years: Iterable[str] = ()) -> list[str]:
    """The titles that may name the company, the likeliest first. A firm often puts its own name on top."""
    names = dict.fromkeys(filter(None, (name_in(title, years) for title in titles)))
    start = phrase(name_in(tab, years))[:12]

    def unlikely(name: str) -> tuple[bool, ...]:
        on_tab = bool(start) and phrase(name).startswith(start)
        return not on_tab, is_adviser(name), not has_legal_form(name), bool(_PARTNERS.search(name))

    return sorted(names, key=unlikely)


def company_in(titles: Iterable[str], tab: str = "") -> str | None:
    """The likeliest name, for a file that needs none to tell its parts apart."""
    plain = (n for n in names_in(titles, tab) if not re.search("[:=]|^\\W", n) and not stated_currencies([n]))
    return next(plain, None)


def period_in(text: str) -> tuple[str, str] | None:
    """The period that begins or ends the text, and the rest: "Revenue 2024" gives "2024", "Revenue"."""
    if heads_period(text):
        return text, ""
    cuts = [(text[: gap.start()], text[gap.end() :]) for gap in re.finditer(r"[ _(]+", text[:120])]
    pairs = [*((after.rstrip(")"), before) for before, after in cuts), *reversed(cuts)]
    return next(((period, rest) for period, rest in pairs if heads_period(period)), None)


def period_of_title(table: Table) -> str:
    """The period that the titles name, or "". The day on which a report was printed is none."""
    titles = sorted((t for t in table.titles if not _PRINTED.search(t)), key=lambda t: not heads_period(t))
    # Sage gives the first and the last month a line each.
    ends = re.findall(r"(?i)\b(from|to):? +(?:month \d+, +)?(\w+ \d{4})", " ".join(titles))
    if [word.lower() for word, _ in ends] == ["from", "to"] and heads_period(f"{ends[0][1]} to {ends[1][1]}"):
        return f"{ends[0][1]} to {ends[1][1]}"
    # In "Month 12, March 2025" the number is no day.
    titles = [re.sub(r"(?i)\b(?:month|period) \d\d?,(?= +[a-z]+ \d{4})", "", each) for each in titles]
    return next((found[0] for found in map(period_in, titles) if found), "")


def year_end_of_title(table: Table) -> int | None:
    """The month in which the title says that years end: "Year ended 31 March 2024"."""
    stated = parse_period(written := period_of_title(table))
    if not stated or stated.label.isdigit():
        return None
    # A balance sheet's date ends the year that heads its column, but a list may be "as at" any day.
    balances = any(re.search("(?i)balance sheet|financial position", title) for title in table.titles)
    ends_year = stated.months == 0 and balances and str(stated.end.year) in table.header
    introduced = re.compile(rf"(?i)\b(?:y/?e|fye|year[ -](?:end\w*|to))\W*{re.escape(written)}")
    ends_year = ends_year or any(map(introduced.search, table.titles))
    return stated.end.month if stated.months == 12 or ends_year else None


def scale_texts(table: Table) -> list[str]:
    """The titles and header cells that speak of all the amounts: the corner, and those of periods."""
    return [*table.titles, *table.header[:1], *filter(period_in, table.header[1:60])]


def unit_in(texts: list[str]) -> float | None:
    """The one unit that the texts state. A currency that stands alone over the amounts means ones."""
    units = {unit for text in texts if (unit := stated_unit(text))}
    if units > {1.0}:  # "In euros" beside "In thousands".
        units.discard(1.0)
    if not units and any(text.strip("() ") in ("£", "$", "€") for text in texts):
        return 1.0
    return units.pop() if len(units) == 1 else None
