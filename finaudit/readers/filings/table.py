"""Filings as the table that an import reads, with the proof of that reading."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from finaudit.readers.filings.history import History
from finaudit.readers.filings.statements import OWN, statements_of
from finaudit.readers.filings.wording import CAUTION, LATER_REVISED, period_in_words
from finaudit.readers.names import amount, listed
from finaudit.readers.observations.mapping import ColumnRole, MappedColumn
from finaudit.readers.report import Check, Fact, Remark, RemarkKind
from finaudit.readers.statements.table import statement_table
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.results.words import counted
from scoring.statements.catalogue import in_sentence

_PROXIES = r"(?:DEF|PRE)\w? ?14"
_OPTIONAL = {"sic": "", "fp": "", "period": pd.NaT}
_OFFER = f"Whether a later filing changed a main line by much. It can be the outcome to learn from. {CAUTION}"


def table_of_facts(facts: pd.DataFrame, notes: Iterable[Remark] = (), key_name: str = "cik") -> Table:
    """One row for each company and period, as first reported, in the currency of most facts.

    Args:
        facts: A row for each fact about a company as a whole. Of the filing: `key`, `name`, `filing` (which
            tells it from all others), `form` (such as 10-K, or "") and the day `filed`, and optionally `sic`,
            the day `period` that it is for, and its fiscal period `fp` (Q2, FY). Of the fact: `tag` (one of
            `tags.TAGS`), the day `end`, `months` (0 for a balance), `currency` and `value` in ones.
        notes: What the reader has set aside so far.
    """
    facts = facts.assign(**{name: blank for name, blank in _OPTIONAL.items() if name not in facts})
    facts = facts.astype(dict.fromkeys(("end", "filed", "period"), "datetime64[s]"))
    names = facts.drop_duplicates("key", keep="last").set_index("key")["name"]
    findings = list(notes)
    if (proxies := facts["form"].str.match(_PROXIES)).any():
        findings.append(Remark(RemarkKind.NOTE, "Figures in proxy statements are set aside."))
    facts = facts[facts["currency"].str.fullmatch("[A-Z]{3}") & ~proxies].dropna(subset=["end", "value"])
    if facts.empty:
        raise DataError("The file holds no financial statements in US GAAP, IFRS or a UK taxonomy.")
    currency = facts["currency"].mode()[0]
    statements = statements_of(facts[facts["currency"] == currency])
    if not (statements["role"] == OWN).any():
        raise DataError("The file holds no total assets, revenue or net income.")
    history = History(statements.drop(columns="revenue_agrees"), currency)

    if others := sorted(set(facts["currency"]) - {currency}):
        text = f"Amounts are in {currency}. Those in {', '.join(others)} are set aside, never converted."
        findings.append(Remark(RemarkKind.NOTE, text))
    absent = names.drop(history.periods["key"].unique())
    theirs = facts[facts["key"].isin(absent.index)].groupby("key")["currency"].agg(lambda c: c.mode()[0])
    for key, name in absent.items():
        why = "gives no total assets, revenue or net income for the group as a whole"
        why = why if theirs.get(key, currency) == currency else f"reports in {theirs[key]}"
        findings.append(
            Remark(RemarkKind.NO_FIGURES, f"{name} ({key}) {why}, and is set aside.", key=str(key))
        )
    own = statements[statements["role"] == OWN]
    findings += [
        *_odd_periods(own),
        *rescaled(history),
        *_fragments(statements, own),
        *_large_revisions(history),
    ]
    table = table_of_history(history, key_name)
    return replace(table, findings=tuple(findings), facts=_facts(history, own), checks=_checks(own))


def table_of_history(history: History, key_name: str) -> Table:
    rows = history.periods
    about = pd.DataFrame({key_name: rows["key"], "period": rows["end"].dt.strftime("%Y-%m-%d")})
    about = about.join(rows[["months", "name", *(["sic"] if (rows["sic"] != "").any() else [])]])
    table = statement_table(about, rows, history.currency, ())
    assert table.mapping
    outcomes = pd.DataFrame({LATER_REVISED: rows["revised"].map({1: "yes", 0: "no"}).fillna("").astype(str)})
    offered = MappedColumn(LATER_REVISED, ColumnRole.LEFT_OUT, _OFFER)
    return replace(
        table,
        columns=(*table.columns, *Table.from_frame(outcomes).columns),
        mapping=replace(table.mapping, columns=(*table.mapping.columns, offered)),
        history=history,
    )


def _odd_periods(own: pd.DataFrame) -> Iterator[Remark]:
    transition = own["form"].str.match("10-[KQ]T") | own["form"].str.match("10-K") & (own["months"] != 12)
    for row in own[transition].to_dict("records"):
        text = (
            f"{row['name']} reports on {period_in_words(row['end'], row['months'])} in its {row['form']}. "
            "The period is kept with that length."
        )
        yield Remark(RemarkKind.NOTE, text, key=row["key"])


def _fragments(statements: pd.DataFrame, own: pd.DataFrame) -> Iterator[Remark]:
    whole = statements.loc[statements["months"] == 0, "filing"]
    if names := own.loc[~own["filing"].isin(whole), "name"].unique().tolist():
        text = (
            "A filing with no balance sheet adds no period to a company that has an earlier one with it. "
            f"There is none in those of {listed(names, 50)}."
        )
        yield Remark(RemarkKind.NOTE, text)


def rescaled(history: History) -> Iterator[Remark]:
    filings = history.statements.drop_duplicates("filing")
    for row in filings[filings["filing"].isin([filing for _, filing in history.scales])].to_dict("records"):
        if factor := history.scales.get((row["key"], row["filing"])):
            text = (
                f"{row['name']} tagged its {row['form'] or 'report'} of {row['filed']:%Y-%m-%d} in the wrong "
                f"scale, as another filing shows. Its figures are multiplied by {factor:,.15g}."
            )
            yield Remark(RemarkKind.NOTE, text, key=row["key"])


def _large_revisions(history: History) -> Iterator[Remark]:
    for row in history.revisions[history.revisions["large"]].to_dict("records"):
        text = (
            f"{row['name']}, {period_in_words(row['end'], row['months'])}: {in_sentence(row['item'])} of "
            f"{amount(row['first'])} became {amount(row['revised'])} in the {row['form'] or 'report'} "
            f"filed on {row['filed']:%Y-%m-%d}."
        )
        yield Remark(RemarkKind.REVISED, text, key=row["key"], period=f"{row['end']:%Y-%m-%d}")


def _facts(history: History, own: pd.DataFrame) -> tuple[Fact, ...]:
    forms = ", ".join(f"{form or 'other'} ({n:,})" for form, n in own["form"].value_counts().items())
    rows = history.periods
    reported = rows[rows["role"] == OWN]
    years = int((reported["months"] == 12).sum())
    return (
        Fact("Filings", forms),
        Fact(
            "Reported on",
            f"{counted(years, 'year')} and {counted(len(reported) - years, 'part year')}, "
            f"with {counted(len(rows) - len(reported), 'earlier period')} to compare with",
        ),
        Fact("Figures", "As first reported, and for the year to date in an interim report"),
    )


def _checks(own: pd.DataFrame) -> tuple[Check, ...]:
    tried = own.dropna(subset="revenue_agrees")
    if tried.empty:
        return ()
    differing = tried.loc[tried["revenue_agrees"] == 0, "name"].tolist()
    text = (
        f"Revenue agrees with costs and profit in {len(tried) - len(differing):,} of the "
        f"{counted(len(tried), 'filing')} with those totals."
    )
    return (Check(text + (f" It does not for {listed(differing, 20)}." if differing else ""), not differing),)
