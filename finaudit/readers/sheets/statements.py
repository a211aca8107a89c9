"""Sheets that each hold one company's accounts, as one table with a row for each company and period."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.names import amount, listed, quoted
from finaudit.readers.questions import Answers, ask, concerning
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.sheets.accounts import PERIOD, Accounts
from finaudit.readers.sheets.companies import companies_of
from finaudit.readers.sheets.sheet import FileSheet
from finaudit.readers.sheets.stacking import coalesce, in_unit, scale_titles, stack, usual_unit
from finaudit.readers.table import Table
from finaudit.readers.values.conventions import scan_figures
from finaudit.readers.values.periods import Period, month_end, parse_period
from scoring.statements.units import UNIT_WORDS

_FAR_LARGER = 100


@dataclass
class _Company:
    """Its sheets, the one that counts first where two give the same figure."""

    sheets: list[Accounts] = field(default_factory=list)

    @property
    def year_end(self) -> int | None:
        """As a title says it, or as the dates of another of its sheets all do."""
        days = (parse_period(text) for one in self.sheets for text in one.periods)
        months = {day.end.month for day in days if day and day.label == day.end.isoformat()}
        titled = next(filter(None, (one.year_end for one in self.sheets)), None)
        return titled or (months.pop() if len(months) == 1 else None)

    @property
    def currency(self) -> str | None:
        return next(filter(None, (one.sheet.currency for one in self.sheets)), None)

    def periods(self, one: Accounts) -> list[Period | None]:
        year_end = self.year_end or one.year_end or 12
        return [parse_period(text, year_end=year_end) for text in one.periods]

    def observations(self, one: Accounts) -> list[Hashable]:
        """A balance sheet's date belongs to the longest period that ends on it."""
        every = [period for other in (*self.sheets, one) for period in self.periods(other) if period]
        return [
            (p.end, p.months or max(o.months for o in every if o.end == p.end)) if p else text
            for p, text in zip(self.periods(one), one.periods, strict=True)
        ]


def join_accounts(sheets: list[Accounts], answers: Answers) -> tuple[Table, list[FileSheet]]:
    """The table and the sheets used. Raises `Unsettled` where two sheets disagree."""
    sheets = sorted(sheets, key=lambda one: one.sheet.place)
    names = companies_of(sheets)
    unit = usual_unit([one.sheet for one in sheets])
    sheets = _in_one_unit(sheets, names, unit, answers)
    companies: dict[str, _Company] = defaultdict(_Company)
    for one, name in sorted(zip(sheets, names, strict=True), key=lambda pair: pair[0].sheet.superseded):
        _admit(one, name, companies, answers)
    used = [one.sheet for company in companies.values() for one in company.sheets]
    if len(used) == 1:
        return used[0].table, used

    currencies = {company.currency for company in companies.values()} - {None}
    year_ends = {company.year_end or 12 for company in companies.values()}
    tables, observations = [], list[Hashable]()
    for name, company in companies.items():
        spelt = _spellings(company, in_full=len(year_ends) > 1)
        for one in company.sheets:
            own, rows = company.observations(one), one.table.rows
            about = [Cells.repeating("entity", name or one.sheet.name, rows)] * (len(companies) > 1)
            if any(one.periods):
                about.append(Cells.from_values(PERIOD, rows, [spelt[observation] for observation in own]))
            if len(currencies) > 1:
                about.append(Cells.repeating("currency", company.currency or "", rows))
            tables.append((one.sheet, replace(one.table, columns=(*about, *one.table.columns))))
            observations += [(name, observation) for observation in own]
    titles = [name for name in companies if name and len(companies) == 1]
    titles += scale_titles(unit, currencies.pop() if len(currencies) == 1 else None)
    if len(year_ends) == 1 and (month := year_ends.pop()) != 12:
        year = max(date.fromordinal(max(*one.ends, 1)).year for one in sheets)
        titles.append(f"Year ended {month_end(year, month)}")
    table = replace(coalesce(stack(tables), observations), titles=tuple(titles))
    return table, sorted(used, key=lambda sheet: sheet.place)


def _spellings(company: _Company, in_full: bool) -> dict[Hashable, str]:
    """Each period as the sheet that says most spells it. `in_full` writes a year as its last day."""
    found: dict[Hashable, tuple[int, str]] = {}
    for one in company.sheets:
        for observation, period, text in zip(
            company.observations(one), company.periods(one), one.periods, strict=True
        ):
            if period and period.label.isdigit():
                said = (0, f"Year ended {period.end}" if in_full else text)
            else:
                said = (2 if period and period.months else 1, text)
            found[observation] = max(found.get(observation, said), said, key=lambda pair: pair[0])
    return {observation: text for observation, (_, text) in found.items()}


def _in_one_unit(
    sheets: list[Accounts], names: list[str], unit: float | None, answers: Answers
) -> list[Accounts]:
    """A sheet that states no unit has its company's, or the others' unless it is far larger than they."""
    if not unit:
        return sheets
    decimal = next(iter(answers.get("decimal", ())), None)
    stated = {name: one.sheet.unit for name, one in zip(names, sheets, strict=True) if one.sheet.unit}
    usual = np.median([one.size for one in sheets if one.sheet.unit == unit])
    result = []
    for one, name in zip(sheets, names, strict=True):
        own = one.sheet.unit or stated.get(name)
        if not one.sheet.unit and unit > 1 and one.size > _FAR_LARGER * usual:
            text = (
                f"The sheet {quoted(one.sheet.name)} states no unit, and its amounts are far larger than "
                f"those of the sheets in {UNIT_WORDS[unit]}. What is its unit?"
            )
            words = {word: value for value, word in UNIT_WORDS.items() if value <= unit}
            own = words[ask(answers, f"unit of {one.sheet.name}", text, {w: w.capitalize() for w in words})]
        if own and own != unit:
            with concerning(f"Sheet {quoted(one.sheet.name)}"):
                scanned = scan_figures(list(one.items.values()), decimal, ReadingReport())
                mark = decimal or next(filter(None, (numbers.mark for numbers in scanned.values())), None)
                one = replace(one, table=in_unit(one.table, own, unit, mark, lines=True))
        result.append(one)
    return result


def _admit(one: Accounts, name: str, companies: dict[str, _Company], answers: Answers) -> None:
    """Add the sheet to its company, unless it is another version of one that is there."""
    company = companies[name]
    for other in company.sheets:
        other_money = len({one.sheet.currency, other.sheet.currency} - {None}) > 1
        differences = _differences(one, other, company)
        if not other_money and not (differences and one.is_like(other)):
            continue
        if one.sheet.superseded or (len(one.items) < 3 < len(other.items)):
            return
        ends = [company.observations(sheet)[sheet.latest] for sheet in (one, other)]
        pair = f"The sheets {listed([other.sheet.name, one.sheet.name])}"
        text = (
            f"{pair} are in different currencies." if other_money else f"{pair} disagree: {differences[0]}."
        )
        if ends[0] != ends[1] and not other_money:
            choices = {
                "first": "As first reported, on each year's own sheet",
                "restated": "As the later sheet gives them",
            }
            restated = ask(answers, "comparatives", f"{text} Which figures count?", choices) == "restated"
            company.sheets.append(one)
            company.sheets.sort(key=lambda sheet: max(sheet.ends), reverse=restated)
            return
        choices = {sheet.sheet.name: f"Only {quoted(sheet.sheet.name)}" for sheet in (other, one)}
        choices["both"] = "Both: they are different companies, named by their tabs"
        chosen = ask(answers, f"sheet {one.sheet.name}", f"{text} Which is to be read?", choices)
        if chosen != other.sheet.name:
            company.sheets.remove(other)
            if chosen == "both":
                companies[other.sheet.name].sheets.append(other)
            _admit(one, one.sheet.name if chosen == "both" else name, companies, answers)
            if not company.sheets:
                del companies[name]
        return
    if found := [text for other in company.sheets for text in _differences(one, other, company)]:
        unused = Remark(RemarkKind.UNUSED, f"An earlier sheet counts where the two differ: {found[0]}.")
        one = replace(one, table=replace(one.table, findings=(*one.table.findings, unused)))
    company.sheets.append(one)


def _differences(one: Accounts, other: Accounts, company: _Company) -> list[str]:
    """The figures that both sheets give, with other sizes. Costs are printed with either sign."""
    theirs = {observation: row for row, observation in enumerate(company.observations(other))}
    return [
        f"{quoted(one.items[item].name)}{f' for {one.periods[row]}' if one.periods[row] else ''} "
        f"is {amount(there)} on one and {amount(here)} on the other"
        for row, observation in enumerate(company.observations(one))
        if observation in theirs
        for item in one.items
        if item in other.items
        and abs(abs(here := one.amounts[item][row]) - abs(there := other.amounts[item][theirs[observation]]))
        > min(1, 0.001 * abs(here))
    ]
