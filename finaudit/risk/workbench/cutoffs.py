"""Choosing a cut-off, and the bands that a manager saves."""

from decimal import ROUND_FLOOR, Context
from typing import Any

from django import forms

from finaudit.portfolios.ranking_questions import exposure_field
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.services import MOST_CAPACITY
from scoring.details.curves import Curves


class CutoffForm(forms.Form):
    """The slider's place on the curves, or what to suggest one from."""

    point = forms.IntegerField(min_value=0, required=False)
    miss = forms.FloatField(label="Cost of a missed failure", min_value=0, max_value=1e15, required=False)
    false_alarm = forms.FloatField(label="Cost of a false alarm", min_value=0, max_value=1e15, required=False)

    def clean(self) -> None:
        costs = [self.cleaned_data.get(name) for name in ("miss", "false_alarm")]
        if costs.count(None) == 1 and not self.errors:
            self.add_error("miss" if costs[0] is None else "false_alarm", "Give both costs.")

    def chosen(self, curves: Curves, share: float) -> int:
        """By default, the point that flags this share of the validation rows."""
        given = self.cleaned_data if self.is_valid() else {}
        if given.get("miss") is not None:
            return curves.for_costs(given["miss"], given["false_alarm"])
        if given.get("point") is not None:
            return min(given["point"], len(curves.cutoffs) - 1)
        return curves.for_capacity(share)


class CapacityForm(forms.Form):
    capacity = forms.IntegerField(
        label="Entities that you can examine",
        min_value=1,
        max_value=MOST_CAPACITY,
        help_text="The high band becomes the top so many of the list, whichever model is active.",
    )


class ExposureForm(forms.Form):
    def __init__(self, run: ModelRun, data: Any = None) -> None:
        super().__init__(data, initial={"exposure": run.exposure})
        self.fields["exposure"] = exposure_field(run.portfolio.schema.amount_columns, "None")
        self.fields["exposure"].help_text = "Changing it makes a new run, which takes over."


class BandsForm(forms.Form):
    """Scores are typed as they are shown, from 0 to 100. Expected losses are amounts."""

    high = forms.FloatField(label="High from", min_value=0)
    medium = forms.FloatField(label="Medium from", min_value=0)

    def __init__(self, ranking: Ranking, data: Any = None) -> None:
        self.factor = 1 if ranking.has_losses else 100
        super().__init__(data, initial={band: self.shown(least) for band, least in ranking.cutoffs.items()})
        unit = (
            f"expected loss, {ranking.run.unit}"
            if ranking.has_losses
            else ranking.run.scale.sign or ranking.run.scale.meaning
        )
        for field in self.fields.values():
            field.label = f"{field.label} ({unit})"

    def shown(self, cutoff: float) -> float:
        """Rounded down, so that the entity which sits on a cut-off stays in its band."""
        return float(Context(4, ROUND_FLOOR).create_decimal(f"{cutoff * self.factor:.12g}"))

    def cutoffs(self) -> dict[str, float]:
        return {band: least / self.factor for band, least in self.cleaned_data.items()}
