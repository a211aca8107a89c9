from django.urls import path

from finaudit.risk.views import entity, ranking, signs
from finaudit.risk.workbench.views import bands, data, report, runs

app_name = "risk"

PORTFOLIO = "portfolios/<int:portfolio_id>"
RUN = f"{PORTFOLIO}/model/runs/<int:number>"

urlpatterns = [
    path(f"{PORTFOLIO}/ranking/", ranking.ranking, name="ranking"),
    path(f"{PORTFOLIO}/ranking/export/", ranking.export, name="export"),
    path(f"{PORTFOLIO}/ranking/retrain/", ranking.retrain, name="retrain"),
    path(f"{PORTFOLIO}/model/", report.active, name="model"),
    path(f"{PORTFOLIO}/model/runs/", runs.runs, name="runs"),
    path(f"{PORTFOLIO}/model/signs/", signs.own_signs, name="signs"),
    path(f"{PORTFOLIO}/model/train/", runs.train, name="train"),
    path(f"{PORTFOLIO}/model/compare/", runs.compare, name="compare"),
    path(f"{RUN}/", report.summary, name="run"),
    path(f"{RUN}/performance/", report.performance, name="performance"),
    path(f"{RUN}/drivers/", report.drivers, name="drivers"),
    path(f"{RUN}/boundary/", report.boundary, name="boundary"),
    path(f"{RUN}/bands/", bands.bands, name="bands"),
    path(f"{RUN}/vary/", runs.vary, name="vary"),
    path(f"{RUN}/activate/", runs.activate, name="activate"),
    path(f"{RUN}/card/", runs.model_card, name="card"),
    path(f"{PORTFOLIO}/data/", data.columns, name="data"),
    path(f"{PORTFOLIO}/data/columns/<int:place>/", data.column, name="column"),
    path(f"{PORTFOLIO}/data/relations/", data.relations, name="relations"),
    path(f"{PORTFOLIO}/data/findings/", data.findings, name="findings"),
    path(f"{PORTFOLIO}/data/describe/", data.describe_again, name="describe"),
    path("entities/<int:entity_id>/", entity.overview, name="entity"),
]
