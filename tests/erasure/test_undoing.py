"""What is derived from an import follows its undo."""

from datetime import date
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.demo.companies import generate_companies
from finaudit.errors import Conflict
from finaudit.peers.models import Segmentation
from finaudit.people.services import import_messages, undo_message_import
from finaudit.people.stored_messages import load as stored_mail
from finaudit.portfolios.data.corrections import correct_value
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.imports.uploads import upload_file
from finaudit.portfolios.services import update_portfolio
from finaudit.risk.models import Ranking
from finaudit.trail.verification import faults
from finaudit.trial_balances import services as trial_balances
from tests.api.calling import Caller
from tests.erasure.steps import erase, places_with
from tests.portfolios.loading import load_frame, run_imports, values_of
from tests.readers.filings.filed import YEAR_2023, YEAR_2024, data_set
from tests.trial_balances.keeping import keep_rows


def test_no_page_shows_a_client_once_the_only_import_is_undone(portfolio, auditor, run_jobs, client_for):
    table = generate_companies(companies=40, years=2).table.drop(columns="Failed")
    upload = load_frame(portfolio, auditor, table, key="Company", period="Year", name="Name")
    run_jobs()
    assert Segmentation.objects.active_in(portfolio)
    undo_import(user=auditor, upload=upload)
    assert [job.error for job in run_jobs() if job.error] == []
    assert not Segmentation.objects.active_in(portfolio) and not Ranking.objects.current_of(portfolio)
    client = client_for(auditor)
    for page in ("peers:overview", "risk:ranking", "risk:data", "risk:model", "portfolios:revisions"):
        response = client.get(reverse(page, args=[portfolio.pk]), follow=True)
        assert response.status_code == 200
        assert not any(name in response.text for name in table["Name"])


def test_the_confirmation_lists_the_corrections_that_go(client_entity, portfolio, load, auditor, client_for):
    upload = load({"K2": ("Zyxwell Ltd", 990000), "K4": ("Dunn plc", 400)}, year=2025)
    for year, seen, reason in [(2025, "990,000", "Per the bank"), (2024, "987,654", "Outlives it")]:
        cell = {"entity": client_entity, "period_end": date(year, 12, 31), "column": "Total assets"}
        correct_value(user=auditor, value="991000", seen=seen, reason=reason, **cell)
    losses = Caller(auditor).get(f"imports/{upload.pk}/undo/")["losses"]
    assert losses[:2] == ["1 entity that it added", "2 observations that it added"]
    assert len(losses) == 3 and "Zyxwell Ltd 2025 to 991,000" in losses[2] and "Per the bank" in losses[2]
    url = reverse("portfolios:import-undo", args=[portfolio.pk, upload.pk])
    assert "Per the bank" in client_for(auditor).get(url).text


def test_revisions_go_with_the_filing_that_made_them(portfolio, manager):
    for filing in (YEAR_2023, YEAR_2024):
        file = ContentFile(data_set(BytesIO(), filing).getvalue(), "filed.zip")
        upload_file(user=manager, portfolio=portfolio, file=file, confirm=True)
        run_imports()
    assert portfolio.revisions.published().exists()
    later = portfolio.imports.latest("pk")
    assert "1 filing, with any revisions" in Caller(manager).get(f"imports/{later.pk}/undo/")["losses"]
    undo_import(user=manager, upload=later)
    assert not portfolio.revisions.published().exists()


def test_undoing_one_mailbox_keeps_what_a_later_one_also_held(portfolio, manager, auditor, run_jobs):
    def send(*recipients):
        rows = "".join(f"ann@a.example,{each}@a.example,2024-03-01 09:0{len(each)}\n" for each in recipients)
        file = ContentFile(f"from,to,date\n{rows}".encode(), "mail.csv")
        import_messages(user=auditor, portfolio=people, file=file)
        run_jobs()
        return people.imports.latest("pk")

    people = update_portfolio(user=manager, portfolio=portfolio, entity_kind="person")
    first, second = send("bob", "zyxwell"), send("bob")
    assert second.state == "unchanged"
    assert Caller(auditor).get(f"imports/{first.pk}/undo/")["losses"][0].startswith("1 message ")
    undo_message_import(user=auditor, upload=first)
    people.refresh_from_db()
    assert list(stored_mail(people, people.version).addresses) == ["ann@a.example", "bob@a.example"]
    first.refresh_from_db()
    erase(manager, first)
    assert places_with("zyxwell") == [] and list(faults()) == []
    erase(manager, second)
    people.refresh_from_db()
    assert stored_mail(people, people.version) is None


@pytest.fixture
def trials(portfolio, auditor):
    def imported(key, amount):
        rows = [
            {"account": "Bank", "type": "Bank", "debit": amount},
            {"account": "Sales", "type": "Income", "credit": amount},
        ]
        trial = keep_rows(auditor, portfolio, rows, key, period_end="2025-12-31")
        trial_balances.import_trial_balance(user=auditor, trial=trial, mapping={})
        run_imports()
        return portfolio.trial_balances.get(pk=trial.pk)

    return imported


def test_a_wrong_trial_balance_is_withdrawn_though_other_clients_followed(
    trials, portfolio, auditor, client_for
):
    trials("Zyxwell", "100")
    right = values_of(portfolio)
    wrong, later = trials("Zyxwell", "150"), trials("Acme", "120")
    with pytest.raises(Conflict, match="Undo its import"):
        trial_balances.withdraw(user=auditor, trial=wrong, reason="Wrong year")
    undo_import(user=auditor, upload=wrong.upload)
    client = client_for(auditor)
    client.post(reverse("trial_balances:withdraw", args=[portfolio.pk, wrong.pk]), {"reason": "Wrong year"})
    assert not portfolio.trial_balances.contains(wrong)
    assert right.items() < values_of(portfolio).items()
    assert client.get(wrong.upload.get_absolute_url()).status_code == 200

    undo_import(user=auditor, upload=later.upload)
    Caller(auditor).post(f"trial-balances/{later.pk}/withdraw/", {"reason": "No client"}, status=204)
    assert values_of(portfolio) == right
    assert [each.entity_key for each in portfolio.account_mappings.all()] == ["Zyxwell"]


def test_erasing_one_client_leaves_the_files_of_the_others(trials, portfolio, manager):
    trials("Zyxwell", "100")
    kept = trials("Acme", "120")
    erase(manager, portfolio.entities.get(key="Zyxwell"))
    assert places_with("Zyxwell") == [] and list(faults()) == []
    assert list(portfolio.trial_balances.all()) == [kept]
    assert all(upload.file for upload in portfolio.imports.filter(about__trial=None))
