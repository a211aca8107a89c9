from django.urls import include, path

from finaudit.erasure import views

app_name = "erasure"

of_portfolio = [
    path("archive/", views.archive, name="archive"),
    path("erase/", views.erase_portfolio, name="portfolio"),
    path("erase/entities/<int:entity_id>/", views.erase_entity, name="entity"),
    path("erase/imports/<int:import_id>/", views.erase_import, name="import"),
]
urlpatterns = [path("portfolios/<int:portfolio_id>/settings/", include(of_portfolio))]
