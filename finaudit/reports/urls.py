from django.urls import path

from finaudit.reports import views

app_name = "reports"

urlpatterns = [
    path("portfolios/<int:portfolio_id>/reports/", views.reports, name="list"),
    path("entities/<int:entity_id>/report/", views.report, name="entity"),
    path("entities/<int:entity_id>/report/<int:report_id>/attach/", views.attach, name="attach"),
]
