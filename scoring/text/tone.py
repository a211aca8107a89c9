"""Lists of negative, positive and uncertain words.

Ours are short and model-labelled: a language model chose them for financial English, and no person has
checked them. Words such as "liability", "tax" and "cost" are plain description there, and are left out.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tone:
    """Words in lower case."""

    negative: tuple[str, ...]
    positive: tuple[str, ...]
    uncertain: tuple[str, ...]


def _forms(stems: str) -> tuple[str, ...]:
    """
    >>> _forms("weak/,er fraud")
    ('weak', 'weaker', 'fraud')
    """
    pairs = (entry.partition("/") for entry in stems.split())
    return tuple(stem + ending for stem, _, endings in pairs for ending in endings.split(","))


OWN_TONE = Tone(
    negative=_forms(
        "abandon/,ed,ment advers/e,ely,ity alleg/ed,ation,ations arrears bankrupt/,cy,cies breach/,es,ed "
        "cancel/led,ed,lation,lations challeng/es,ing closure/,s complaint/,s crisis damage/,s,d "
        "declin/e,es,ed,ing default/,s,ed deficien/t,cy,cies deficit/,s delay/,s,ed delinquen/t,cy,cies "
        "deteriorat/e,ed,ing,ion difficult/,y,ies disappoint/ed,ing disput/e,es,ed disrupt/,ed,ion,ions "
        "distress/,ed doubt/,ful downgrade/,s,d downturn/,s error/,s fail/,s,ed,ure,ures foreclosure/,s "
        "fraud/,ulent harm/,ed,ful headwind/,s impair/,ed,ment,ments inability inadequate ineffective "
        "insolven/t,cy insufficient investigation/,s irregularities lawsuit/,s layoff/,s litigation "
        "los/e,ing,s,ses,t misconduct misstate/d,ment,ments negative/,ly overdue penalt/y,ies poor/,ly "
        "problem/,s recall/,s recession redundancies restate/d,ment restructuring setback/,s severe/,ly "
        "shortage/,s shortfall/,s shutdown/,s slow/down,ed,er,ing suffer/,ed suspen/ded,sion threat/,s,ened "
        "unable unfavo/rable,rably,urable,urably unpaid unprofitable unsuccessful violat/ed,ion,ions "
        "weak/,er,ened,ening,ness,nesses wors/e,ened,ening,t writedown/,s"
    ),
    positive=_forms(
        "accomplish/ed,ment,ments achiev/e,ed,ing,ement,ements advantage/,s,ous attractive benefit/ed,ted "
        "best better boost/,ed breakthrough/,s confiden/t,ce delighted efficien/t,tly,cy,cies "
        "encourag/ed,ing enhanc/e,ed,ing,ement,ements excellen/t,ce exceptionally excit/ed,ing "
        "favo/rable,rably,urable,urably good healthy impressive improv/e,es,ed,ing,ement,ements "
        "innovat/ive,ion,ions momentum opportunit/y,ies optimistic outperform/,ed,ing pleased positive/,ly "
        "profitab/le,ly progress proud rebound/,ed resilien/t,ce robust solid stable strength/,s,en,ened "
        "strong/,er,est,ly succe/ed,eded,ss,sses,ssful,ssfully superior surpassed tailwind/,s thriving upturn"
    ),
    uncertain=_forms(
        "almost ambigu/ous,ity anticipat/e,es,ed apparently appear/,s approximat/e,ely assum/e,es,ed,ing "
        "assumption/,s believe/,s,d cautious/,ly conceivabl/e,y contingen/t,cy,cies could depend/,s,ent,ing "
        "fluctuat/e,es,ed,ing,ion,ions imprecise indefinite/,ly likelihood may maybe might pending perhaps "
        "possib/le,ly,ility predict/,ed,ion,ions preliminary presumably probab/le,ly,ility risk/,s,y roughly "
        "seem/,s sometimes somewhat speculative tentative/,ly uncertain/,ty,ties unclear undetermined "
        "unexpected/,ly unforeseen unknown unpredictab/le,ility unproven unsure var/y,ies,ying,iability "
        "volatil/e,ity"
    ),
)
