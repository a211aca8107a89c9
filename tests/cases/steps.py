"""Taking a case through its states, for tests that are about something else."""

from io import BytesIO

from pypdf import PdfReader

from finaudit.cases.exports.papers import engagement_report, working_paper
from finaudit.cases.models import Engagement
from finaudit.cases.services import engagements, review, work
from finaudit.trail.services import head


def prepare(case, user, **conclusion):
    for procedure in case.procedures.all():
        work.update_procedure(
            user=user, procedure=procedure, version=procedure.version, status="done", result="Agreed."
        )
    case.refresh_from_db()
    values = {"conclusion": "confirmed", "rationale": "Invoices were dated early."} | conclusion
    return work.conclude_case(user=user, case=case, version=case.conclusion_version, **values)


def submit(case, user, **conclusion):
    return review.submit_case(user=user, case=prepare(case, user, **conclusion))


def approve(case, user, **decision):
    case.refresh_from_db()
    return review.approve_case(user=user, case=case, submission=case.submission, **decision)


def configure(engagement, user, **fields):
    engagement.refresh_from_db()
    return engagements.update_engagement(
        user=user, engagement=engagement, version=engagement.version, **fields
    )


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(BytesIO(pdf)).pages).split())


def papers_of(engagement):
    """The text of its report and working papers, without the trail's head, which moves on."""
    engagement = Engagement.objects.get(pk=engagement.pk)
    papers = [engagement_report(engagement), *map(working_paper, engagement.cases.order_by("number"))]
    return [text_of(paper).replace(str(head()), "") for paper in papers]
