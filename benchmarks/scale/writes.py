"""The changes that users ask for. Pages and the API call the same services, so the API stands for both."""

from collections.abc import Mapping
from typing import Any

from benchmarks.scale.building import generate_mail, team
from benchmarks.scale.clients import audit, entity_without_a_case
from finaudit.cases.models import Case, Engagement, State
from finaudit.portfolios.data.rows import cells_of
from finaudit.portfolios.imports.merging import stored_rows
from finaudit.risk.models import ModelRun, Score

Write = tuple[str, str, dict[str, Any], dict[str, int]]
"""A method, the name of a route, the body, and the route's arguments where they are not the usual ones."""

# They set off jobs, which are timed in this order once the pages have been.
LASTING = [
    "POST entity-corrections",
    "POST portfolio-observations",
    "POST run-bands",
    "POST engagement-materiality",
    "POST party-list-samples",
    "POST engagement-roll-forward",
]
LASTING_LONG = [
    "POST run-boundary",
    "POST engagement-cases",
    "POST engagement-report",
    "POST engagement-archive",
    "POST engagement-samples",
    "POST ledger-samples",
    "POST portfolio-segmentations",
    "POST portfolio-comparisons",
    "DELETE portfolio-messages",
    "POST entity-erasure",
]


def writes(known: Mapping[str, int]) -> list[Write]:
    """`known` holds the usual arguments."""
    return [*_on_figures(known), *_on_cases(known), *_on_ledgers(known), *_on_mail(), *_on_clients()]


def _on_figures(known: Mapping[str, int]) -> list[Write]:
    portfolio = team().portfolio
    score, schema = Score.objects.listed_in(portfolio).get(entity=known["entity_id"]), portfolio.schema
    cell = next(cell for cell in cells_of(schema) if cell.name == "Cash")
    cash = float(cell.of(stored_rows(portfolio, [score.entity_id], schema).in_order())[-1])
    row = {schema.key_name: score.entity.key, schema.period_name: score.period_label, cell.name: cash + 900}
    correction = {"period_end": score.period_end, "column": cell.name, "value": cash + 500, "seen": cash}
    x, y = (axis["code"] for axis in ModelRun.objects.get(pk=known["run_id"]).report["details"]["axes"][:2])
    bodies: dict[str, dict[str, Any]] = {
        "entity-notes": {"text": "Spoke to the bank."},
        "entity-corrections": correction | {"reason": "Agreed to the bank's letter"},
        "entity-exclusion": {"excluded": True, "reason": "Sold"},
        "portfolio-score": {"rows": [row]},
        "portfolio-observations": {"rows": [row]},
        "portfolio-model-runs": {},
        "portfolio-comparisons": {},
        "portfolio-segmentations": {"k": 6},
        "run-bands": {"high": 0.2, "medium": 0.05},
        "run-boundary": {"x": x, "y": y},
        "import-undo": {},
        "portfolio-archive": {},
    }
    return [
        *(("POST", name, body, {}) for name, body in bodies.items()),
        ("PATCH", "portfolio", {"concern": "distress"}, {}),
        ("PATCH", "portfolio-columns", {"currency": "CHF"}, {}),
    ]


def _on_cases(known: Mapping[str, int]) -> list[Write]:
    listed = Score.objects.listed_in(team().portfolio).values_list("entity", flat=True)
    entities, last = list(listed[:200]), listed.last()
    empty = {"engagement_id": Engagement.objects.filter(cases=None).earliest("pk").pk}
    sealed = {"engagement_id": Engagement.objects.filter(sealed_at__isnull=False).earliest("pk").pk}
    case = Case.objects.filter(state=State.IN_PROGRESS).earliest("pk")
    working, conclusion = {"case_id": case.pk}, {"conclusion": "cleared", "version": case.conclusion_version}
    erasure = {"reason": "Sent by mistake", "confirmation": str(entity_without_a_case())}
    submission = {"submission": Case.objects.get(pk=known["case_id"]).submission}
    return [
        ("POST", "portfolio-cases", {"entity": last, "engagement": known["engagement_id"]}, {}),
        ("POST", "engagement-cases", {"entities": entities}, empty),
        ("POST", "portfolio-dismissals", {"entities": [last], "reason": "Known"}, {}),
        ("POST", "case-notes", {"text": "Asked for the forecast."}, working),
        ("POST", "case-procedures", {"text": "Read the minutes."}, working),
        ("POST", "case-analytical-review", {}, working),
        ("PATCH", "case-conclusion", conclusion, working),
        ("POST", "case-return", submission | {"notes": ["Extend the forecast."]}, {}),
        ("POST", "case-approve", submission, {}),
        ("POST", "engagement-report", {}, {}),
        ("POST", "engagement-archive", {}, sealed),
        ("POST", "entity-erasure", erasure, {}),
    ]


def _on_ledgers(known: Mapping[str, int]) -> list[Write]:
    mark = {"entries": [{"entry_row": known["row"], "version": 0}], "verdict": "explained", "note": "Seen."}
    plan = {"method": "monetary_unit", "seed": 1, "tolerable": 0.05}
    return [
        ("POST", "ledger-marks", mark, {}),
        ("POST", "ledger-samples", {"name": "Debits", "plan": plan}, {}),
        ("POST", "engagement-samples", {"name": "Cash", "plan": plan, "figure": "Cash"}, {}),
    ]


def _on_mail() -> list[Write]:
    rows = generate_mail(people=10, messages=10).astype(str).to_dict("records")
    return [("POST", "portfolio-messages", {"rows": rows}, {}), ("DELETE", "portfolio-messages", {}, {})]


def _on_clients() -> list[Write]:
    materiality = {"benchmark": "revenue", "percentage": "1.5", "rationale": "The profit varies."}
    debit, credit = audit().accounts.order_by("place")[:2]
    lines = [{"account": debit.number, "amount": "500"}, {"account": credit.number, "amount": "-500"}]
    mark = {"parties": [{"rank": 1}], "verdict": "explained", "note": "Seen."}
    plan = {"method": "monetary_unit", "seed": 1, "tolerable": 0.05}
    return [
        ("POST", "engagement-materiality", materiality, {}),
        ("PATCH", "client-account", {"explanation": "New prices.", "version": 0}, {}),
        ("POST", "case-misstatements", {"description": "Posted twice", "lines": lines}, {}),
        ("POST", "engagement-roll-forward", {}, {}),
        ("POST", "party-list-marks", mark, {}),
        ("POST", "party-list-samples", {"name": "Confirmations", "plan": plan}, {}),
    ]
