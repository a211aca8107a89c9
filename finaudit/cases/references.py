"""How a case's procedures (P1, P2) and evidence (E1, E2) refer to each other."""

from dataclasses import dataclass

from finaudit.cases.models import Case, Evidence, Procedure


@dataclass(frozen=True)
class Work:
    """Each procedure with its standing evidence, as "E1, E3"; each file with its procedure, as "P2"."""

    procedures: list[tuple[Procedure, str]]
    evidence: list[tuple[Evidence, str]]


def cross_referenced(case: Case) -> Work:
    steps = list(case.procedures.select_related("performed_by"))
    files = list(case.evidence.select_related("added_by", "addendum"))
    places: dict[int | None, str] = {step.pk: f"P{place}" for place, step in enumerate(steps, 1)}
    standing = [(f"E{n}", file.procedure_id) for n, file in enumerate(files, 1) if not file.withdrawn_because]
    return Work(
        [(step, ", ".join(name for name, pk in standing if pk == step.pk)) for step in steps],
        [(file, places.get(file.procedure_id, "")) for file in files],
    )
