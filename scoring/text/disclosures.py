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
_STATEMENTS = (
    r"(?:financial (?:statements|results)|accounts\b|comparatives?|balance sheets?|"
    r"cash flow statement|(?:year|period) (?:figures|amounts))"
)
_ERROR = (
    r"(?:errors?|erroneous(?:ly)?|(?:mis|over|under)state(?:d|ments?)|irregularit(?:y|ies)|incorrect(?:ly)?|"
    r"improperly|wrongly|omitted)\b"
)
_WORDS = r"(?:[\w,'’-]+ ){0,6}?"
_AS_AUDITOR = rf"as (?:(?!and )[\w'’]+ ){{0,5}}{_AUDITOR}"
_GOING = r"going.concern"
_PARAGRAPH = r"(?:explanatory (?:paragraph|language)|emphasis.of.matter)"
_OTHERS = r"(?:customer|tenant|supplier|investee|borrower|issuer|operator|lessee|partner|licensee|vendor)"
_CONTROL = r"internal controls? over financial reporting"
_PRIOR = r"prior.(?:year|period)"
_UNFIT = r"(?:(?:not|no longer) (?:(?:consider(?:ed)?|believe|that|it|is|to|be) ){0,4}|\bin)appropriate"
_UNRELIABLE = r"(?:should|can|could) ?(?:no longer|not)"
_UNFAIR = r"not (?:give a true and fair|present fairly)"


@dataclass(frozen=True)
class Disclosure:
    """Patterns are in lower case.

    Attributes:
        phrase: Completes "The report discloses".
        weight: What it counts for where it warns most, against about 1 for a sign in the figures.
        cues: One of these is in every sentence that `asserts` matches. They only save time.
        unless: Anywhere in the sentence, it means something else, or that the matter is over.
    """

    name: str
    label: str
    phrase: str
    weight: float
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
            6,
            ("going concern", "going-concern", "break-up basis", "break up basis", "liquidation basis"),
            r"(?:(?:substantial|significant|serious|(?:raises?|casts?)) doubts?|material uncertaint(?:y|ies))"
            rf"(?=.{{0,300}}{_GOING})|{_GOING}{_NEAR}\b(?:material uncertainty|substantial doubt)"
            rf"|\bthere is (?:\w+ )?(?:uncertainty|doubt) {_WORDS}ability to continue as a {_GOING}"
            rf"|(?:basis other than(?: that of| as)?|(?:is|are) (?:no longer|not)(?: considered)?(?: to be)?)"
            rf" (?:an? |the )?{_GOING}|\bnon-{_GOING}|not (?:been )?prepared {_WORDS}{_GOING}"
            rf"|{_UNFIT}{_NEAR}{_GOING}|{_GOING} (?:basis|assumption) {_WORDS}{_UNFIT}"
            rf"|\b(?:(?:prepared|drawn up) (?:on|under|using)|adopted|changed {_WORDS}to) (?:a|the) "
            r"(?:break.up|liquidation) basis"
            rf"|\b(?:includ|contain|receiv|issu|express)(?:e?s|ed)\b{_NEAR}(?:{_PARAGRAPH}{_NEAR}{_GOING}|"
            rf"{_GOING}\W{{1,2}}(?:{_PARAGRAPH}|opinion|qualification))",
            r"(?<!not )(?<!not been )(?<!to )\b(?:alleviate[ds]?|removed|resolved)\b|\bas[uc]\b|"
            r"\b(?:no longer|not) (?:exists?|raises?)\b|\bno longer (?:an?y? )?(?:substantial|material)|"
            r"\bexists when\b|\ban entity\b|concern (?:has|was|is) not (?:been )?identified|"
            rf"\b{_OTHERS}(?:['’]s|s['’]) ability|\b{_OTHERS}s?\b(?:,[^,]{{0,60}},)? {_WORDS}"
            rf"(?:disclosed|announced|reported|expressed|stated)\b{_NEAR}\b(?:its|their) ability",
        ),
        Disclosure(
            "material_weakness",
            "Material weakness",
            "a material weakness",
            4,
            ("material weakness", "not effective", "ineffective", "not maintain"),
            rf"\b(?:identified|found|discovered|concluded|determined|reported|noted)\b{_NEAR}{_WEAKNESS}"
            rf"|\b(?:because of|due to|as a result of|result(?:ed|s) (?:in|from)|constitut(?:es?|ed)|"
            rf"represent(?:s|ed)?|(?:we|company) (?:continues? to )?ha(?:ve|s|d)|there (?:is|are|was|were)|"
            rf"suffers? from|(?:advised|informed|notified) us of|"
            rf"notwithstanding|despite|in light of|(?:rose|rise|led|contributed|amount(?:s|ed)?) to|"
            rf"(?:considers?|considered|deemed|believes?) {_WORDS}(?:to be|is|are)|(?:to remediate|"
            rf"remediating)(?= (?:the|this|these|our)\b)|deficienc(?:y|ies) (?:is|are|was|were))"
            rf" (?:[\w-]+ ){{0,4}}{_WEAKNESS}"
            rf"|{_WEAKNESS}{_NEAR}\b(?:(?:was|were|(?:has|have) been) (?:identified|found)|exist(?:s|ed)?|"
            r"(?:is|are|was|were) present|"
            rf"continue[sd]? to exist|remain(?:s|ed)?|(?:has|have|"
            rf"had) not (?:yet )?been (?:fully )?remediated)"
            rf"|\b(?:th(?:e|is|ese)|our) {_WEAKNESS} (?:relate[sd]?|resulted|arose|pertain(?:s|ed)?)\b"
            # By the SEC's rule, only a material weakness makes these controls ineffective.
            rf"|{_CONTROL} {_WORDS}(?:is|are|was|were) (?:not |in)effective"
            rf"|(?:did|has|have) not maintain(?:ed)? effective {_CONTROL}",
            r"weakness(?:es)? (?:is|are) (?:defined|an? (?:control |significant )?deficiency)|"
            r"\b(?:(?:has|have|had) (?:now |since )?been|was|were|is|are|we(?: have)?|has|company|management)"
            r" (?:now |fully |successfully )?remediated|\bno longer exist|less severe than|"
            r"\b(?:completed|successful) (?:the |our )?remediation",
        ),
        Disclosure(
            "restatement",
            "Restatement",
            "a restatement",
            4,
            (
                "restat",
                "be relied",
                "rely ",
                "year adjustment",
                "period adjustment",
                "year error",
                "period error",
            ),
            rf"\brestat(?:ed?|ing|ements?)\b{_NEAR}(?:\b{_ERROR}|to correct\b|"
            rf"previously (?:issued|filed|reported) {_WORDS}(?:{_STATEMENTS}|results))"
            rf"|\bthe restatement (?:reduced|increased|decreased|resulted)\b"
            rf"|{_PRIOR} adjustment{_NEAR}\b{_ERROR}"
            rf"|\b{_ERROR}{_NEAR}\b(?:restat(?:ed?|ing|ement)\b|{_PRIOR} adjustment)"
            rf"|\b(?:(?:we|company|group|management|directors) (?:ha(?:ve|s) |is |are |will )?"
            rf"restat(?:ed?|ing)|(?:filed|filing|amendment|10-k/a|decided|determined|necessary|need(?:ed)?) "
            rf"{_WORDS}(?:to|and) restate|(?:of|from|with|reflects?) the restatement of) {_NEAR}{_STATEMENTS}"
            rf"|{_STATEMENTS}{_NEAR}(?:(?:(?:has|have) been|were|was|are being) restated|{_UNRELIABLE} "
            rf"be relied (?:up)?on)|{_UNRELIABLE} rely (?:up)?on{_NEAR}{_STATEMENTS}"
            rf"|{_PRIOR} (?:adjustments?|errors?) (?:{_WORDS}(?:ha(?:s|ve) been|was|were) (?:made|"
            rf"recogni[sz]ed|"
            r"recorded|identified|corrected)|(?:arose|corrects?)\b)",
            # Comparatives are also restated for reasons that are nobody's mistake.
            rf"^(?!.*\b(?:{_ERROR}|relied)).*(?:segment|discontinued|(?:stock|share) (?:split|"
            rf"dividend)|adopt|"
            r"accounting (?:polic|principle|standard)|conform|reclassif|presentation|inflation|currenc|"
            r"constant exchange|"
            r"common control|retrospective|(?:ifrs|ias|frs|sfas|asu|asc) \d|transition|pooling|bonus issue|"
            r"rights issue|measurement period|provisional|merger accounting)|amended and restated|clawback|"
            r"recoup|recovery (?:analysis|policy)|erroneously awarded|malus|other companies|"
            r"\bany (?:accounting )?restatement|restated (?:certificate|articles|by-?laws)",
        ),
        Disclosure(
            "auditor_change",
            "Change of auditor",
            "a change of auditor",
            1.5,
            ("auditor", "accounting firm", "accountant"),
            rf"\b(?:dismissed|dismissal of|resigned|resignation of|declined to stand|(?:stepped|"
            rf"stood) down)\b"
            rf"{_NEAR}\b{_AS_AUDITOR}|\bwill (?:resign|step down|stand down) {_AS_AUDITOR}"
            rf"|\b(?:dismissed|replaced|terminated|changed|(?:resignation|dismissal) of) (?:its|our|the) "
            rf"(?:[\w'’]+ ){{0,4}}{_AUDITOR}"
            rf"|{_AUDITOR}(?:,[^;]{{0,60}},)? (?:ha(?:s|ve) )?"
            r"(?:resigned|(?:was|were|been) (?:dismissed|replaced)|(?:informed|notified|advised) "
            rf"(?:\w+ ){{1,8}}(?:resign\w*|declined to stand))"
            rf"|\b(?:engaged|appointed|selected|retained|engagement of|appointment of)\b{_NEAR}"
            rf"(?:\b(?:new|successor) (?:\w+ ){{0,3}}{_AUDITOR}|{_AUDITOR}{_NEAR}"
            r"(?:replac(?:e|ing)|in place of|succeeding|to succeed|in succession to|casual vacancy|"
            r"following the resignation)\b)"
            rf"|\b(?:(?:was|is) resigning|took over) {_AS_AUDITOR}"
            rf"|\bthere (?:was|has been) a change (?:of|in) {_AUDITOR}"
            rf"|\b(?:replaced?|succeed(?:ed)?) (?:[\w&,.'’]+ ){{1,6}}{_AS_AUDITOR}"
            rf"|\baudited by (?:(?:other|another|a predecessor|the predecessor) {_WORDS}{_AUDITOR})"
            r",? (?:whose report,? dated|who expressed)",
            r"internal auditor|\bfurnished to us|first appointed|(?:audit|engagement|lead) partner",
        ),
        Disclosure(
            "modified_opinion",
            "Modified opinion",
            "a modified audit opinion",
            4,
            ("opinion", "s qualified", "qualified their", "qualified its"),
            r"\bbasis for (?:our |the )?(?:qualified|adverse|disclaimer of) opinion"
            r"|\bin our opinion,? except for (?:the (?:possible )?effects?\b|(?=.*(?:true and fair|fairly)))"
            rf"|\bexcept for the (?:possible )?effects?\b{_NEAR}in our opinion"
            rf"|\bin our opinion\b.{{0,300}}?{_UNFAIR}"
            r"|\b(?:issued|expressed|express|gave|received|contained|contains|included) (?:an?|our) "
            r"(?:qualified|adverse|disclaimer of|modified) (?:audit )?opinion"
            r"|\b(?:do not|unable to) (?:express|form),? an opinion (?:on|as to) (?:the|these) "
            rf"(?:accompanying |consolidated |(?:group|company)['’s]* )*{_STATEMENTS}"
            r"|\b(?:disclaimed an|qualified (?:our|their|its)) "
            r"(?:audit )?(?:opinion|report)"
            r"|\b(?:(?:audit|auditor['’s]*) (?:opinion|report)|our opinion) (?:(?!who)\w+ ){0,14}?(?:is|was) "
            r"(?:qualified|adverse|modified)",
            # An adverse opinion on controls alone is a material weakness. Unaudited accounts get none.
            r"internal control|\btax opinion|\bcourt\b|\bcompil|\breview\b|not (?:been )?audited|"
            r"in its entirety|qualified (?:by|person)",
        ),
    )
}

_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|should|in the event|"
    r"risks? (?:that|of)|possibility|potential|no assurance|in the future|when(?:ever)? (?:an?|there)|"
    r"(?:is|are) required to|requires?|responsib\w+ (?:for|to)|such as|indicators?|from time to time|"
    r"any failure|authority|where (?:an?|there|the))\b"
)
# These reach only as far as the next statement of fact.
_MODAL = re.compile(r"\b(?:could|might|would|can|cannot|(?<!\d )(?<!in )may(?! \d))\b")
_STATED = re.compile(r"\band,? (?:this|these|as a result|therefore|accordingly)\b|\bwhich (?:raise|cast)s\b")
# A condition between commas, as in "The liquidation, should no merger occur, raises doubt".
_ASIDE = re.compile(r", should [^,]*,(?= raises?\b)")
_CONCEDED = re.compile(r"(?:while|although|though|without) [^,]*,")
_DENIED = re.compile(
    r"\b(?:no|not|never|none|neither|nor|nothing|without|absence|free (?:of|from))\b|n['’]t\b"
)
# These negatives are the bad news itself.
_ADMITTED = re.compile(
    r"not (?:yet )?(?:been )?(?:fully )?(?:alleviate|effective|maintain|design|remediated|prepared|"
    r"generated|established|have (?:sufficient|enough|adequate)|express,? an opinion on the|sufficient|"
    rf"properly|correctly|(?:considered )?(?:to be )?a {_GOING})|{_UNRELIABLE} (?:be )?rel|{_UNFIT}|"
    rf"{_UNFAIR}|"
    r"no longer|no (?:revenue|source)|\bno\. ?\d"
)
_CLAUSE = re.compile(
    r";|, (?:which|and)\b|\b(?:but|however|except that)\b|"
    r"\band (?:has|have|had|we|there|these|this|accordingly|therefore|so)\b|, (?=there (?:is|exists)\b)"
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
    begins = 0  # What is conceded first takes nothing from the main clause.
    if (conceded := _CONCEDED.match(lower)) and (main := match.re.search(lower, conceded.end())):
        match, begins = main, conceded.end()
    start = max(0, match.start() - _LEAD) if len(sentence) > _QUOTED else 0
    begins = max(begins, start)
    lead = _ADMITTED.sub("", _ASIDE.sub("", lower[begins : match.end()]))
    if re.search(disclosure.unless, lower[begins : start + _QUOTED]) or _SUPPOSED.search(lead):
        return None
    if _MODAL.search(_STATED.split(lead)[-1]) or _DENIED.search(_CLAUSE.split(lead)[-1]):
        return None
    return "…" * (start > 0) + sentence[start : start + _QUOTED] + "…" * (len(sentence) > start + _QUOTED)
