from finaudit.risk.models.runs import ModelRun, ModelRunQuerySet, Occasion, Ranking, RunStanding
from finaudit.risk.models.scores import (
    ALL,
    ANY_BAND,
    BAND_CHOICES,
    LISTED,
    Ruler,
    Score,
    ScoreQuerySet,
    Tally,
    band_of,
    band_under,
    in_list,
)
from finaudit.risk.models.studies import Backtest, Comparison, Exploration

__all__ = [
    "ALL",
    "ANY_BAND",
    "BAND_CHOICES",
    "LISTED",
    "Backtest",
    "Comparison",
    "Exploration",
    "ModelRun",
    "ModelRunQuerySet",
    "Occasion",
    "Ranking",
    "Ruler",
    "RunStanding",
    "Score",
    "ScoreQuerySet",
    "Tally",
    "band_of",
    "band_under",
    "in_list",
]
