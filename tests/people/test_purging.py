import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.cases.models import Basis
from finaudit.cases.services.opening import open_cases
from finaudit.errors import Conflict
from finaudit.people import services
from finaudit.portfolios.data.snapshots import load_snapshot
from finaudit.portfolios.data.versions import writing
from finaudit.risk.models import Ranking, Score
from finaudit.risk.stored_runs import load_model
from finaudit.trail.models import Event
from finaudit.trail.verification import faults
from scoring.people.mail import Mail
from scoring.storage.archive import UnreadableModel
from tests.people.test_importing import MBOX, everything_stored


def test_a_purge_reaches_snapshots_and_models_but_no_case(
    inquiry, auditor, manager, settle, settings, client_for
):
    before, top = Ranking.objects.current_of(inquiry), Score.objects.listed_in(inquiry).first()
    assert any(reason["code"].startswith("mail:") for reason in top.reasons)
    load_model(before.run)
    open_cases(user=auditor, engagement=inquiry.engagements.get(), entities=[top.entity])
    services.assign_addresses(
        user=auditor, portfolio=inquiry, owners={"orders@supplier1.example": top.entity}
    )
    settle()
    frozen, model_file = list(Basis.objects.values()), before.run.model_file

    client_for(manager).post(reverse("people:purge", args=[inquiry.pk]))
    settle()

    assert b"supplier" not in everything_stored(settings)
    assert [s for s in inquiry.snapshots.all() if load_snapshot(s).dataset.family(Mail)] == []
    assert not model_file.storage.exists(model_file.name)
    with pytest.raises(UnreadableModel):
        load_model(inquiry.runs.get(pk=before.run_id))
    assert "mail:" not in repr(list(Score.objects.values("reasons")))
    assert Ranking.objects.current_of(inquiry).run.number > before.run.number
    assert list(Basis.objects.values()) == frozen
    assert "mail:" in repr(frozen)
    assert Event.objects.get(action="messages.purged", user=manager).summary == "Purged 1,500 messages"
    assert list(faults()) == []
    Ranking.objects.current_of(inquiry).run.model_file.delete(save=False)
    assert "is missing" in next(faults())


def test_messages_can_be_imported_again_after_a_purge_but_not_during_it(people, send, manager, settle):
    send(MBOX)
    services.request_purge(user=manager, portfolio=people)
    with pytest.raises(Conflict):
        services.import_messages(user=manager, portfolio=people, file=ContentFile(MBOX.encode(), "m"))
    settle()
    assert send(MBOX).messages.added == 1


def test_a_purge_that_failed_says_so(people, send, manager, run_jobs, client_for):
    send(MBOX)
    services.request_purge(user=manager, portfolio=people)
    with writing(people, owner="import"):
        run_jobs()
    assert (
        "Purging the messages failed"
        in client_for(manager).get(reverse("people:messages", args=[people.pk])).text
    )


def test_a_purge_leaves_no_address_in_the_files_of_a_running_sqlite_database(installation):
    assert installation.python("-m", "django", "migrate", "-v0").returncode == 0
    found = installation.shell(
        """
from django.conf import settings
from django.core.files.base import ContentFile
from finaudit.jobs.runner import run_pending
from finaudit.people import services
from finaudit.portfolios.services import create_portfolio

user = User.objects.create_user("ann@example.com", None, name="Ann", is_administrator=True)
portfolio = create_portfolio(user=user, name="Inquiry", entity_kind="person")
file = ContentFile(b"from,to\\nann@example.com,xyzzy@example.org\\n", "mail.csv")
services.import_messages(user=user, portfolio=portfolio, file=file)
run_pending()
person = portfolio.entities.create(key="Bo", added_in=1)
services.assign_addresses(user=user, portfolio=portfolio, owners={"xyzzy@example.org": person})
services.request_purge(user=user, portfolio=portfolio)
for step in (list, run_pending):
    step()
    print(any(b"xyzzy" in path.read_bytes() for path in settings.HOME.glob("*.sqlite3*")))
"""
    )
    assert found.split()[-2:] == ["True", "False"]
