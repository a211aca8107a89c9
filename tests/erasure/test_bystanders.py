"""Where an erasure meets the work on other clients."""

import json

import pytest
from django.urls import reverse

from finaudit.cases.services import dismissals, engagements, opening
from finaudit.cases.services.evidence import attach_evidence
from finaudit.erasure.names import ErasedNames
from finaudit.erasure.services import plan_erasure
from finaudit.errors import Conflict
from finaudit.jobs.runner import run_pending
from finaudit.portfolios.figures.chosen_mapping import mapping_for
from finaudit.portfolios.figures.importing import upload_rows
from finaudit.portfolios.imports.uploads import confirm_import
from finaudit.portfolios.services import add_note
from finaudit.readers.observations.mapping import Layout
from finaudit.readers.table import Table
from finaudit.trail.verification import faults
from tests.cases import steps
from tests.erasure.steps import erase, places_with


@pytest.fixture
def other_case(client_entity, portfolio, auditor):
    entity = portfolio.entities.get(key="K1")
    return opening.open_case(user=auditor, engagement=portfolio.engagements.get(), entity=entity)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Zyxwell's CFO, ZYXWELL_TB.xlsx", "[erased]'s CFO, [erased]_TB.xlsx"),
        ("Zyxwell Co. Ltd. or Zyxwell Limited", "[erased] or [erased] Limited"),
        ("Zyxwell Trading owes Zyxwell", "Zyxwell Trading owes [erased]"),
        ("Target missed its target", "[erased] missed its target"),
        ("Rang blue heron", "Rang [erased]"),
        ("Borel, of Borel S.A. and Borel GmbH", "Borel, of [erased] and Borel GmbH"),
        ("The company", "The company"),
    ],
)
def test_a_name_is_struck_out_without_its_legal_form_too(text, left):
    gone = ["Zyxwell Co. Ltd.", "Target Corp", "The Blue Heron, Inc.", "Borel S.A.", "The Company Ltd"]
    assert ErasedNames(gone, ["Zyxwell Trading plc", "Borel GmbH"], short_too=True).strike(text) == left


def test_a_short_name_goes_and_a_colleague_who_bore_it_stays(client_entity, other_case, auditor, manager):
    auditor.name = "Ann Zyxwell"
    auditor.save()
    note = add_note(user=auditor, entity=other_case.entity, text="Ann Zyxwell rang Zyxwell's CFO")
    auditor.name = "Ann Married"
    auditor.save()
    erase(manager, client_entity)
    note.refresh_from_db()
    assert note.text == "Ann Zyxwell rang [erased]'s CFO"
    assert places_with("Zyxwell's") == [] and list(faults()) == []


def test_a_namesake_of_an_erased_file_stays_in_sealed_work(other_case, portfolio, load, auditor, manager):
    kept = attach_evidence(user=auditor, case=other_case, name="TB 2024.csv", content=b"Acme's own")
    steps.approve(steps.submit(other_case, auditor), manager)
    engagements.seal_engagement(user=manager, engagement=other_case.engagement)
    upload = load({"K9": ("Quorble Inc", 777666)}, name="TB 2024.csv")
    assert list(plan_erasure(user=manager, target=upload).copies) == []
    erase(manager, upload)
    kept.refresh_from_db()
    assert kept.name == "TB 2024.csv"
    assert places_with("Quorble") == [] and list(faults()) == []


def test_the_page_names_a_case_that_keeps_a_copy(other_case, client_entity, auditor, manager, client_for):
    portfolio = client_entity.portfolio
    with portfolio.imports.get().file.open("rb") as file:
        attach_evidence(user=auditor, case=other_case, name="All clients.csv", content=file.read())
    url = reverse("erasure:entity", args=[portfolio.pk, client_entity.pk])
    page = client_for(manager).get(url).text
    assert "All clients.csv" in page and str(other_case) in page

    portfolio.engagements.update(team_only=True)
    assert "All clients.csv" not in client_for(manager).get(url).text


@pytest.mark.django_db(transaction=True)
def test_an_erased_run_keeps_its_number(portfolio, load, manager):
    load({f"K{n}": (f"Firm {n} Ltd", 100 + n * n) for n in range(20)})
    run_pending()
    cited = set(portfolio.runs.values_list("number", flat=True))
    erase(manager, portfolio.entities.get(key="K7"))
    run_pending()
    assert min(portfolio.runs.values_list("number", flat=True)) > max(cited)


def test_a_sealed_list_of_dismissals_is_kept(portfolio, load, manager, settings):
    load({f"K{n}": (f"Firm {n} Ltd", 100 + n * n) for n in range(20)})
    run_pending()
    dismissed, named = portfolio.entities.get(key="K19"), portfolio.entities.get(key="K7")
    dismissals.dismiss_entities(
        user=manager, portfolio=portfolio, entities=[dismissed], reason="As Firm 7 Ltd"
    )
    sealed = engagements.seal_engagement(user=manager, engagement=portfolio.engagements.get())
    for entity in (dismissed, named):
        with pytest.raises(Conflict, match="is sealed"):
            erase(manager, entity)

    settings.RETENTION_YEARS = -1
    erase(manager, named)
    assert sealed.seal.dismissals.get().reason == "As [erased]"
    assert list(faults()) == []


@pytest.mark.parametrize("name", ["Zyxwell Ltd", 'Die "Straße" AG', "Ærø\\Sø", "İzmir 𐐀𐐁𐐂", "C-000017"])
@pytest.mark.parametrize("escaped", [True, False])
def test_stored_json_is_passed_over_only_where_it_cannot_hold_a_name(name, escaped):
    names, holding = ErasedNames([name]), {"note": [f'Ask\n{name.lower()}, "today"\\']}
    assert names.may_occur_in_json(json.dumps(holding, ensure_ascii=escaped))
    assert not names.may_occur_in_json(json.dumps({"note": ['Ask "Borel Ltd", C-000018\\', 1.5, None]}))


def test_a_name_goes_from_a_column_that_an_earlier_batch_left_out(portfolio, load, auditor, manager):
    table = Table.from_records([{"Company": "K1", "Year": 2023, "Cash": 5, "remark": "Owned by Zyxwell"}])
    roles = {"key": "Company", "period": "Year", "columns": [{"name": "remark", "role": "left_out"}]}
    mapping = mapping_for(portfolio, table, roles, Layout.OBSERVATIONS, {})
    upload = upload_rows(user=auditor, portfolio=portfolio, table=table, mapping=mapping)
    confirm_import(user=auditor, upload=upload, reviewed=None)
    run_pending()
    load({"K2": ("Zyxwell Ltd", 987654)})
    assert "portfolios_import" in places_with("Owned by Zyxwell")
    erase(manager, portfolio.entities.get(key="K2"))
    assert places_with("Owned by Zyxwell") == []
