"""A run's report in rows of text, for its pages and its model card alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from finaudit.portfolios.imports.remembered_mapping import left_out_columns
from finaudit.risk.models import Backtest, ModelRun
from finaudit.web.formats import BLANK, number, percent
from scoring.settings import DEFAULTS, OPTIONS

Json = Mapping[str, Any]

_MEASURES = (
    ("auc", "AUC", "The chance that a known failure ranks above another row. Higher is better."),
    (
        "average_precision",
        "Average precision",
        "How rich in known failures the top of the ranking is. Higher is better.",
    ),
    ("brier", "Brier score", "The squared error of the probabilities. Lower is better."),
    ("log_loss", "Log loss", "Like the Brier score, but harder on confident mistakes. Lower is better."),
)
_WIDE = 0.3
_CHANGES = {
    "unit": "Another unit",
    "blank": "All blank",
    "codes": "New codes",
    "growth": "Ordinary growth or decline",
    "shift": "Shifted",
}


@dataclass(frozen=True)
class FigureTable:
    """The first column names each row, and the others are figures."""

    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


@dataclass(frozen=True)
class DriftFinding:
    """One column's drift of one kind, over all the periods that show it."""

    column: str
    change: str
    periods: str
    stability: float
    muted: bool
    sentence: str


def reworded(sentence: str) -> str:
    """A run's report is never rewritten, and those of releases before 0.3 call known failures cases."""
    return re.sub(r"(?<=\d) (?:known )?case(?=s?(?:\.| was ))", " known failure", sentence)


def suited(sentence: str, entity_kind: str) -> str:
    """A person whose outcome is yes is no failure."""
    if entity_kind != "person":
        return sentence
    return re.sub(r"known failure(s?)", r"person\1 of interest", sentence)


def headline(validation: Json) -> str:
    if validation["like_chance"]:
        return "This model cannot be told from chance."
    top = validation["top"][1]
    value, low, high = (top["recall"][name] for name in ("value", "low", "high"))
    doubt = f" With so few to test on, it may be from {low:.0%} to {high:.0%}." * (high - low > _WIDE)
    loss = validation.get("loss")
    lost = f" They hold {loss['shares_in_top'][1]:.0%} of the losses." if loss else ""
    return f"Reviewing the top {top['share']:.0%} finds about {value:.0%} of known failures.{doubt}{lost}"


def captures(validation: Json) -> FigureTable:
    rows = [
        (
            f"The top {percent(top['share'], 0)}",
            number(top["reviewed"]),
            f"{number(top['found'])} of {number(validation['cases'])}",
            percent(top["recall"]["value"], 0),
            f"{percent(top['recall']['low'], 0)} to {percent(top['recall']['high'], 0)}",
            number(top["recall"]["baseline"] * validation["cases"], 1),
        )
        for top in validation["top"]
    ]
    return FigureTable(("Review", "Rows", "Found", "Share", "Likely range", "Found by chance"), rows)


def published(report: Json) -> FigureTable | None:
    rows = [
        (
            score["label"],
            number(score["cases"]),
            *(
                f"{theirs:,} (model {ours:,})"
                for theirs, ours in zip(score["found"], score["model_found"], strict=True)
            ),
            f"{score['auc']:.2f} (model {score['model_auc']:.2f})",
        )
        for score in (report["details"] or {}).get("published", ())
    ]
    return (
        FigureTable(("Published score", "Known failures", "Top 1%", "Top 5%", "Top 10%", "AUC"), rows)
        if rows
        else None
    )


def measures(validation: Json) -> FigureTable:
    def row(label: str, found: Json) -> tuple[str, ...]:
        value, low, high, baseline = (number(found[n], 3) for n in ("value", "low", "high", "baseline"))
        return label, value, f"{low} to {high}", baseline

    rows = [row(label, validation[name]) for name, label, _ in _MEASURES]
    return FigureTable(("Measure", "This model", "95% interval", "Doing nothing"), rows)


def glossary() -> list[tuple[str, str]]:
    return [(label, meaning) for _, label, meaning in _MEASURES]


def errors(validation: Json) -> FigureTable | None:
    """Of the expected loss or the numeric outcome."""
    if not (found := validation["loss"] or validation["number"]):
        return None
    guesses = {"": "This model", "_of_mean": "Always the mean", "_of_zero": "Always zero"}
    rows = [
        (label, number(found[f"rmse{guess}"]), number(found[f"mae{guess}"]))
        for guess, label in guesses.items()
        if f"rmse{guess}" in found
    ]
    return FigureTable(("Prediction", "RMSE", "MAE"), rows)


def classes(validation: Json) -> FigureTable | None:
    if not (found := validation["classes"]):
        return None
    rows = [
        (
            each["name"] + " (risky)" * each["risky"],
            *map(number, counts),
            *(percent(each[name], 0) for name in ("recall", "precision")),
            number(each["auc"], 3),
        )
        for each, counts in zip(found["classes"], found["confusion"], strict=True)
    ]
    names = (f"As {each['name']}" for each in found["classes"])
    return FigureTable(("Actual class", *names, "Recall", "Precision", "AUC"), rows)


def slices(heading: str, found: Iterable[Json], names: Mapping[str, str]) -> FigureTable | None:
    rows = [
        (
            names.get(each["name"], each["name"]) or BLANK,
            *(number(each[name]) for name in ("rows", "cases")),
            number(each["mean_score"] * each["rows"], 1),
            number(each["found"]),
            *(number(each[name], 3) for name in ("auc", "average_precision", "brier")),
        )
        for each in found
    ]
    header = (
        heading,
        "Rows",
        "Known failures",
        "Foreseen",
        "In its top 10%",
        "AUC",
        "Average precision",
        "Brier score",
    )
    return FigureTable(header, rows) if rows else None


def drift(found: Iterable[Json], periods: Mapping[str, str]) -> list[DriftFinding]:
    """Columns that changed meaning first, then the largest shifts, and ordinary growth last."""
    grouped: dict[tuple[str, str], list[Json]] = {}
    for each in found:
        grouped.setdefault((each["column"], each["change"]), []).append(each)
    findings = []
    for (column, change), each_period in grouped.items():
        labels = [periods.get(each["period"], each["period"]) for each in each_period]
        when = ", ".join(labels) if len(labels) < 4 else f"{len(labels)} from {labels[0]} to {labels[-1]}"
        stability, last = max(each["stability"] for each in each_period), each_period[-1]
        findings.append(
            DriftFinding(column, _CHANGES[change], when, stability, last["muted"], last["sentence"])
        )
    return sorted(
        findings,
        key=lambda finding: (not finding.muted, finding.change == _CHANGES["growth"], -finding.stability),
    )


def chosen_settings(settings: Json) -> list[tuple[str, str]]:
    """Those that differ from the defaults, less the model and the seed."""
    rows = []
    for name, option in OPTIONS.items():
        value = settings.get(name, DEFAULTS[name])
        if name not in ("model", "seed") and value not in (DEFAULTS[name], []):
            plain = ", ".join(value) if option.type is tuple else "Yes" if value is True else str(value)
            rows.append((option.label, option.choices.get(plain, plain)))
    rows += [(f"Parameter “{name}”", f"{value:g}") for name, value in settings["parameters"].items()]
    rows += [("Exposure", name) for name in [settings.get("exposure")] if name]
    rows += [("Included on request", ", ".join(settings["include"]))] * bool(settings["include"])
    rows += [
        ("Own sign", f"{s['column']} {s['when']} {s['limit']}".strip()) for s in settings.get("riskier", ())
    ]
    return rows + [("Outcomes", "Not used")] * (not settings["use_outcomes"])


def provenance(run: ModelRun) -> list[tuple[str, str]]:
    return [
        ("Model", run.summary["model"]),
        ("Occasion", run.get_occasion_display()),
        ("Started by", str(run.author or "FinAudit")),
        ("Data", f"Version {run.snapshot.version}, {run.snapshot.rows:,} observations"),
        *(chosen_settings(run.settings) or [("Settings", "The defaults")]),
        ("Seed", str(run.settings["seed"])),
        ("Libraries", ", ".join(f"{name} {version}" for name, version in run.libraries.items())),
    ]


def unread_columns(run: ModelRun) -> list[str]:
    """Sentences on the columns that never reached the run. Its report names those that it left out itself."""
    portfolio, version = run.portfolio, run.snapshot.version
    by_reason: dict[str, list[str]] = {}
    for _, column in left_out_columns(portfolio, version):
        by_reason.setdefault(column.reason, []).append(column.name)
    sentences = [f"Not imported: {', '.join(names)}. {reason}".strip() for reason, names in by_reason.items()]
    if unused := [column.name for column in portfolio.schema_at(version).columns if not column.included]:
        sentences.insert(0, f"Left out in the column settings: {', '.join(unused)}.")
    return sentences


def bands_tested(backtest: Backtest) -> FigureTable:
    foresees = backtest.run.scale.meaning == "probability"
    rows = [
        (
            each["band"].capitalize(),
            *(number(each[name]) for name in ("rows", "cases")),
            *[number(each["expected"], 1)] * foresees,
            percent(each["cases"] / each["rows"] if each["rows"] else None),
        )
        for each in backtest.result["bands"]
    ]
    return FigureTable(
        (
            "Band at the time",
            "Outcomes since",
            "Known failures",
            *["Foreseen"] * foresees,
            "Rate of failures",
        ),
        rows,
    )
