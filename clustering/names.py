"""Name a group by what sets it apart: "Highly leveraged, thin margins"."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from clustering.figure import SIZE, TOPICS, Figure
from scoring.statements.ratios import RATIOS

# A trait is worth naming from this many standard deviations away from the whole portfolio.
NOTABLE = 0.45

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


@dataclass(frozen=True)
class Trait:
    """One figure of a group's profile. `shift` is in standard deviations from the whole portfolio."""

    figure: Figure
    median: float | None
    overall: float
    shift: float

    @property
    def phrase(self) -> str:
        name, high = self.figure.name, self.shift > 0
        if name == SIZE:
            return "large" if high else "small"
        if name.startswith(f"{TOPICS}:"):
            return f"{'' if high else 'not '}about {' and '.join(name.rpartition(': ')[2].split(', ')[:2])}"
        if name not in RATIOS:
            return f"{'high' if high else 'low'} {self.figure.label}"
        if self.figure.is_ratio and self.median is not None:
            if name == "liabilities_to_assets" and self.median > 1:
                return "liabilities exceed assets"
            for limit, words in _LEVELS.get(name, ()):
                if self.median < limit:
                    return words
        return RATIOS[name].high if high else RATIOS[name].low


def name_group(traits: Sequence[Trait], categories: Sequence[str], taken: Collection[str]) -> str:
    """Up to three phrases, of different families if possible, and more where a name is already `taken`."""
    notable = sorted(
        (each for each in traits if abs(each.shift) >= NOTABLE), key=lambda each: -abs(each.shift)
    )
    by_family: dict[str, Trait] = {}
    for trait in notable:
        by_family.setdefault(trait.figure.family or trait.figure.name, trait)
    ranked = list(by_family.values())
    phrases = list(
        dict.fromkeys([*(t.phrase for t in ranked), *categories, *(t.phrase for t in notable)])
    ) or ["mainstream"]
    # A third phrase has to earn its place in a name that people will say aloud.
    length = 3 if len(ranked) > 2 and abs(ranked[2].shift) >= max(0.6, abs(ranked[0].shift) / 2) else 2
    options = [", ".join(phrases[:count]) for count in range(length, length + 3)]
    options += [f"{options[0]} ({count})" for count in range(2, len(taken) + 3)]
    return next(name for text in options if (name := text[0].upper() + text[1:]) not in taken)
