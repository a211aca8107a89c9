from django.urls import include, path

from finaudit.audits.views import accounts, areas, books, materiality, schedules, summary

app_name = "audits"

of_audit = [
    path("accounts/", accounts.accounts, name="accounts"),
    path("accounts/export/", accounts.export, name="export"),
    path("accounts/<int:pk>/", accounts.account, name="account"),
    path("schedules/", schedules.statements, name="schedules"),
    path("schedules/export/", schedules.workbook, name="workbook"),
    path("schedules/<slug:area>/", schedules.schedule, name="schedule"),
    path("paper/", schedules.paper, name="paper"),
    path("materiality/", materiality.materiality, name="materiality"),
    path("areas/", areas.areas, name="areas"),
    path("summary/", summary.summary, name="summary"),
    path("summary/adjusted/", summary.adjusted, name="adjusted"),
    path("summary/paper/", summary.paper, name="summary-paper"),
    path("summary/<int:misstatement_id>/booked/", summary.booked, name="booked"),
    path("books/", books.books, name="books"),
    path("books/next/", books.next_step, name="next"),
    path("books/from-nil/", books.from_nil, name="from-nil"),
    path("books/<int:balances_id>/restore/", books.restore, name="restore"),
    path("roll-forward/", books.roll_forward, name="roll-forward"),
]

urlpatterns = [
    path("audits/new/", books.start, name="start"),
    path("audits/<int:engagement_id>/", include(of_audit)),
    path("portfolios/<int:portfolio_id>/accounts/", books.open_audit, name="open"),
]
