"""Which documents of an archive are read. One bad report is set aside, and never refuses the rest."""

from collections.abc import Iterator, Sequence

from finaudit.readers.names import quoted
from finaudit.readers.questions import Answers, Unsettled
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.reports.documents import Content, Document, DocumentFormat
from scoring.errors import DataError
from scoring.running.progress import Progress, unheard


def contents_of(
    documents: Sequence[Document],
    answers: Answers,
    findings: list[Remark],
    *,
    with_text: bool = True,
    progress: Progress = unheard,
) -> Iterator[tuple[Document, Content]]:
    """Adds to `findings`. If none can be read, raises the first refusal."""
    any_tagged = any(document.format is DocumentFormat.TAGGED for document in documents)
    refusals, read = [], 0
    for done, document in enumerate(documents):
        progress(done / len(documents), "Reading the reports")
        name = quoted(document.name)
        if document.format is None or (any_tagged and document.format is not DocumentFormat.TAGGED):
            why = "has no tags to say whose it is" if document.format else "is no report"
            findings.append(Remark(RemarkKind.UNUSED, f"{name} {why}, and is set aside."))
            continue
        try:
            content = document.read(answers, with_text=with_text)
        except Unsettled:
            raise
        except DataError as error:
            refusals.append(error)
            findings.append(Remark(RemarkKind.UNUSED, f"{name} is set aside. {error}"))
            continue
        if content.unread_pages:
            text = (
                f"{name} has next to no text on {content.unread_pages:,} of its pages. Pictures are not read."
            )
            findings.append(Remark(RemarkKind.NOTE, text))
        read += 1
        yield document, content
    if not read:
        raise refusals[0] if refusals else DataError("The file holds no report.")
