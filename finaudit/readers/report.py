"""The proof of a reading: what it gives, which of the file's own checks hold, and what it set aside."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any, Self

from scoring.errors import DataError

MAX_LISTED = 1000


class RemarkKind(StrEnum):
    TITLE = "title"
    FOOTER = "footer"
    TOTAL_ROW = "total_row"
    NO_FIGURES = "no_figures"
    EXCLUDED = "excluded"
    LEFT_OUT = "left_out"
    UNUSED = "unused"
    STRAY = "stray"
    TOTAL_MISMATCH = "total_mismatch"
    UNBALANCED = "unbalanced"
    REVISED = "revised"
    NOTE = "note"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    RemarkKind.TITLE: "Titles and headings set aside",
    RemarkKind.FOOTER: "Footers set aside",
    RemarkKind.TOTAL_ROW: "Total rows set aside",
    RemarkKind.NO_FIGURES: "Rows with no figures set aside",
    RemarkKind.EXCLUDED: "Excluded entities",
    RemarkKind.LEFT_OUT: "Columns left out",
    RemarkKind.UNUSED: "Sheets, columns and rows with amounts that are not used",
    RemarkKind.STRAY: "Cells left blank because they could not be read",
    RemarkKind.TOTAL_MISMATCH: "Totals that do not add up",
    RemarkKind.UNBALANCED: "Balance sheets that do not balance",
    RemarkKind.REVISED: "Large revisions, which may be reclassifications and not errors",
    RemarkKind.NOTE: "How the file was read",
}


@dataclass(frozen=True)
class Remark:
    """One thing to tell the user. `message` is a whole sentence that repeats the row, column and entity.

    `row` counts as a spreadsheet does, from 1 with titles and header; JSON records count from 1.
    """

    kind: RemarkKind
    message: str
    row: int | None = None
    column: str | None = None
    key: str | None = None
    period: str | None = None


@dataclass(frozen=True)
class Fact:
    """Part of what will be stored, in words: "Periods", "31 Mar 2025 and 31 Mar 2026, 12 months each"."""

    label: str
    value: str


@dataclass(frozen=True)
class Check:
    """A proof that the file carries and that was really tried. `message` is a sentence with its figures."""

    message: str
    holds: bool


class RowErrors(DataError):
    """Rows that stop the whole file. The message names the first few, and `errors` has up to 1,000."""

    def __init__(self, errors: Sequence[Remark], count: int | None = None, hint: str = "") -> None:
        more = (count or len(errors)) - 3
        rest = f" The same goes for {more:,} more." if more > 0 else ""
        super().__init__(" ".join(error.message for error in errors[:3]) + f"{rest} {hint}".rstrip())
        self.errors = list(errors)


@dataclass
class ReadingReport:
    """Findings, at most 1,000 listed of each kind; `counts` has the full numbers."""

    findings: list[Remark] = field(default_factory=list)
    counts: Counter[RemarkKind] = field(default_factory=Counter)
    facts: list[Fact] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @classmethod
    def starting_with(cls, findings: Iterable[Remark]) -> Self:
        report = cls()
        for finding in findings:
            report.add(finding)
        return report

    def add(self, finding: Remark) -> None:
        self.extend(finding.kind, [finding], 1)

    def extend(self, kind: RemarkKind, findings: Iterable[Remark], count: int) -> None:
        """Count all, and draw from `findings` only as many as will be listed."""
        if count:
            self.findings.extend(islice(findings, max(0, MAX_LISTED - self.counts[kind])))
            self.counts[kind] += count

    def of(self, kind: RemarkKind) -> list[Remark]:
        return [finding for finding in self.findings if finding.kind == kind]

    def sections(self) -> list[tuple[RemarkKind, int, list[Remark]]]:
        """Each kind that occurred, with its full count and its listed findings."""
        return [(kind, self.counts[kind], self.of(kind)) for kind in RemarkKind if self.counts[kind]]

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [asdict(finding) for finding in self.findings],
            "counts": dict(self.counts),
            "facts": [asdict(fact) for fact in self.facts],
            "checks": [asdict(check) for check in self.checks],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        findings = [Remark(**item | {"kind": RemarkKind(item["kind"])}) for item in data.get("findings", ())]
        counts = Counter({RemarkKind(kind): n for kind, n in data.get("counts", {}).items()})
        facts = [Fact(**item) for item in data.get("facts", ())]
        return cls(findings, counts, facts, [Check(**item) for item in data.get("checks", ())])
