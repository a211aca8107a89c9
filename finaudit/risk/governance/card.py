"""The model card: one run on paper, for the audit file or an inspector."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format

from finaudit import pdf
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Role
from finaudit.risk.models import Backtest, ModelRun, RunStanding
from finaudit.risk.workbench import wording
from finaudit.risk.workbench.sign_uses import sign_uses
from finaudit.trail.services import head, record
from finaudit.web.formats import number, percent

TEMPLATE = Path(__file__).with_name("card.typ")
_MOST_LINES = 12


def export_card(*, user: Any, run: ModelRun) -> bytes:
    require_role(user, run.portfolio, Role.VIEWER)
    content = pdf.render(TEMPLATE, _data(ModelRun.objects.with_standing().get(pk=run.pk)))
    summary = f"Exported the card of {str(run).lower()}"
    record(user=user, action="run.exported", summary=summary, portfolio=run.portfolio, subject=run)
    return content


def _data(run: ModelRun) -> dict[str, Any]:
    report, ranking, periods = run.report, run.last_ranking(), run.period_labels()
    validation, backtest = report["validation"], Backtest.objects.filter(run=run).first()
    tables = {}
    if validation:
        tables = {
            "What the top of the ranking finds": wording.captures(validation),
            "Beside the published scores": wording.published(report),
            "Statistics": wording.measures(validation),
            "Errors in the amount": wording.errors(validation),
            "Classes": wording.classes(validation),
            "By period": wording.slices("Period", report["details"]["by_period"], periods),
            "By industry": wording.slices("Industry", report["details"]["by_industry"], {}),
        }
    drift = wording.drift(ranking.drift if ranking else report["drift"], periods)
    trained = date_format(timezone.localtime(run.finished_at), "j M Y, H:i")
    return {
        "title": f"{run}: {report['model']}",
        "subtitle": f"{run.portfolio} · trained {trained}",
        "reference": f"{run.portfolio} · {run}",
        "stamp": None if run.standing == RunStanding.ACTIVE else RunStanding(run.standing).label,
        "head": str(head()),
        "headline": wording.headline(validation)
        if validation
        else "Without outcomes, it cannot be validated.",
        "purpose": [
            f"{run.score_label}. {run.scale.sentence}",
            wording.reworded(report["why"]),
            run.note,
            *report["notes"],
        ],
        "warnings": report["warnings"],
        "split": validation and wording.reworded(validation["description"]),
        "tables": [{"title": title, **asdict(table)} for title, table in tables.items() if table],
        "signs": [asdict(use) for use in sign_uses(report)],
        "backtest": backtest and asdict(wording.bands_tested(backtest)),
        "bands": ranking
        and [(band.capitalize(), f"From {ranking.cutoff_text(band)}") for band in ("high", "medium")],
        "saved_bands": bool(ranking and (ranking.has_saved_bands or ranking.capacity)),
        "exact": report["exact_reasons"],
        "importance": [
            (group["label"], percent(group["share"], 0), group["share"])
            for group in report["importance"][:_MOST_LINES]
        ],
        "left_out": [*(found["sentence"] for found in report["left_out"]), *wording.unread_columns(run)],
        "drift": [(f.column, f.change, f.periods, number(f.stability, 2)) for f in drift[:_MOST_LINES]],
        "drift_is_older": bool(ranking and ranking.rescored),
        "more_drift": len(drift[_MOST_LINES:]),
        "provenance": wording.provenance(run),
        "hashes": [("Snapshot", run.snapshot.sha256), ("Stored model", run.model_sha256)],
    }
