"""Parts of a trial balance that could change its figures, and that only the user can place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from finaudit.readers.headings import fitting
from finaudit.readers.names import find_name, listed, quoted
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.fields import AmountColumn, Field, Holds, TrialBalanceMapping
from finaudit.readers.trial_balance.series import PLAIN, Series, amounts_of
from scoring.errors import DataError

_COMPANY = "(company|entity|client|subsidiary|legalentity)(name|code|id)?|bukrs|mandant"
_ALL, _ADDED = "[all]", "added"


def one_company(
    table: Table, columns: Mapping[Field, str], mapping: TrialBalanceMapping, report: ReadingReport
) -> Table:
    """The rows of the chosen company, where the file has several."""
    for name in fitting([name for name in table.names if name not in columns.values()], _COMPANY):
        companies, code = table[name].filled_down().spellings()
        if (
            len(
                named := [
                    company for company in companies if company and "total" not in company.lower().split()
                ]
            )
            > 1
        ):
            text = f"Column {quoted(name)} names several companies. Whose trial balance is this?"
            choices = {company: company for company in named} | {_ALL: "All of them, added together"}
            if (chosen := mapping.answer("company", text, choices)) != _ALL:
                named.remove(chosen)
                report.add(
                    Remark(RemarkKind.UNUSED, f"The rows of {listed(named)} are not used.", column=name)
                )
                return table.take(code == companies.index(chosen))
    return table


def settled_amounts(
    table: Table, found: Sequence[Series], mapping: TrialBalanceMapping
) -> dict[str, AmountColumn]:
    """What each column of amounts holds. Once the user has corrected the proposal, nothing is asked."""
    proposed = amounts_of(found)
    amounts = proposed | {find_name(name, table.names): each for name, each in mapping.amounts.items()}
    closing, opening, moved = (
        [each for each in found if each.holds == holds]
        for holds in (Holds.CLOSING, Holds.OPENING, Holds.MOVEMENT)
    )
    if amounts == proposed and closing:
        for each in found:
            if not each.explained and each.net.any():
                amounts |= _placed(each, closing, mapping)
        plain = len(closing) == 1 and int(closing[0].rank) == PLAIN
        if (
            plain
            and opening
            and not moved
            and opening[0].net.any()
            and _moves(closing[0], opening[0], mapping)
        ):
            amounts |= amounts_of([replace(opening[0], holds=Holds.CLOSING)])
    elif amounts == proposed and len(moved) == len(opening) == 1:
        amounts |= amounts_of([replace(each, holds=Holds.CLOSING) for each in (*opening, *moved)])
    if not any(each.holds == Holds.CLOSING for each in amounts.values()):
        raise DataError(
            f"The trial balance needs a Balance column, or Debit and Credit. It has {listed(table.names)}."
        )
    return amounts


def _placed(series: Series, closing: list[Series], mapping: TrialBalanceMapping) -> dict[str, AmountColumn]:
    """Beside balances that have their sides, a column with only one side is no balance and no adjustment."""
    last = next((each for each in closing if not each.period), closing[0])
    if not series.rank and not (series.net < 0).any() and abs(last.net.sum()) < 0.005:
        return {}
    choices = {
        Holds.UNUSED.value: "Nothing that is needed",
        Holds.PRIOR.value: "The balances a year earlier",
        Holds.CLOSING.value: f"The closing balances, in place of {last.title}",
        _ADDED: f"Amounts to add to {last.title}, such as adjustments",
    }
    text = f"The balances were read from {last.title}. What is in {series.title}?"
    answer = mapping.answer(f"column {next(iter(series.sides))}".replace("=", " "), text, choices)
    holds = Holds.CLOSING if answer == _ADDED else Holds(answer)
    replaced = [replace(last, holds=Holds.UNUSED)] if answer == Holds.CLOSING else []
    return amounts_of([replace(series, holds=holds, period=last.period), *replaced])


def _moves(plain: Series, opening: Series, mapping: TrialBalanceMapping) -> bool:
    """After an opening balance, a bare Debit and Credit may be movements, and both readings balance."""
    text = f"The file has {opening.title}, but no closing balance. What is in {plain.title}?"
    choices = {"movements": "Movements, to add to the opening balances", "balances": "The closing balances"}
    return mapping.answer("debit_and_credit", text, choices) == "movements"
