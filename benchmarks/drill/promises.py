"""What must hold after any fault. Each check yields a sentence for each breach."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.drill.auditor import Auditor
from benchmarks.drill.site import Site


def after_a_round(site: Site, auditor: Auditor, last_job: int, excuses: tuple[str, ...]) -> Iterator[str]:
    """All the checks that need only the database. A job after `last_job` may fail only with an excuse."""
    failed = failures(site, last_job)
    yield from (f"{kind} failed: {error}" for kind, error in failed if not error.startswith(excuses))
    yield from half_applied(site, auditor)
    yield from lost_writes(site, auditor)
    yield from published_twice(site)
    if not failed:
        yield from stale_ranking(site)


def failures(site: Site, last_job: int) -> list[tuple[str, str]]:
    """Confirming a file at once cancels its preview, which is no failure."""
    return site.query(
        f"SELECT kind, error FROM jobs_job WHERE id > {last_job}"
        " AND (state = 'failed' OR state = 'cancelled' AND kind <> 'portfolios.preview')"
    )


def half_applied(site: Site, auditor: Auditor) -> Iterator[str]:
    """Every file changes every row, so at any moment all that is visible comes from one import."""
    visible = site.query(
        "SELECT p.version, o.added_in, count(*) FROM portfolios_portfolio p"
        " JOIN portfolios_observation o ON o.portfolio_id = p.id AND o.added_in <= p.version"
        " AND (o.replaced_in IS NULL OR o.replaced_in > p.version) GROUP BY 1, 2"
    )
    if [(version == added, count) for version, added, count in visible] != [(True, auditor.rows)]:
        yield f"The visible rows, by version and import, are {visible}."


def wrong_figures(site: Site, auditor: Auditor) -> Iterator[str]:
    [(latest,)] = site.query("SELECT max(id) FROM portfolios_import WHERE state = 'applied'")
    figures = auditor.exported_figures()
    if (len(figures), figures["Cash"].sum()) != (auditor.rows, auditor.cash[latest]):
        yield f"The exported figures are not those of import {latest}."


def lost_writes(site: Site, auditor: Auditor) -> Iterator[str]:
    """An accepted import may fail only with its job, whose reason is checked elsewhere."""
    for what, acknowledged, sql in [
        ("Note", auditor.notes, "SELECT text FROM cases_activity WHERE kind = 'noted'"),
        ("Procedure", auditor.procedures, "SELECT text FROM cases_procedure"),
        ("Evidence", auditor.evidence, "SELECT sha256 FROM cases_evidence"),
        (
            "Import",
            auditor.accepted,
            "SELECT i.id FROM portfolios_import i JOIN jobs_job j ON j.id = i.job_id"
            " WHERE i.state = 'applied' OR i.state = 'failed' AND j.state = 'failed'",
        ),
    ]:
        stored = Counter(value for (value,) in site.query(sql))
        yield from (
            f"{what} {key} is stored {stored[key]} times." for key in acknowledged if stored[key] != 1
        )


def published_twice(site: Site) -> Iterator[str]:
    def count(rows: str) -> int:
        return site.query(f"SELECT count(*) FROM {rows}")[0][0]

    def events(action: str) -> int:
        return count(f"trail_event WHERE action = '{action}'")

    def jobs(kind: str) -> int:
        return count(f"jobs_job WHERE kind = '{kind}' AND state = 'succeeded' AND result_url <> ''")

    applied = count("portfolios_import WHERE state = 'applied'")
    runs = count("risk_modelrun WHERE finished_at IS NOT NULL")
    for what, counts in {
        "Imports": [applied, count("portfolios_version"), events("import.applied")],
        "Trainings": [jobs("risk.train"), runs, events("run.finished")],
        "Segmentations": [jobs("peers.segment"), events("segmentation.published")],
    }.items():
        if len(set(counts)) > 1:
            yield f"{what}, their results and their events number {counts}."


def stale_ranking(site: Site) -> Iterator[str]:
    if not site.query(
        "SELECT 1 FROM risk_ranking r"
        " JOIN portfolios_portfolio p ON p.id = r.portfolio_id AND p.version = r.version WHERE r.is_current"
    ):
        yield "No job failed, yet the ranking is older than the data."


def broken_chain(site: Site) -> Iterator[str]:
    """`verify` also holds each evidence file to its hash."""
    if (verdict := site.installation.run("verify")).returncode:
        yield verdict.stdout + verdict.stderr
