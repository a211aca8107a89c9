from django.urls import include, path

from finaudit.cases.views import (
    cases,
    engagements,
    exports,
    findings,
    notifications,
    procedure_lists,
    review,
    selection,
    work,
)

app_name = "cases"

in_portfolio = [
    path("cases/", cases.index, name="list"),
    path("cases/export/", exports.case_list, name="export"),
    path("cases/dashboard/", cases.overview, name="dashboard"),
    path("cases/open/", selection.open_cases, name="open"),
    path("cases/dismiss/", selection.dismiss, name="dismiss"),
    path("cases/dismissed/", selection.dismissed, name="dismissed"),
    path("engagements/", engagements.index, name="engagements"),
    path("engagements/new/", engagements.create, name="new-engagement"),
    path("engagements/manager/", engagements.appoint_manager, name="appoint-manager"),
    path("engagements/self-review/", engagements.self_review, name="self-review"),
]
in_engagement = [
    path("", engagements.detail, name="engagement"),
    path("settings/", engagements.edit, name="edit-engagement"),
    path("seal/", engagements.seal, name="seal"),
    path("addendum/", engagements.addendum, name="addendum"),
    path("report.pdf", exports.report, name="report"),
    path("archive/", exports.archive, name="archive"),
]
in_case = [
    path("", cases.detail, name="case"),
    path("since/", cases.since, name="since"),
    path("working-paper.pdf", exports.working_paper, name="working-paper"),
    path("start/", work.start, name="start"),
    path("plan/", work.plan, name="plan"),
    path("notes/", work.note, name="note"),
    path("conclusion/", work.conclude, name="conclude"),
    path("procedures/", work.add_procedure, name="add-procedure"),
    path("procedures/<int:procedure_id>/", work.procedure, name="procedure"),
    path("procedures/<int:procedure_id>/remove/", work.remove_procedure, name="remove-procedure"),
    path("evidence/", work.attach, name="attach"),
    path("evidence/<int:evidence_id>/", work.download, name="evidence"),
    path("evidence/<int:evidence_id>/withdraw/", work.withdraw, name="withdraw"),
    path("evidence/<int:evidence_id>/link/", work.link, name="link-evidence"),
    path("risks/", findings.risks, name="risks"),
    path("misstatements/", findings.add_misstatement, name="add-misstatement"),
    path("misstatements/<int:misstatement_id>/", findings.misstatement, name="misstatement"),
    path(
        "misstatements/<int:misstatement_id>/remove/",
        findings.remove_misstatement,
        name="remove-misstatement",
    ),
    path("submit/", review.submit, name="submit"),
    path("approve/", review.approve, name="approve"),
    path("return/", review.send_back, name="return"),
    path("review-notes/<int:note_id>/", review.clear_note, name="clear-note"),
    path("reopen/", review.reopen, name="reopen"),
]
urlpatterns = [
    path("portfolios/<int:portfolio_id>/", include(in_portfolio)),
    path("engagements/<int:engagement_id>/", include(in_engagement)),
    path("cases/<int:case_id>/", include(in_case)),
    path("entities/<int:entity_id>/cases/", cases.of_entity, name="entity"),
    path("entities/<int:entity_id>/cases/analytical-review/", work.attach_review, name="attach-review"),
    path("dismissals/<int:dismissal_id>/restore/", selection.restore, name="restore"),
    path("cases/mine/", cases.mine, name="mine"),
    path("procedure-lists/", procedure_lists.procedure_lists, name="procedure-lists"),
    path("review/", review.queue, name="review-queue"),
    path("notifications/", notifications.notifications, name="notifications"),
]
