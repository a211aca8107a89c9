"""Five things that a report may disclose, each found by the sentence that asserts it.

Every clean report names most of them: in a definition, in the auditor's duties, as a risk, or to deny them.
So a sentence counts only if it matches an assertion, and nothing before that denies or supposes it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# The longest quotation, and how much of it leads up to the assertion.
_QUOTED, _LEAD = 600, 300
_NEAR = r"[^;]{0,160}?"
_AUDITOR = (
    r"(?:auditors?\b(?!['’])|(?:public )?accounting firm|(?:independent|principal|certifying) accountants?)"
)
_WEAKNESS = r"material weakness(?:es)?"
_STATEMENTS = r"(?:financial (?:statements|results)|accounts\b|comparatives?|balance sheets?)"
_ERROR = r"(?:errors?|misstatements?|irregularit(?:y|ies))\b"


@dataclass(frozen=True)
class Disclosure:
    """Patterns are in lower case.

    Attributes:
        phrase: Completes "The report discloses".
        cues: One of these is in every sentence that `asserts` matches. They only save time.
        unless: Anywhere in the sentence, it means something else, or that the matter is over.
    """

    name: str
    label: str
    phrase: str
    cues: tuple[str, ...]
    asserts: str
    unless: str


DISCLOSURES = {
    disclosure.name: disclosure
    for disclosure in (
        Disclosure(
            "going_concern_doubt",
            "Going-concern doubt",
            "doubt about going concern",
            ("going concern", "going-concern"),
            r"(?:(?:substantial|significant|serious) doubts?|material uncertaint(?:y|ies))"
            r"(?=.{0,300}going.concern)|(?:basis other than(?: that of)?|(?:is|are) no longer) (?:an? |the )?"
            r"going.concern|not (?:been )?prepared on (?:a|the) going.concern",
            r"(?<!not )(?<!not been )\balleviate[ds]\b|\b(?:no longer|not) exists?\b|\basu\b|"
            r"\b(?:customer|tenant|supplier|investee|borrower|issuer)(?:['’]s|s['’]) ability",
        ),
        Disclosure(
            "material_weakness",
            "Material weakness",
            "a material weakness",
            ("material weakness",),
            rf"\b(?:identified|found|discovered|concluded|determined|reported|noted)\b{_NEAR}{_WEAKNESS}"
            rf"|\b(?:because of|due to|as a result of|result(?:ed|s) (?:in|from)|constitut(?:es?|ed)|"
            rf"represent(?:s|ed)?|(?:we|company) ha(?:ve|s|d)|there (?:is|are|was|were)|notwithstanding)"
            rf" (?:[\w-]+ ){{0,4}}{_WEAKNESS}"
            rf"|{_WEAKNESS}{_NEAR}\b(?:(?:was|were|(?:has|have) been) (?:identified|found)|existed|"
            rf"continues? to exist|remains?|(?:has|have|had) not (?:yet )?been (?:fully )?remediated)",
            r"weakness(?:es)? (?:is|are) (?:defined|an? (?:control |significant )?deficiency)|"
            r"\b(?:(?:has|have|had) (?:now |since )?been|was|were|we(?: have)?|has) "
            r"(?:fully |successfully )?remediated|\bno longer exist",
        ),
        Disclosure(
            "restatement",
            "Restatement",
            "a restatement",
            ("restat", "relied upon", "prior year adjustment", "prior period adjustment"),
            rf"\brestat(?:ed?|ing|ements?)\b{_NEAR}(?:\b{_ERROR}|previously (?:issued|filed))"
            rf"|\b{_ERROR}{_NEAR}\brestat(?:ed?|ement)\b"
            rf"|\b(?:we|company|group|management) (?:ha(?:ve|s) |is |are )?restat(?:ed|ing) "
            rf"{_NEAR}{_STATEMENTS}"
            rf"|{_STATEMENTS}{_NEAR}(?:(?:(?:has|have) been|were|was) restated|"
            r"should no longer be relied upon)"
            r"|prior (?:year|period) adjustment (?:has been|was) (?:made|recogni[sz]ed|recorded)",
            # Comparatives are also restated for reasons that are nobody's mistake.
            r"^(?!.*\b(?:error|misstate|irregularit)).*(?:segment|discontinued|(?:stock|share) split|adopt|"
            r"accounting (?:polic|principle|standard)|conform|reclassif|presentation|inflation|currenc|"
            r"common control|retrospective|ifrs \d|transition)|amended and restated|clawback|recoup|"
            r"recovery (?:analysis|policy)",
        ),
        Disclosure(
            "auditor_change",
            "Change of auditor",
            "a change of auditor",
            ("auditor", "accounting firm", "accountant"),
            rf"\b(?:dismissed|dismissal of|resigned|resignation of|declined to stand)\b{_NEAR}"
            rf"\bas (?:[\w'’]+ ){{0,5}}{_AUDITOR}"
            rf"|\bdismissed (?:its|our|the) (?:[\w'’]+ ){{0,4}}{_AUDITOR}"
            rf"|{_AUDITOR}(?:,[^;]{{0,60}},)? (?:ha(?:s|ve) )?"
            r"(?:resigned|(?:was|were|been) (?:dismissed|replaced))"
            rf"|\b(?:engaged|appointed|engagement of|appointment of)\b{_NEAR}"
            rf"(?:\b(?:new|successor) (?:\w+ ){{0,3}}{_AUDITOR}|"
            rf"{_AUDITOR}{_NEAR}(?:replac(?:e|ing)|in place of)\b)"
            rf"|\bchanged (?:its|our) (?:\w+ ){{0,3}}{_AUDITOR}",
            r"internal auditor",
        ),
        Disclosure(
            "modified_opinion",
            "Modified opinion",
            "a modified audit opinion",
            ("opinion",),
            r"\bbasis for (?:our |the )?(?:qualified|adverse|disclaimer of) opinion"
            r"|\bin our opinion,? except for\b"
            r"|\b(?:issued|expressed|express|gave|received|contained|contains) (?:an?|our) "
            r"(?:qualified|adverse|disclaimer of|modified) (?:audit )?opinion"
            rf"|\bwe do not express an opinion on the (?:accompanying |consolidated |group['’s]* )*"
            rf"{_STATEMENTS}"
            r"|\b(?:audit|auditor['’s]*) opinion (?:\w+ ){0,8}?(?:is|was) (?:qualified|adverse|modified)",
            # An adverse opinion on controls alone is a material weakness.
            r"internal control|\btax opinion|\bcourt\b",
        ),
    )
}

_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|could|might|would|can|cannot|may(?! \d)|should(?! no longer)|in the event|"
    r"risks? (?:that|of)|possibility|potential|no assurance|in the future|when(?:ever)? (?:an?|there)|"
    r"(?:is|are) required to|requires?|responsib\w+ (?:for|to)|such as|indicators?|from time to time)\b"
)
_DENIED = re.compile(
    r"\b(?:no|not|never|none|neither|nor|nothing|without|absence|free (?:of|from))\b|n['’]t\b"
)
# These negatives are the bad news itself.
_ADMITTED = re.compile(
    r"not (?:yet )?(?:been )?(?:fully )?(?:alleviate|effective|maintain|design|remediated|prepared on|"
    r"generated|established|have (?:sufficient|enough|adequate)|express an opinion on the|sufficient|"
    r"properly|correctly)|no longer|no (?:revenue|source)|\bno\. ?\d"
)
_CLAUSE = re.compile(
    r";|, (?:which|and)\b|\b(?:but|however|except that)\b|"
    r"\band (?:has|have|had|we|there|these|this|accordingly)\b"
)


def disclosures_in(sentences: Sequence[str]) -> dict[str, str]:
    """The name of each disclosure that is made, with the first sentence that makes it."""
    whole = "\n".join(sentences).lower()
    lowered = list(zip(sentences, whole.split("\n"), strict=False))
    found = {}
    for name, disclosure in DISCLOSURES.items():
        cues = [cue for cue in disclosure.cues if cue in whole]
        cued = sorted({at for cue in cues for at, (_, lower) in enumerate(lowered) if cue in lower})
        quotes = (quote for at in cued if (quote := _quote(disclosure, *lowered[at])))
        # A heading, such as "Basis for qualified opinion", is quoted only if no sentence says it too.
        if best := min(quotes, key=lambda quote: not quote.endswith((".", "…")), default=None):
            found[name] = best
    return found


def _quote(disclosure: Disclosure, sentence: str, lower: str) -> str | None:
    if not (match := re.search(disclosure.asserts, lower)):
        return None
    start = max(0, match.start() - _LEAD) if len(sentence) > _QUOTED else 0
    lead = lower[start : match.end()]
    if re.search(disclosure.unless, lower[start : start + _QUOTED]) or _SUPPOSED.search(lead):
        return None
    if _DENIED.search(_ADMITTED.sub("", _CLAUSE.split(lead)[-1])):
        return None
    return "…" * (start > 0) + sentence[start : start + _QUOTED] + "…" * (len(sentence) > start + _QUOTED)
