import pytest

from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import cancel, enqueue
from finaudit.peers import services
from finaudit.peers.forms import SettingsForm
from finaudit.peers.models import Cohort, Placement, Segmentation
from finaudit.trail.models import Event
from scoring.errors import DataError
from tests.clustering.planted import planted
from tests.portfolios.loading import load_frame


@pytest.fixture
def loans():
    """Three clear groups, with no periods or outcomes."""
    dataset, truth, _ = planted(3, rows=90, width=4)
    return dataset.columns.assign(company=dataset.keys).assign(truth=truth)


@pytest.fixture
def refresh(portfolio, auditor, run_jobs):
    def refresh(table=None):
        if table is not None:
            load_frame(portfolio, auditor, table.drop(columns="truth"), period=None)
        run_jobs()
        portfolio.refresh_from_db()
        return Segmentation.objects.active_in(portfolio)

    return refresh


def group_of(segmentation, key):
    return segmentation.portfolio.peer_groups.get(number=segmentation.members().get(entity__key=key).number)


def test_an_import_forms_groups_and_writes_one_event(refresh, loans):
    segmentation = refresh(loans)
    assert sorted(segmentation.profiles.values_list("size", flat=True)) == sorted(loans.truth.value_counts())
    assert Event.objects.filter(action="segmentation.published").count() == 1


def test_names_and_notes_survive_refreshes_and_movers_are_listed(refresh, loans, auditor):
    first = refresh(loans)
    stays, moves = loans[loans.truth == 0].company.iloc[:2]
    elsewhere = loans[loans.truth == 1].iloc[[0]]
    services.edit_group(
        user=auditor, group=group_of(first, stays), name="Bridging", notes="Ask Ann.", revision=0
    )

    second = refresh(elsewhere.assign(company=moves))
    assert (group_of(second, stays).name, group_of(second, stays).notes) == ("Bridging", "Ask Ann.")
    assert group_of(second, moves) == group_of(second, elsewhere.company.iloc[0])
    assert [(each.entity.key, each.moved_from) for each in second.movers()] == [
        (moves, group_of(second, stays).number)
    ]

    third = refresh(elsewhere.assign(company="new"))
    assert group_of(third, stays).name == "Bridging"
    assert not third.movers().exists()
    for model in (Placement, Cohort):
        assert set(model.objects.values_list("segmentation", flat=True)) == {second.pk, third.pk}


def test_a_refresh_keeps_the_chosen_settings_and_a_lost_group_its_notes(
    refresh, loans, portfolio, auditor, client_for
):
    group = group_of(refresh(loans), "E0")
    services.edit_group(user=auditor, group=group, name="Bridging", notes="Ask Ann.", revision=0)
    services.request_segmentation(
        user=auditor, portfolio=portfolio, method="hierarchical", k=1, columns=["x0"]
    )
    refresh()
    latest = refresh(loans.iloc[[0]].assign(company="new"))
    assert (latest.method, latest.k, latest.layout["used"]) == ("hierarchical", 1, ["x0"])
    assert group_of(latest, "E0").name == "All entities"
    assert "Ask Ann." in client_for(auditor).get(group.get_absolute_url()).text


def test_a_failed_segmentation_leaves_the_last_good_one(refresh, loans, portfolio, auditor, client_for):
    good = refresh(loans.assign(branch=7.0))
    job = services.request_segmentation(user=auditor, portfolio=portfolio, columns=["branch"])
    assert refresh() == good
    job.refresh_from_db()
    assert "branch has the same value in every row" in job.error
    page = client_for(auditor).get(good.get_absolute_url().replace("/peers/", "/peers/moved/")).text
    assert job.error in page
    assert "The last good groups are shown" in page


def test_impossible_settings_are_refused_at_once(refresh, loans, portfolio, auditor, viewer):
    refresh(loans)
    with pytest.raises(DataError, match="91 groups cannot be formed from 90 rows"):
        services.request_segmentation(user=auditor, portfolio=portfolio, k=91)
    with pytest.raises(UserError, match="method must be one of"):
        services.request_segmentation(user=auditor, portfolio=portfolio, method="magic")
    with pytest.raises(NotPermitted):
        services.request_segmentation(user=viewer, portfolio=portfolio)


def test_the_schedule_refreshes_only_groups_that_are_behind(refresh, loans, portfolio, auditor):
    first = refresh(loans)
    enqueue("peers.catch_up")
    assert refresh() == first

    load_frame(portfolio, auditor, loans.iloc[[0]].drop(columns="truth").assign(company="new"), period=None)
    cancel(user=auditor, job=Job.objects.active().get(kind=services.SEGMENT))
    assert refresh() == first
    enqueue("peers.catch_up")
    assert refresh().entity_count == 91


def test_two_editors_never_overwrite_each_other(refresh, loans, auditor, manager, client_for):
    group = group_of(refresh(loans), "E0")
    services.edit_group(user=manager, group=group, name="First", notes="", revision=0)
    with pytest.raises(Conflict):
        services.edit_group(user=auditor, group=group, name="Second", notes="", revision=0)

    typed = {"name": "Second", "notes": "My long note", "revision": 0}
    refused = client_for(auditor).post(group.get_absolute_url(), typed)
    assert "changed this group meanwhile" in refused.text
    assert "My long note" in refused.text
    client_for(auditor).post(group.get_absolute_url(), refused.context["form"].data)
    group.refresh_from_db()
    assert group.name == "Second"


def test_a_large_portfolio_gathers_small_changes_until_a_large_one_comes(
    portfolio, auditor, load, companies, segmentation, client_for, monkeypatch
):
    monkeypatch.setattr("finaudit.portfolios.gathering.ROWS_AN_HOUR", 100)
    for row in (0, 1):
        assert load(companies[row : row + 1].assign(Cash=1)) == segmentation
    assert Job.objects.active().count() == 1
    client = client_for(auditor)
    assert "are not in the groups and their counts yet" in client.get(segmentation.get_absolute_url()).text
    assert "has changed since" in client.get(f"/entities/{portfolio.entities.first().pk}/peers/").text
    assert load(companies.assign(Cash=2)).version == portfolio.version
    assert not Job.objects.active().exists()


def test_counts_made_from_the_outcome_form_no_groups(refresh, loans, portfolio, auditor):
    portfolio.entity_kind = "person"
    portfolio.save()
    table = loans.drop(columns="truth").assign(suspect=[1] * 4 + [None] * 86, emails_to_suspects=range(90))
    load_frame(portfolio, auditor, table, period=None, outcome="suspect")
    segmentation = refresh()
    assert segmentation.layout["used"] == ["x0", "x1", "x2", "x3"]
    assert "%" not in "".join(segmentation.profiles.values_list("outcomes", flat=True))


def test_umap_is_offered_only_where_it_is_installed(portfolio, auditor, monkeypatch):
    monkeypatch.setattr(services, "find_spec", lambda name: None)
    assert [name for name, _ in SettingsForm(None, None).fields["projection"].choices] == ["pca", "tsne"]
    with pytest.raises(UserError, match=r"must be one of pca, tsne\.$"):
        services.request_segmentation(user=auditor, portfolio=portfolio, projection="umap")
    monkeypatch.setattr(services, "find_spec", lambda name: name == "umap")
    assert ("umap", "UMAP") in SettingsForm(None, None).fields["projection"].choices
