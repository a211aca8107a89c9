"""What every command does around a file: take answers, refuse open questions, and print the proof."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from finaudit.cli.isolation import guarding
from finaudit.readers.observations.mapping import DATE_ORDERS
from finaudit.readers.questions import Unsettled, concerning
from finaudit.readers.report import ReadingReport, RemarkKind
from scoring.errors import DataError

_SHOWN = 10
_DECIMALS = {".": ".", ",": ",", "point": ".", "comma": ","}
_OWN_OPTIONS = {
    "decimal": "Add --decimal point or --decimal comma.",
    "date_order": "Add --date-order dmy (day first) or --date-order mdy (month first).",
    "yes_words": "Add --yes WORD for each that does, or --outcome-kind classes to keep them apart.",
}


def add_file_arguments(parser: ArgumentParser) -> None:
    """Add FILE and the options that settle how its cells are spelt."""
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="CSV, TSV, XLSX, XLS, ODS or Parquet; may be gzipped"
    )
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--sheet", metavar="NAME", help="sheet of a workbook (default: the largest with figures)"
    )
    group.add_argument(
        "--decimal", type=_decimal, metavar="point|comma", help="decimal mark, where 1.234 leaves it open"
    )
    group.add_argument(
        "--date-order", choices=DATE_ORDERS, help="day or month first, where 03/04/2024 leaves it open"
    )
    group.add_argument(
        "--answer",
        type=_answer,
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="answer a question that a refusal named; may be repeated",
    )


def answers_of(args: Namespace) -> dict[str, list[str]]:
    answers: dict[str, list[str]] = {}
    for name, value in args.answer:
        answers.setdefault(name, []).append(value)
    return answers


@contextmanager
def reading_file(path: Path, scope: str = "") -> Iterator[None]:
    """A refusal names the file, and a question the option that settles it. A second file has a `scope`."""
    try:
        with concerning(str(path), scope), guarding(path):
            yield
    except Unsettled as unsettled:
        question = unsettled.question
        repeat = ", once for each" if question.multiple else ""
        usual = f"Add --answer {question.setting}=VALUE{repeat}, where VALUE is {question.offer}."
        raise DataError(f"{unsettled} {_OWN_OPTIONS.get(question.setting, usual)}") from unsettled


def print_proof(path: Path, report: ReadingReport, hints: Mapping[RemarkKind, str] | None = None) -> None:
    """Print to standard error. `hints` name the options that undo a kind of decision."""
    lines = [f"Read from {path.name}:"] if report.facts or report.checks or report.counts else []
    lines += (f"  {fact.label}: {fact.value}" for fact in report.facts)
    lines += (f"  {'Holds' if check.holds else 'DOES NOT HOLD'}: {check.message}" for check in report.checks)
    for kind, count, findings in report.sections():
        lines.append(f"{kind.label}{(hints or {}).get(kind, '')}:")
        shown = (
            findings
            if kind in (RemarkKind.LEFT_OUT, RemarkKind.UNUSED, RemarkKind.NOTE)
            else findings[:_SHOWN]
        )
        lines += (f"  {finding.message}" for finding in shown)
        if count > len(shown):
            lines.append(f"  ... and {count - len(shown):,} more.")
    sys.stderr.writelines(f"{line}\n" for line in lines)


def _decimal(text: str) -> str:
    if text not in _DECIMALS:
        raise ArgumentTypeError("choose point or comma")
    return _DECIMALS[text]


def _answer(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError("write it as NAME=VALUE")
    return name.strip(), value
