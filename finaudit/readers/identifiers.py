"""Headings of numbers that identify and never measure. Such a column is no amount in any kind of file."""

_NO = "(no|nr|num|number|id|code|ref|reg(istration)?(no|number)?)"
_WHOSE = (
    "(vendor|supplier|customer|employee|payee|beneficiary|company|billing|remit|main|business|work|home)?"
)

IBAN = f"{_WHOSE}(bank)?iban{_NO}?"
# A plain "Bank account" may hold a balance in statements, so its cells must decide.
BANK_ACCOUNT = (
    f"{_WHOSE}bank(account|acct|acc|ac){_NO}|bankn|kontonummer|bankkonto|bankverbindung|rib|bankgiro|bankdetails",
    f"{_WHOSE}bank(account|acct|acc|ac)",
)
BANK_CODE = (
    f"{_WHOSE}(bank)?(sort(ing)?code|routing{_NO}?|aba{_NO}?|bsb{_NO}?|transit{_NO}|ifsc{_NO}?)"
    "|bank(code|key)|bankl|blz"
)
TAX_NUMBER = (
    f"{_WHOSE}((vat|gst|tax(payer)?|fed(eral)?(tax)?|ni|socialsecurity){_NO}|ein|tin|abn|gstin|ssn|utr|nino|nif|cif)"
    "|sire[nt]|ustid(nr)?|steuernummer|stceg|btwn(umme)?r|(no|numero)?tvaintra.*"
)
POSTCODE = f"{_WHOSE}(post(al)?code|zip(code)?|zippostalcode)|plz|pstlz|codepostal"
PHONE = f"{_WHOSE}((tele)?phone|mobile|cell|fax|tel|telefon){_NO}s?|{_WHOSE}(phone|tel|fax|mobile)"

IDENTIFIERS = "|".join((IBAN, BANK_ACCOUNT[0], BANK_CODE, TAX_NUMBER, POSTCODE, PHONE))
# Each of these is also the name of an account or an expense.
AMBIGUOUS = f"{BANK_ACCOUNT[1]}|telephone|telefon"
