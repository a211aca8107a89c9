"""A run's model and report as files, and back."""

import hashlib
import json
from dataclasses import asdict, replace
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import xgboost
from django.core.files.storage import default_storage
from django.db.models import Max

from finaudit.portfolios.models import Snapshot
from finaudit.risk.models import ModelRun, Occasion, Ranking
from finaudit.storage import keep
from scoring.model import Model
from scoring.ranking import Run
from scoring.results.bands import Cutoffs
from scoring.results.report import Report
from scoring.settings import Method, Settings
from scoring.storage.archive import UnreadableModel

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn")
_SUMMARY = (
    "method meaning model why warnings left_out known cases event exact_reasons facts meanings loss_basis"
)
_HEADLINES = ("auc", "average_precision", "top", "like_chance", "loss", "gains")


def store_run(
    snapshot: Snapshot, author: Any, settings: Settings, result: Run, occasion: Occasion, note: str = ""
) -> ModelRun:
    """The run stays unseen until `services.finish_run`."""
    portfolio, model, report = snapshot.portfolio, result.model.to_bytes(), asdict(result.report)
    summary = {name: report[name] for name in _SUMMARY.split()}
    summary["concern"] = str(getattr(result.model.ranker, "concern", ""))
    summary["has_losses"] = result.scores.expected_loss is not None
    schema = portfolio.schema_at(snapshot.version)
    summary["of"] = _of_what(result.report, schema.outcome_name)
    summary["unit"] = result.report.unit or (schema.loss_name and f"in the unit of “{schema.loss_name}”")
    if validation := report["validation"]:
        summary |= {name: validation[name] for name in _HEADLINES}
        # Without its row-by-row lists, a report is as quick to read for a million rows as for a thousand.
        validation["tested"] = len(validation.pop("rows"))
        del validation["scores"], validation["outcomes"]
    folder = f"runs/{portfolio.pk}"
    # Papers and the trail go on citing runs that were erased or purged, so their numbers stay taken.
    finished = portfolio.events.filter(action="run.finished").count()
    return portfolio.runs.create(
        number=max(portfolio.runs.aggregate(last=Max("number"))["last"] or 0, finished) + 1,
        snapshot=snapshot,
        author=author,
        occasion=occasion,
        note=note,
        settings=asdict(settings),
        libraries={name: version(name) for name in _LIBRARIES} | {"xgboost": xgboost.__version__},
        summary=summary,
        report_file=keep(folder, "report.json", json.dumps(report).encode()),
        model_file=keep(folder, "model.zip", model),
        model_sha256=hashlib.sha256(model).hexdigest(),
    )


def _of_what(report: Report, outcome_name: str) -> str:
    if report.method != Method.SUPERVISED:
        return f"({report.model.partition(':')[0].lower()})"
    if report.event:
        return f"that {report.event}".replace("the outcome", f"“{outcome_name}”", 1)
    return f"of “{outcome_name}”" if outcome_name else "of a loss"


def load_model(run: ModelRun) -> Model:
    """Raises `UnreadableModel` if the file is missing, altered, or not for this release's libraries."""
    # Asked each time, because a purge of messages deletes models that this process may have cached.
    if not default_storage.exists(str(run.model_file.name)):
        raise UnreadableModel("The stored model is missing.")
    return _cached_model(str(run.model_file.name), run.model_sha256)


def model_behind(ranking: Ranking) -> Model:
    """The model exactly as it gave this ranking."""
    return replace(load_model(ranking.run), muted=ranking.muted, cutoffs=Cutoffs(**ranking.cutoffs))


@lru_cache(maxsize=8)
def _cached_model(name: str, sha256: str) -> Model:
    with default_storage.open(name) as file:
        content = file.read()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise UnreadableModel("The stored model no longer matches its SHA-256.")
    return Model.from_bytes(content)
