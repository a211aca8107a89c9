"""Whether an account's name points to a related party (ISA 550)."""

from finaudit.readers.headings import mentions

_INSIDER = (
    r"directors?|shareholders?|stockholders?|members?|owners?|partners?|officers?|associ[eé]s?|gesellschafter\w*"
    r"|g[eé]rant|aandeelhouders?|directie|del[aä]gare|aksjon\w+|socios?"
)
_OWED = (
    r"loans?|advances?|current|due|receivables?|payables?"
    r"|courants?|darlehen|rekening|l[aå]n|skuld\w*|fordr\w+"
)
_RELATED = r"related part(y|ies)|inter ?(company|co)|affiliat\w+|group (undertakings?|compan\w+)|dla"
_RELATED += r"|n(a|æ)rstaende|verbundene\w* unternehmen|groepsmaatschappij\w*"
_GROUP = r"parent|subsidiar(y|ies)(?! ledger)|(holding|sister|associated|related) compan\w+|joint ventures?"
_WITHIN_GROUP = r"loans?|(due|owed|owing) (to|from|by)|current account"


def is_related_party(name: str) -> bool:
    """A director's loan is, and a director's salary is not."""
    return (
        mentions(name, _RELATED)
        or (mentions(name, _INSIDER) and mentions(name, _OWED))
        or (mentions(name, _GROUP) and mentions(name, _WITHIN_GROUP))
    )
