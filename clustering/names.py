"""Name a group by what sets it apart: "Highly leveraged, thin margins"."""

from collections.abc import Collection, Mapping, Sequence

from clustering.figure import SIZE, TOPICS
from clustering.traits import Mix, Trait
from scoring.statements.ratios import RATIOS

# A trait is worth naming from this many standard deviations away from the whole portfolio.
NOTABLE = 0.4

# Where the level means more to an accountant than the direction does: a "thin" margin of −80% is a loss.
# The first upper limit that the group's median is under gives the words.
_LOSSES = ((-0.25, "heavy losses"), (0.0, "loss-making"))
_LEVELS: Mapping[str, Sequence[tuple[float, str]]] = {
    "operating_margin": _LOSSES,
    "net_margin": _LOSSES,
    "return_on_assets": (*_LOSSES, (0.02, "barely profitable"), (0.1, "profitable")),
    "return_on_equity": _LOSSES,
    "ebit_to_assets": _LOSSES,
    "gross_margin": ((0.0, "selling below cost"),),
    "retained_earnings_to_assets": ((0.0, "accumulated deficits"),),
    "asset_turnover": ((0.1, "little revenue"),),
}


def _of_figure(trait: Trait) -> str:
    figure, median, high = trait.figure, trait.median, trait.shift > 0
    name = figure.name
    if name == SIZE:
        return "large" if high else "small"
    if name.startswith(f"{TOPICS}:"):
        return f"{'' if high else 'not '}about {' and '.join(name.rpartition(': ')[2].split(', ')[:2])}"
    if name not in RATIOS:
        return f"{'high' if high else 'low'} {figure.label}"
    if figure.is_ratio and median is not None:
        if name == "liabilities_to_assets" and median > 1:
            return "liabilities exceed assets"
        for limit, words in _LEVELS.get(name, ()):
            if median < limit:
                return words
    return RATIOS[name].high if high else RATIOS[name].low


def _of_category(mix: Mix) -> str:
    """Such as "grade: mostly E, F or G", or "grade: not A" where that is far shorter."""
    others = [level.name for level in mix.levels if level.name not in mix.marked]
    share = sum(level.share for level in mix.levels if level.name in mix.marked)
    inverted = len(mix.marked) > max(4, len(others))
    *first, last = others if inverted else mix.marked
    listed = f"{', '.join(first)} or {last}" if first else last
    return f"{mix.column}: {'mostly ' * (share < 0.98)}{'not ' * inverted}{listed}"


def _joined(phrases: Sequence[str]) -> str:
    return ("; " if any("," in phrase for phrase in phrases) else ", ").join(phrases)


def name_group(traits: Sequence[Trait], mixes: Sequence[Mix], taken: Collection[str]) -> str:
    """Up to three phrases, of different families if possible, and more where a name is already `taken`."""
    notable = [
        (abs(each.shift), each.figure.family or each.figure.name, _of_figure(each))
        for each in traits
        if abs(each.shift) >= NOTABLE
    ]
    notable += [(each.shift, each.column, _of_category(each)) for each in mixes if each.marked]
    notable.sort(key=lambda each: -each[0])
    by_family: dict[str, tuple[float, str]] = {}
    for strength, family, phrase in notable:
        by_family.setdefault(family, (strength, phrase))
    strengths = [strength for strength, _ in by_family.values()]
    leading = [phrase for _, phrase in by_family.values()]
    phrases = list(dict.fromkeys([*leading, *(phrase for *_, phrase in notable)])) or ["mainstream"]
    # A third phrase has to earn its place in a name that people will say aloud.
    length = 3 if len(strengths) > 2 and strengths[2] >= max(0.6, strengths[0] / 2) else 2
    options = [_joined(phrases[:count]) for count in range(length, length + 3)]
    options += [f"{options[0]} ({count})" for count in range(2, len(taken) + 3)]
    return next(name for text in options if (name := text[0].upper() + text[1:]) not in taken)
