"""What an auditor sees of an entity's risk, as plain JSON that a case can keep."""

from dataclasses import asdict
from typing import Any

from finaudit.moments import one_moment
from finaudit.portfolios.models import Entity
from finaudit.risk.explaining import explain
from finaudit.risk.models import Ranking


def freeze(entity: Entity) -> dict[str, Any] | None:
    """None while the entity has no score. `waterfall` is None while the run's model cannot be read.

    An entity that is not assessed has None for its score and rank, and a blank band.
    """
    with one_moment():
        ranking = Ranking.objects.current_of(entity.portfolio)
        score = ranking.scores.filter(entity=entity, is_latest=True).first() if ranking else None
        rank = score and score.rank
    if not (ranking and score):
        return None
    run, account = ranking.run, explain(ranking, score)
    assessed = score.score is not None
    steps = account and assessed and {"base": account.base, "steps": [asdict(s) for s in account.steps]}
    sampled = "" if run.summary["exact_reasons"] else "; sampled reasons"
    return {
        "score": score.score,
        "score_text": run.scale.text(score.score),
        "score_kind": run.scale.meaning,
        "expected_loss": score.expected_loss,
        "loss_unit": run.unit,
        "band": score.band if assessed else "",
        "rank": rank,
        "period": score.period_label,
        "period_end": score.period_end and score.period_end.isoformat(),
        "reasons": account.reasons if account else score.reasons,
        "waterfall": steps or None,
        "concerns": [asdict(each) for each in account.concerns] if account else [],
        "figures": _figures(entity, ranking.version, score.period_end),
        "run": {
            "id": run.pk,
            "label": f"{run} ({run.summary['model']}{sampled})",
            "finished_at": run.finished_at and run.finished_at.isoformat(),
            "snapshot_sha256": ranking.snapshot.sha256,
            "version": ranking.version,
            "data_sha256": ranking.sha256,
        },
    }


def _figures(entity: Entity, version: int, period_end: Any) -> list[dict[str, Any]]:
    from finaudit.portfolios.data.rows import cells_of
    from finaudit.portfolios.imports.merging import stored_rows

    schema = entity.portfolio.schema_at(version)
    rows = stored_rows(entity.portfolio, [entity.pk], schema, version)
    row = rows.ends.tolist().index(period_end)
    shown = ((cell.name, cell.show(cell.of(rows)[row])) for cell in cells_of(schema) if cell.column)
    return [{"label": name, "text": text} for name, text in shown if text]
