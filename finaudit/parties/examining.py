"""Reading an import's list, and examining it against the entity's books."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from finaudit.books.journal.lines import Lines
from finaudit.books.journal.summary import Control, ControlState
from finaudit.books.parties import aged, likeness
from finaudit.books.parties.ranking import rank_parties
from finaudit.cases.models import Engagement
from finaudit.parties.books import ClosingBalances, balances_at, lines_of
from finaudit.parties.models import Party, PartyList
from finaudit.parties.services import ledger_for
from finaudit.portfolios.imports.facts import company_of, state_facts
from finaudit.portfolios.imports.files import SHOWN_ROWS, answered, second_table, show_columns, table_of
from finaudit.portfolios.imports.kinds import Choices
from finaudit.portfolios.models import Import
from finaudit.portfolios.search.searchable_text import fold
from finaudit.readers.headings import fitting
from finaudit.readers.identifiers import BANK_ACCOUNT, IBAN
from finaudit.readers.parties import reading
from finaudit.readers.parties.fields import Field, PartyMapping, propose_parties
from finaudit.readers.questions import answers_in, concerning
from finaudit.readers.report import ReadingReport
from finaudit.readers.table import Table
from finaudit.web.formats import day
from scoring.errors import DataError
from scoring.results.words import counted

_STAFF = "staff"
_SHOWN = (Field.ADDRESS, Field.POSTCODE, Field.KIND, Field.CREATED, Field.CREATED_BY)


@dataclass(frozen=True)
class Lists:
    listed: reading.PartyList
    staff: reading.PartyList | None

    @property
    def report(self) -> ReadingReport:
        return self.listed.report


def read_lists(upload: Import, choices: Choices) -> Lists:
    mapping, staff = answered(upload, choices, PartyMapping), None
    with concerning(upload.name):
        table = table_of(upload, mapping.sheet, mapping.answers)
        proposed = propose_parties(table, mapping)
        show_columns(upload, _masked(table.take(slice(SHOWN_ROWS)), proposed), proposed)
        listed = reading.read_parties(table, mapping)
    facts = {
        "Company": company_of(upload),
        "Engagement": str(Engagement.objects.get(pk=upload.engagement_id or 0)),
    }
    if upload.second_file:
        with concerning(upload.second_name, _STAFF):
            own = PartyMapping(answers=answers_in(mapping.answers, _STAFF))
            staff = reading.read_parties(second_table(upload, own.sheet, own.answers), own)
        facts["Staff"] = f"{upload.second_name}, with {counted(len(staff.parties), 'person', 'people')}"
    state_facts(listed.report, facts)
    return Lists(listed, staff)


def _masked(table: Table, mapping: PartyMapping) -> Table:
    banks = {mapping.columns[Field.BANK_ACCOUNT], mapping.columns[Field.IBAN]}
    banks.update(fitting(table.names, (*BANK_ACCOUNT, IBAN)))
    columns = (
        each.reworded(pc.replace_substring_regex(each.text(), r"^.+(.{4})$", likeness.masked("") + r"\1"))
        if each.name in banks
        else each
        for each in table.columns
    )
    return replace(table, columns=tuple(columns))


def examine(upload: Import, lists: Lists, target: PartyList) -> Iterator[Party]:
    """Fill in the results of the unsaved `target`, and give its parties."""
    settings, ledger, listed = target.settings, ledger_for(upload), lists.listed
    if settings.get("of"):
        listed = replace(listed, customers=settings["of"] == "customers")
    lines = lines_of(ledger) if ledger else None
    ranking = rank_parties(listed, lines, lists.staff)
    signs = Counter(sign for own in ranking.parties["signs"] for sign in set(own))
    target.summary = {
        "of": {True: "customers", False: "vendors", None: "parties"}[listed.customers],
        "parties": len(listed.parties),
        "flagged": int((ranking.parties["signs"].str.len() > 0).sum()),
        "signs": signs.most_common(),
        "notes": ranking.notes,
        "ledger": ledger.name if ledger else "",
        "has_banks": bool({Field.BANK_ACCOUNT, Field.IBAN} & {*listed.columns}),
        "has_amounts": bool(ranking.parties["amount"].any()),
    }
    own = pd.DataFrame({"bank": likeness.bank_of(listed.parties), "details": _details(listed)})
    if Field.BALANCE in listed.parties:
        end = date.fromisoformat(settings["period_end"]) if settings.get("period_end") else None
        balances = balances_at(end, target.engagement_id, upload.about["entity_key"], ledger)
        end = end or (balances.end if balances else None)
        own = own.assign(**_age(listed, lines, end, balances, target))
    by_row = own.set_index(listed.parties["row"]).to_dict("index")
    return (_party(target, each, by_row.get(each["row"], {})) for each in ranking.parties.to_dict("records"))


def _age(
    listed: reading.PartyList,
    lines: Lines | None,
    end: date | None,
    books: ClosingBalances | None,
    target: PartyList,
) -> dict[str, pd.Series | None]:
    """Note the ageing on `target`, and give each party's balance and later cash."""
    ageing, difference, accounts = aged.ageing_of(listed, lines, end), "", []
    try:
        if books is None:
            raise DataError(f"The company has no trial balance{f' at {day(end)}' if end else ''}.")
        accounts = aged.control_accounts(listed, books.accounts, target.settings.get("control", ""))
        control, short = aged.agreement(ageing, accounts), aged.shortfall(ageing, accounts)
        difference = f"{short:f}" if short else ""
    except DataError as error:
        control = Control(aged.AGREEMENT, ControlState.NOT_RUN, str(error))
    target.ageing = {
        "period_end": end and end.isoformat(),
        "trial_balance": books.name if books else "",
        "control": asdict(control) | {"accounts": [each.label for each in accounts], "short": difference},
        "total": f"{ageing.total:f}",
        "ages": [
            {"name": name, "amount": f"{amount:f}", "share": float(amount / (ageing.total or 1))}
            for name, amount in ageing.ages.items()
        ],
        "largest_share": float(ageing.largest_share),
        **{
            name: found and {"parties": found[0], "amount": f"{found[1]:f}"}
            for name, found in (("wrong_side", ageing.wrong_side), ("over_limit", ageing.over_limit))
        },
        "settled": None if ageing.settled is None else f"{listed.exact(ageing.settled.sum()):f}",
        "unmatched": ageing.unmatched,
    }
    return {"balance": listed.usual_sign * listed.parties[Field.BALANCE], "settled": ageing.settled}


def _details(listed: reading.PartyList) -> list[list[tuple[str, str]]]:
    frame = listed.parties

    def money(minor: pd.Series) -> list[str]:
        return ["" if pd.isna(each) else f"{listed.exact(each):,f}" for each in minor.tolist()]

    columns = {field.label: frame[field].tolist() for field in _SHOWN if field in frame}
    if Field.CREATED in frame:
        columns[Field.CREATED.label] = ["" if pd.isna(d) else day(d.date()) for d in frame[Field.CREATED]]
    columns |= {field.label: money(frame[field]) for field in (Field.TURNOVER, Field.LIMIT) if field in frame}
    columns |= {str(name): money(listed.usual_sign * listed.ages[name]) for name in listed.ages}
    return [[(label, own[at]) for label, own in columns.items() if own[at]] for at in range(len(frame))]


def _party(target: PartyList, ranked: dict[Any, Any], own: dict[Any, Any]) -> Party:
    return Party(
        party_list=target,
        **{name: ranked[name] for name in ("rank", "row", "key", "name", "amount")},
        folded=fold(ranked["key"], ranked["name"]),
        bank=likeness.masked(own["bank"]) if own.get("bank") else "",
        balance=own.get("balance"),
        settled=own.get("settled"),
        details=own.get("details", []),
        signs="".join(f"|{fold(sign)}|" for sign in ranked["signs"]),
        reasons=list(zip(ranked["signs"], ranked["reasons"], strict=True)),
    )
