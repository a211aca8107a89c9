"""An import's report as its pages show it, before and after it is applied."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from finaudit.portfolios.imports.changes import Changes
from finaudit.portfolios.imports.kinds import kind_of
from finaudit.portfolios.models import Import
from finaudit.readers.report import ReadingReport, Remark, RemarkKind

LISTED = 50
TO_CHECK = (RemarkKind.UNUSED, RemarkKind.STRAY, RemarkKind.TOTAL_MISMATCH, RemarkKind.UNBALANCED)


@dataclass(frozen=True)
class ProofSection:
    """`lines` pair each listed finding with the id of its entity, if that is stored."""

    kind: RemarkKind
    count: int
    lines: list[tuple[Remark, int | None]]
    has_more: bool

    @property
    def to_check(self) -> bool:
        return self.kind in TO_CHECK


def proof_of(request: HttpRequest, upload: Import) -> dict[str, Any]:
    """The context of `portfolios/_proof.html`. The query's `all` names a section to list in full."""
    portfolio, report = upload.portfolio, ReadingReport.from_json(upload.report.get("reading", {}))
    listed = {
        kind: findings if kind == request.GET.get("all") else findings[:LISTED]
        for kind, _, findings in report.sections()
    }
    keys = {finding.key for findings in listed.values() for finding in findings if finding.key}
    ids = dict(portfolio.entities.filter(key__in=keys).published(portfolio.version).values_list("key", "pk"))
    sections = [
        ProofSection(kind, count, [(f, ids.get(f.key or "")) for f in listed[kind]], listed[kind] != findings)
        for kind, count, findings in report.sections()
    ]
    return {
        "portfolio": portfolio,
        "upload": upload,
        "kind": kind_of(upload),
        "report": report,
        "checks": sorted(report.checks, key=lambda check: check.holds),
        "sections": sorted(sections, key=lambda section: not section.to_check),
        "changes": Changes.from_json(upload.report["changes"]) if "changes" in upload.report else None,
    }
