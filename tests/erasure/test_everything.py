"""Erasures on data that fills every table."""

from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection

from finaudit.accounts.models import User
from finaudit.demo import runner
from finaudit.erasure.relations import path_to
from finaudit.erasure.sweeping import named_keys
from finaudit.jobs.runner import run_pending
from finaudit.ledger.models import Ledger
from finaudit.people.models import Assignment
from finaudit.portfolios.models import Entity, Filing, Portfolio
from finaudit.portfolios.services import add_note
from finaudit.trail.services import head
from finaudit.trail.verification import faults
from tests.erasure.steps import erase, places_with, stored_files
from tests.operations import rare_rows


def in_database_file(marker):
    """Free pages and the journal included."""
    path = Path(connection.settings_dict["NAME"])
    return any(marker.encode() in each.read_bytes() for each in path.parent.glob(f"{path.name}*"))


@pytest.mark.django_db(transaction=True)
def test_nothing_is_left_in_any_table_or_file(settings, client_for):
    rare_rows.fill()
    settings.RETENTION_YEARS = -1
    manager, noted = User.objects.get(email=runner.MANAGER), head()
    company = Ledger.objects.filter(entity__portfolio__entity_count__gt=1).first().entity
    person = Assignment.objects.get().entity
    filer = Filing.objects.first()
    filer = filer.portfolio.entities.get(key=filer.key)
    add_note(user=manager, entity=company, text="Zyxwell")
    other = company.portfolio.entities.exclude(pk=company.pk).first()
    add_note(user=manager, entity=other, text=f"Sells to {company.name.upper()}.")
    address = person.observations.first().texts.split("@")[0].rpartition('"')[2] + "@"
    for entities, markers in [
        (Entity.objects.filter(key=company.key), [company.name, company.key, "Zyxwell"]),
        ([person], [str(person), address]),
        ([filer], [filer.name]),
    ]:
        assert all(map(places_with, markers))
        for entity in entities:
            erase(manager, entity)
        assert [job.error for job in run_pending() if job.error] == []
        assert {marker: found for marker in markers if (found := places_with(marker))} == {}
        assert list(faults([noted])) == []
    assert other.notes.first().text == "Sells to [erased]."
    if connection.vendor == "sqlite":
        assert in_database_file(other.name)
        assert not in_database_file(company.name) and not in_database_file("zyx")
    client = client_for(manager)
    for row in [other, company.portfolio, *company.portfolio.imports.all(), *other.cases.all()]:
        assert client.get(row.get_absolute_url(), follow=True).status_code == 200

    for portfolio in Portfolio.objects.all():
        erase(manager, portfolio)
        assert places_with(portfolio.name) == []
        assert list(faults([noted])) == []
    assert places_with(other.name) == []
    owned = [model for model in apps.get_models(include_auto_created=True) if path_to(model, Portfolio)]
    assert [model for model in owned if model._base_manager.exists()] == []
    assert len(stored_files()) == len(named_keys()) <= 1
