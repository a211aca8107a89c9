from finaudit.risk.models.runs import ModelRun, ModelRunQuerySet, Occasion, Ranking, RunStanding
from finaudit.risk.models.scores import ANY_BAND, BAND_CHOICES, Score, ScoreQuerySet, Tally
from finaudit.risk.models.studies import Backtest, Comparison, Exploration

__all__ = [
    "ANY_BAND",
    "BAND_CHOICES",
    "Backtest",
    "Comparison",
    "Exploration",
    "ModelRun",
    "ModelRunQuerySet",
    "Occasion",
    "Ranking",
    "RunStanding",
    "Score",
    "ScoreQuerySet",
    "Tally",
]
