from django.urls import path

from finaudit.ledger.views import digits, entries, items, ledgers, lines, misstatements, rules, samples

app_name = "ledger"
urlpatterns = [
    path("portfolios/<int:portfolio_id>/ledgers/", ledgers.portfolio_ledgers, name="list"),
    path("portfolios/<int:portfolio_id>/samples/new/", samples.sample_entities, name="sample-entities"),
    path("entities/<int:entity_id>/ledgers/", ledgers.entity_ledgers, name="entity"),
    path("ledgers/<int:ledger_id>/", ledgers.overview, name="ledger"),
    path("ledgers/<int:ledger_id>/setup/", ledgers.setup, name="setup"),
    path("ledgers/<int:ledger_id>/file/", ledgers.source, name="file"),
    path("ledgers/<int:ledger_id>/discard/", ledgers.discard, name="discard"),
    path("ledgers/<int:ledger_id>/entries/", entries.entries, name="entries"),
    path("ledgers/<int:ledger_id>/entries/<int:row>/", entries.entry, name="entry"),
    path(
        "ledgers/<int:ledger_id>/entries/<int:row>/misstatement/",
        misstatements.of_entry,
        name="misstate-entry",
    ),
    path("ledgers/<int:ledger_id>/digits/", digits.digit_tests, name="digits"),
    path("ledgers/<int:ledger_id>/lines/", lines.lines, name="lines"),
    path("ledgers/<int:ledger_id>/rules/", rules.rules, name="rules"),
    path("ledgers/<int:ledger_id>/samples/new/", samples.sample_lines, name="sample-lines"),
    path("samples/<int:sample_id>/", items.sample, name="sample"),
    path("samples/<int:sample_id>/export/", samples.export, name="sample-export"),
    path("samples/<int:sample_id>/misstatement/", misstatements.of_sample, name="misstate-sample"),
    path("samples/<int:sample_id>/redraw/", samples.redraw, name="sample-redraw"),
    path("samples/<int:sample_id>/withdraw/", items.withdraw, name="sample-withdraw"),
]
