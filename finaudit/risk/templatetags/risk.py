from django import template

from finaudit.risk.models import ModelRun, Ranking, RunStanding, Score
from finaudit.risk.scales import Scale
from finaudit.risk.workbench.wording import reworded, suited
from finaudit.web.templatetags.ui import badge

register = template.Library()
register.filter(reworded)
register.filter(suited)


@register.filter
def on_scale(score: float | None, scale: Scale) -> str:
    return scale.text(score)


@register.filter
def points(difference: float | None, scale: Scale) -> str:
    return scale.points(difference)


@register.filter
def remark(score: Score, column: str) -> str:
    """For a concern beside the ranking: why it is high, or what the row lacks."""
    return getattr(score, f"{column}_reason", "")


@register.filter
def cutoff(ranking: Ranking, band: str) -> str:
    return ranking.cutoff_text(band)


@register.simple_tag
def standing(run: ModelRun) -> str:
    tones = {RunStanding.ACTIVE: "good", RunStanding.WAITING: "warning"}
    return badge(RunStanding(run.standing).label, tones.get(run.standing, "neutral"))
