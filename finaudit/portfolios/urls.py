from django.urls import include, path

from finaudit.portfolios.views import entities, entity_keys, hand_over, imports, revisions, settings

app_name = "portfolios"

of_portfolio = [
    path("", settings.open_portfolio, name="open"),
    path("settings/", settings.details, name="settings"),
    path("settings/members/", settings.members, name="members"),
    path("settings/columns/", settings.columns, name="columns"),
    path("settings/case-outcomes/", settings.case_outcomes, name="case-outcomes"),
    path("imports/", imports.imports, name="imports"),
    path("imports/<int:import_id>/", imports.show, name="import"),
    path("imports/<int:import_id>/confirm/", imports.confirm, name="import-confirm"),
    path("imports/<int:import_id>/discard/", imports.discard, name="import-discard"),
    path("imports/<int:import_id>/undo/", imports.undo, name="import-undo"),
    path("imports/<int:import_id>/include/", imports.include_column, name="import-include"),
    path("entities/", entities.entities, name="entities"),
    path("entities/revisions/", revisions.revisions, name="revisions"),
    path("entities/revisions/learn/", revisions.learn, name="learn-from-revisions"),
    path("figures/export/", entities.export, name="export"),
]
of_entity = [
    path("figures/", entities.figures, name="entity-figures"),
    path("figures/correct/", entities.correct, name="entity-correct"),
    path("ratios/", entities.ratios, name="entity-ratios"),
    path("exclusion/", entities.exclusion, name="entity-exclusion"),
    path("key/", entity_keys.key, name="entity-key"),
    path("notes/", entities.note, name="entity-note"),
]
urlpatterns = [
    path("hand-over/", hand_over.page, name="hand-over"),
    path("hand-over/<int:user_id>/", hand_over.page, name="hand-over-from"),
    path("portfolios/new/", settings.create, name="create"),
    path("portfolios/<int:portfolio_id>/", include(of_portfolio)),
    path("entities/<int:entity_id>/", include(of_entity)),
]
