"""The first run follows the import. The demo adds a second, a small leaderboard and the Data tab."""

from finaudit.demo.runner import Demo
from finaudit.risk import services
from scoring.settings import Settings


def seed(demo: Demo) -> None:
    user, portfolio = demo.auditor, demo.portfolio
    services.train(user=user, portfolio=portfolio, settings=Settings(model="logistic", best_k=12))
    services.compare(user=user, portfolio=portfolio, models=["auto", "logistic", "lda", "tree"])
    services.ensure_job(services.EXPLORE, portfolio, version=portfolio.version)
