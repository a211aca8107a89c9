"""The fields of a list of parties, and the everyday names of their columns."""

import math
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from finaudit.readers import identifiers
from finaudit.readers.headings import called, fitting, mentions, recognise
from finaudit.readers.mapping import FieldMapping, FieldName

if TYPE_CHECKING:
    from finaudit.readers.table import Table


class Field(FieldName):
    KEY = "key", "Number or code"
    NAME = "name"
    ADDRESS = "address"
    POSTCODE = "postcode"
    TAX_NUMBER = "tax_number", "Tax number"
    IBAN = "iban", "IBAN"
    BANK_CODE = "bank_code", "Sort code or routing number"
    BANK_ACCOUNT = "bank_account", "Bank account"
    PHONE = "phone"
    KIND = "kind", "Type (which may say staff)"
    CREATED = "created", "Date created"
    CREATED_BY = "created_by", "Created by"
    TURNOVER = "turnover", "Spend or sales"
    LIMIT = "limit", "Credit limit"
    BALANCE = "balance"


MONEY = (Field.TURNOVER, Field.LIMIT, Field.BALANCE)


@dataclass(frozen=True)
class PartyMapping(FieldMapping):
    FIELDS = Field


CUSTOMER = "customers?|clients?|debtors?|receivables?|a ?r|kunden?|debitor(en)?|debiteur|klant"
VENDOR = "vendors?|suppliers?|creditors?|payables?|a ?p|payee|lieferant(en)?|kreditor(en)?|fournisseur"
VENDOR += "|crediteur|leverancier"
_PARTY = f"({CUSTOMER}|{VENDOR}|party|contact|emp|employee|staff|payroll|personnel|company|business)"
_NO = "(id|no|nr|num|number|code|ref|reference|key|nummer)"
_MADE = "(created|creation|create|added|opened|setup|entered|registered|onboarded)"
_SURNAME = f"({_PARTY})?((sur|last|family)name)|nachname|achternaam|efternamn"
_FORENAME = f"({_PARTY})?((fore|first|given)names?)|vorname|prenom|voornaam|fornamn"
_NAMES = {
    Field.BANK_CODE: identifiers.BANK_CODE,
    Field.IBAN: identifiers.IBAN,
    Field.BANK_ACCOUNT: identifiers.BANK_ACCOUNT,
    Field.TAX_NUMBER: (identifiers.TAX_NUMBER, "vat|gst|tva|btw"),
    Field.POSTCODE: identifiers.POSTCODE,
    Field.PHONE: f"{identifiers.PHONE}|telephone|telefon",
    Field.KEY: (
        f"{_PARTY}(account)?{_NO}|lifnr|kunnr|(code|no|numero|compte){_PARTY}",
        f"{_NO}|(account|acct|ac)(code|ref|id)?",
        f"(account|acct){_NO}",
    ),
    Field.NAME: (
        f"{_PARTY}(full|display)?name|name1?|legalname|nom|naam|firma|raisonsociale|nom(du)?{_PARTY}",
        f"{CUSTOMER}|{VENDOR}",
        "fullname",  # Beside a vendor, QuickBooks gives its contact person so.
        f"{_PARTY}|accountname",
        _SURNAME,
    ),
    Field.ADDRESS: (
        f"({_PARTY}|billing|postal|remit(to)?|home|mailing|full|street)?(address|addr|adres(se)?|anschrift)(line)?1?",
        "street1?|stra(ss|ß)e|stras",
    ),
    Field.KIND: f"({_PARTY})?(type|category|group)",
    Field.CREATED_BY: (f"{_MADE}by(user)?({_NO}|name)?|ernam|angelegtvon", "user|creator"),
    Field.CREATED: f"date{_MADE}|{_MADE}(date|on|at)?|erdat|angelegtam|since|startdate",
    Field.LIMIT: "(credit|cr)?limit|kreditlimit",
    Field.TURNOVER: "(ytd|total|annual)?(spend|spent|paid|payments|purchases|turnover|sales|umsatz)"
    "(ytd|thisyear|total|20..)?",
    Field.BALANCE: (
        "(total|open|outstanding|closing)?(balance|outstanding|owed|owing|saldo|solde)(due)?",
        "total(due)?|amount(due|outstanding)?",
    ),
}
_OF_INVOICES = "(due|invoice|doc|document|transaction)date|transactiontype"
_AGE = (
    r"(?:.* )?(?:current|not (?:yet )?due|future|older|period [1-9]|\d{1,3} (?:to )?\d{1,3}"
    r"|\d{1,3} ?(?:days?|months?|plus|and over|or more)|(?:over|above|more than) \d{1,3})(?: .*)?"
    r"|\d{2,3}|days"
)


def columns_of(table: "Table", mapping: PartyMapping) -> dict[Field, str]:
    chosen = {Field(field): name for field, name in mapping.columns.items()}
    # In a list of invoices, a plain number or reference is the invoice's.
    numbers = (
        fitting(table.names, "no|nr|num|number|ref|reference") if fitting(table.names, _OF_INVOICES) else []
    )
    found = recognise(table.names, _NAMES, chosen, lambda _, name: name not in numbers)
    free = [name for name in table.names if name not in found.values()]
    # Beside a sort code, "Account number" is the bank's.
    if Field.BANK_CODE in found and Field.BANK_ACCOUNT not in {*found, *chosen}:
        numbers = fitting([*free, found.get(Field.KEY, "")], f"(account|acct|ac){_NO}?")
        if numbers and (numbers[0] in free or Field.KEY not in chosen):
            found = recognise(table.names, _NAMES, chosen | {Field.BANK_ACCOUNT: numbers[0]})
    codes = fitting(free, f"{CUSTOMER}|{VENDOR}")
    if codes and Field.KEY not in {*found, *chosen} and called(found.get(Field.NAME, ""), "name1?"):
        found[Field.KEY] = codes[0]
    # Packages leave the heading above the names empty.
    if not {Field.KEY, Field.NAME} & {*found} and called(table.names[0], r"column \d+"):
        found[Field.NAME] = table.names[0]
    return {field: found[field] for field in Field if field in found}


def forename_of(table: "Table", columns: dict[Field, str]) -> str:
    """The column that goes before the name, if that is only a surname."""
    if not called(columns.get(Field.NAME, ""), f"{_SURNAME}|name|nom"):
        return ""
    return next(iter(fitting(table.names, _FORENAME)), "")


def ages_of(table: "Table", columns: dict[Field, str]) -> list[str]:
    """The columns of an aged list, from the youngest to the oldest."""
    ages = [name for name in table.names if name not in columns.values() and is_age(name)]
    # Current assets and current liabilities are no ages: some column must be for what is older.
    return sorted(ages, key=_age_of) if len(ages) > 1 and max(map(_age_of, ages))[0] >= 0 else []


def is_age(heading: str) -> bool:
    return called(heading, _AGE)


def _age_of(heading: str) -> tuple[float, bool]:
    """Its first number, with "Under 30" before "30-60" and "Over 90" after "90 days"."""
    if mentions(heading, "current|future|not"):
        return -1, not mentions(heading, "future")
    if not (number := re.search(r"\d+", heading)):
        return math.inf, False
    under = "<" in heading or mentions(heading, "under|less|below|up to")
    return int(number[0]) - under, mentions(heading, "over|above|more|plus") or bool({*"+>"} & {*heading})


def lists_parties(table: "Table") -> bool:
    """Whether its rows are vendors or customers, with the details or the ages that only such a list has."""
    columns = columns_of(table, PartyMapping())
    named = " ".join(columns.get(field, "") for field in (Field.KEY, Field.NAME))
    details = {Field.BANK_ACCOUNT, Field.IBAN, Field.TAX_NUMBER, Field.ADDRESS} & {*columns}
    return mentions(named, f"{CUSTOMER}|{VENDOR}") and bool(details or ages_of(table, columns))


def propose_parties(table: "Table", mapping: PartyMapping) -> PartyMapping:
    """The mapping with a column, or "", for every field. Asks nothing."""
    columns = columns_of(table, mapping)
    return replace(mapping, columns={field.value: columns.get(field, "") for field in Field})
