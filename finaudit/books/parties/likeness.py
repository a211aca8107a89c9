"""When two parties' names, addresses or numbers are the same, without comparing each with each."""

import numpy as np
import pandas as pd

from finaudit.readers.parties.fields import Field

_FORMS = (
    "the|and|et|und|ltd|limited|llc|llp|plc|inc|incorporated|corp|corporation|co|company|pty|pvt"
    "|gmbh|ag|kg|sa|sas|sarl|srl|spa|bv|nv|ab|as|oy"
)
_STREETS = {
    "rd": "road", "st": "street", "str": "street", "ave": "avenue", "av": "avenue", "ln": "lane",
    "dr": "drive", "blvd": "boulevard", "sq": "square", "ct": "court", "pl": "place", "ste": "suite",
    "cl": "close", "cres": "crescent", "gdns": "gardens", "terr": "terrace", "hwy": "highway",
    "pkwy": "parkway", "apt": "apartment",
}  # fmt: skip
POST_BOX = r"\b(?:p ?o ?box|post ?(?:office )?box|postfach|postbus|boite postale|bp|apartado|pmb|box) ?\d"
# Shorter names are a letter apart by chance, and more than a few such names are a series.
_FEWEST_LETTERS, _MOST_LETTERS, _MOST_ALIKE = 8, 40, 3


def plain(text: pd.Series) -> pd.Series:
    """Lower-case words, without accents or punctuation."""
    bare = text.str.normalize("NFKD").str.lower().str.replace("[\u0300-\u036f.'’]", "", regex=True)
    return bare.str.replace(r"[\s!-/:-@\[-`{-~]+", " ", regex=True).str.strip()


def name_words(names: pd.Series) -> pd.Series:
    """ "The Acme Co. Ltd" and "ACME Limited" give the same."""
    whole = plain(names)
    short = whole.str.replace(rf"\b(?:{_FORMS})\b", "", regex=True).str.split().str.join(" ").astype("str")
    return short.where(short != "", whole)


def address_of(parties: pd.DataFrame) -> pd.Series:
    """Blank where there is no more than a town."""
    written = parties[Field.ADDRESS]
    if Field.POSTCODE in parties:  # It stands for the town, which only some lists put after the street.
        street = written.str.replace(r"^(\d+\w?,? [^,\d]+),\D*$", r"\1", regex=True)
        written = street.where(parties[Field.POSTCODE] != "", written)
    address = plain(written).str.replace(r"\Bstra(?:ss|ß)e\b", "str", regex=True)
    for short, long in _STREETS.items():
        address = address.str.replace(rf"\b{short}\b", long, regex=True)
    telling = address.str.contains(r"\d| .* ")
    if Field.POSTCODE in parties:
        address += plain(parties[Field.POSTCODE]).str.lstrip("0")  # A spreadsheet drops the noughts.
    return address.str.replace(" ", "").where(telling, "")


def number_of(text: pd.Series) -> pd.Series:
    """A tax or phone number's digits, with or without its country. Placeholders such as 99999 are blank."""
    number = (
        text.str.upper()
        .str.replace(r"[^0-9A-Z]", "", regex=True)
        .str.replace(r"^[A-Z]{2}0*|^0+", "", regex=True)
    )
    counting = [("1234567890" * 2)[:length] for length in range(5, 21)]
    filler = number.str.fullmatch(
        "|".join([*(f"{digit}+" for digit in range(10)), *counting, "[A-Z]*", ".{0,4}"])
    )
    return number.mask(filler, "")


def bank_of(parties: pd.DataFrame) -> pd.Series:
    """The bank's code and the account, as a British or Irish IBAN has them from its ninth character."""
    code, account, iban = (
        parties[field].str.upper().str.replace(r"[^0-9A-Z]", "", regex=True)
        if field in parties
        else pd.Series("", parties.index, "str")
        for field in (Field.BANK_CODE, Field.BANK_ACCOUNT, Field.IBAN)
    )
    whole = (code + account.str.zfill(8)).where(number_of(account) != "", iban)
    whole = whole.mask(account.str.match(r"[A-Z]{2}\d\d"), account)
    return (
        whole.str.replace(r"^(?:GB|IE)\d\d[A-Z]{4}", "", regex=True)
        .str.lstrip("0")
        .where(number_of(whole) != "", "")
    )


def masked(bank: str) -> str:
    return f"••••{bank[-4:]}"


def near_names(words: pd.Series) -> pd.Series:
    """For a party whose name is one slip from another's: that other's position, by its own.

    Two names are so near if they are equal once each has lost at most one letter.
    """
    joined = words.str.replace(" ", "").drop_duplicates()
    joined = joined[joined.str.len().between(_FEWEST_LETTERS, _MOST_LETTERS)]
    shortened = [joined]
    for place in range(_MOST_LETTERS):
        long = joined[joined.str.len() > place]
        long = long[~long.str[place : place + 1].str.isdigit()]
        shortened.append(long.str[:place] + long.str[place + 1 :])
    variants = pd.concat(shortened).rename("variant").rename_axis("one").reset_index().drop_duplicates()
    variants = variants[variants.groupby("variant")["one"].transform("size").between(2, _MOST_ALIKE)]
    pairs = variants.merge(variants.rename(columns={"one": "other"})).query("one != other")
    # "Depot A" and "Depot B" differ in a whole word, on purpose.
    slips = [
        min(map(len, set(one.split()) ^ set(other.split())), default=4) > 3
        for one, other in zip(words[pairs["one"]], words[pairs["other"]], strict=True)
    ]
    return pairs[np.array(slips, bool)].drop_duplicates("one").set_index("one")["other"]
