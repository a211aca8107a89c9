"""The everyday column names that stand for each field of a journal line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from finaudit.readers.headings import called, fitting, recognise
from finaudit.readers.journal.by_balance import debit_and_credit, entry_column
from finaudit.readers.journal.fields import MONEY, Field, JournalMapping
from finaudit.readers.sides import CREDIT, DEBIT, FOREIGN, SIDE_HEADING, side_column
from finaudit.readers.table import Table

_NUMBER = "(id|no|nr|num|number|code|ref)"
_MONEY = "(amount|amt|value|betrag|umsatz)?(in)?(lc|lcy|local|base|home|functional)?(currency)?"
_BOOKED = "(entered|accounted|functional|base|local|home|total|line|foreign|source)?"
_AMOUNT = "(amount|amt|betrag|umsatz|montant|importe)?"
_PARTY = "(vendor|vend|supplier|payee|customer|counterparty|party|creditor|contact|beneficiary|merchant)"
_ENTERED = "(entered|created|creation|create|input|recorded|system|entry|posted|posting|post)"
_ACCOUNT = "(gl|ledger|nominal|distribution|main)?(account|acct|acc)"
_NOMINAL = f"nominal{_NUMBER}?|nc"
_DATE = "(date|dt)"

# They include SAP's, German (DATEV), French (FEC) and Spanish names.
_PAIR = {
    Field.DEBIT: (
        f"{_BOOKED}{_AMOUNT}({DEBIT}){_MONEY}",
        f"((money|paid|cash)out|withdrawals?|payments|spent|out|outflows?|ausgaben?){_MONEY}",
    ),
    Field.CREDIT: (
        f"{_BOOKED}{_AMOUNT}({CREDIT}){_MONEY}",
        f"((money|paid|cash)in|deposits?|receipts|received|in|inflows?|einnahmen?){_MONEY}",
    ),
}
AMOUNT = (
    f"(signed|net|line|transaction|txn|payment|paid|invoice|gross|total)?(amount|amt){_MONEY}",
    f"amount.*|(value|net|total|paid|payment|gross|sum|betrag|umsatz|montant|importe){_MONEY}|dmbtr|wrbtr|hsl",
    "(?!tax|vat|discount).*(amount|amt)|(buchungs|rechnungs|brutto|netto)betrag|payments|basisumsatz",
)
_NAMES = {
    Field.SIDE: SIDE_HEADING,
    Field.AMOUNT: AMOUNT,
    Field.DATE: (
        f"(effective|accounting|gl|transaction|trans|txn|journal|je)?{_DATE}",
        f"(posting|post|pstng|booking|payment|pay|paid|check|cheque){_DATE}|date(paid|ofpayment)|budat"
        "|buchungsdatum|buchungstag|ecrituredate",
        f"(entry|document|doc|invoice|inv|voucher|value|posted){_DATE}|dateposted|datum|fecha|belegdatum|bldat",
        f"date(and)?time|timestamp|{_ENTERED}(at|on)|(?!due).*(?<!up)date",
    ),
    Field.ENTERED: (
        f"(date)?{_ENTERED}(at|on|{_DATE}|datetime|timestamp|ts)|date{_ENTERED}|timestamp|cpudt|validdate",
        "entered|created|posted|erfassungsdatum|erfasstam",
    ),
    Field.TIME: f"{_ENTERED}?time|time(of)?{_ENTERED}|cputm|uhrzeit|erfassungszeit|erfasstum",
    Field.ENTRY: (
        f"ecriturenum|(journalentry|journal|entry|je|jnl|jv|jeheader)(?!code){_NUMBER}|journalentry|entry|je"
        "|internalid",
        f"(transaction|trans|txn|voucher|vch|document|doc)(?!code){_NUMBER}|voucher|belnr"
        "|(beleg|buchungs)(nr|nummer)|asiento",
        "journal|transaction|document|beleg",
    ),
    Field.ACCOUNT: (
        _NOMINAL,
        f"{_ACCOUNT}{_NUMBER}?|gl(code)?|hkont|racct|(sach|soll)?konto(nr|nummer)?|compte|comptenum|cuenta",
        f"{_ACCOUNT}(full)?(name|title|description)|fullname|ledger(name)?|({DEBIT})(account|acct){_NUMBER}?",
    ),
    Field.ACCOUNT_NAME: f"{_ACCOUNT}(full)?(name|title|desc(ription)?)|nominalname|comptelib"
    "|konto(name|bezeichnung)|kontenbezeichnung",
    Field.ACCOUNT_TYPE: f"{_ACCOUNT}(type|class|category)|kontoart",
    Field.SOURCE: (
        "(journal|jnl|je|entry)?source(code|name|type|module)?|journal(code|type)|daybook",
        "(transaction|trans|txn|document|doc|voucher|vch|entry|je)type|blart|belegart|module|origin",
        "journal(name|lib)?|type",
    ),
    Field.CONTRA: f"gegenkonto|({CREDIT})(account|acct|konto){_NUMBER}?",
    Field.PARTY: (
        f"{_PARTY}(name)?|compauxlib",
        f"{_PARTY}({_NUMBER}|account)|name|paidto|lifnr|lieferant|kreditor|compauxnum|{_PARTY}{_PARTY}(name)?",
    ),
    Field.REFERENCE: (
        f"(invoice|inv|bill){_NUMBER}?",
        f"(reference|ref|check|cheque){_NUMBER}?|xblnr|pieceref|belegfeld1|rechnungs(nr|nummer)|referenz",
        f"num|number|no|(document|doc){_NUMBER}",
    ),
    Field.DESCRIPTION: (
        "(line|entry|journal|je|transaction|item)?(description|descr?|memo|narration|narrative|text)"
        "|memodescription",
        "details?|particulars|comments?|notes?|remarks?|explanation|sgtxt|bktxt|buchungstext|ecriturelib"
        "|libelle|concepto",
    ),
    Field.POSTER: (
        f"(posted|entered|created|prepared|input)by(user)?({_NUMBER}|name)?"
        f"|(poster|preparer|(posting|entry)?user)({_NUMBER}|name)?",
        "operator|clerk|author|usnam|benutzer(name)?|erfasser|erfasstvon",
    ),
}


def named_columns(names: Sequence[str], chosen: Mapping[Field, str]) -> dict[Field, str]:
    """Each field's column, by the names alone."""
    names, chosen = sorted(names, key=lambda name: called(name, FOREIGN)), dict(chosen)
    pair = {} if chosen.get(Field.AMOUNT) else recognise(names, _PAIR, chosen)
    # A signed amount and a debit and credit pair say the same thing; half a pair says nothing.
    if pair.keys() >= _PAIR.keys():
        chosen |= {side: pair[side] for side in _PAIR}
    if any(map(chosen.get, _PAIR)):
        # Beside debit and credit columns, a contra account only repeats the entry's other line.
        chosen = {Field.AMOUNT: "", Field.CONTRA: ""} | chosen
    found = recognise(names, _NAMES, chosen)
    return {field: found[field] for field in Field if field in found}


def alike_columns(names: Sequence[str], field: Field) -> list[str]:
    """All that are named like this field of money."""
    return fitting(names, _PAIR.get(field, AMOUNT))


def columns_of(table: Table, mapping: JournalMapping) -> dict[Field, str]:
    """The mapping's columns, and for the other fields those whose names or cells say what they hold."""
    chosen = {Field(field): name for field, name in mapping.columns.items()}
    columns = named_columns(table.names, chosen)
    if Field.AMOUNT in columns and Field.SIDE not in {*columns, *chosen} and (side := side_column(table)):
        columns[Field.SIDE] = side
    if not {*MONEY} & {*columns, *chosen} and (pair := debit_and_credit(table, columns)):
        columns[Field.DEBIT], columns[Field.CREDIT] = pair
    if Field.ENTRY not in {*columns, *chosen} and (entry := entry_column(table, columns)):
        others = {field: name for field, name in columns.items() if name != entry or field in chosen}
        columns = {Field.ENTRY: entry} | others
    for field, name in _second_account(table, columns):
        if field not in {*columns, *chosen}:
            columns[field] = name
    return columns


def _second_account(table: Table, columns: Mapping[Field, str]) -> Iterator[tuple[Field, str]]:
    """Beside the code, Xero's "Account" is its name, and Sage's is the customer or supplier."""
    free = fitting((name for name in table.names if name not in columns.values()), f"{_ACCOUNT}|ac|nominal")
    if Field.ACCOUNT not in columns or not free:
        return
    some = slice(None, None, len(table) // 2000 + 1)
    code, words = (table[name].take(some).text().to_pylist() for name in (columns[Field.ACCOUNT], free[0]))
    pairs = {pair for pair in zip(code, words, strict=True) if pair[0]}
    if len(pairs) == len(dict(pairs)) and all(word for _, word in pairs):
        yield Field.ACCOUNT_NAME, free[0]
    elif called(columns[Field.ACCOUNT], _NOMINAL):
        yield Field.PARTY, free[0]


def parties_among_accounts(columns: Mapping[Field, str]) -> bool:
    """Sage writes the bank's code where a line has no customer or supplier."""
    return called(columns.get(Field.PARTY, ""), f"{_ACCOUNT}|ac") and Field.ACCOUNT in columns


def propose_journal(table: Table, mapping: JournalMapping) -> JournalMapping:
    """The mapping with a column, or "", for every field. Asks nothing."""
    columns = columns_of(table, mapping)
    return replace(mapping, columns={field.value: columns.get(field, "") for field in Field})


def money_columns(columns: Mapping[Field, str]) -> list[str]:
    return [columns[field] for field in MONEY if field in columns]
