"""Cases against a real ranking."""

import pytest
from django.urls import reverse

from finaudit.cases.basis import Picture, take_basis
from finaudit.cases.fingerprints import case_fingerprints
from finaudit.cases.models import Basis, Case, Dismissal, Notification, State
from finaudit.cases.services import work
from finaudit.cases.services.dismissals import dismiss_entities, has_risen
from finaudit.cases.services.opening import open_case, open_cases
from finaudit.demo.cases import seed
from finaudit.demo.runner import Demo
from finaudit.errors import Conflict
from finaudit.risk.models import Score
from finaudit.risk.signals import collecting_references
from finaudit.trail.verification import faults
from tests.cases import steps


@pytest.fixture
def top(rank, portfolio):
    rank()
    return [score.entity for score in Score.objects.listed_in(portfolio)]


def test_a_case_keeps_what_its_author_saw(top, rank, portfolio, engagement, auditor, manager, client_for):
    """Rule 8: re-importing and retraining change no case, note or decision."""
    case = open_case(user=auditor, engagement=engagement, entity=top[0])
    work.add_note(user=auditor, case=case, text="As I saw it")
    steps.approve(steps.submit(case, auditor), manager)
    seen, before = Picture(case.basis), case_fingerprints(Case.objects.all())
    assert case.score == pytest.approx(Score.objects.listed_in(portfolio).get(entity=top[0]).score)
    assert all([seen.reasons, seen.bars, seen.figures, seen.peer_rows, seen.provenance])

    rank(seed=1)

    assert case.score != pytest.approx(Score.objects.listed_in(portfolio).get(entity=top[0]).score)
    assert case_fingerprints(Case.objects.all()) == before
    run = case.basis.risk["run"]
    spared = {cited for _, each in collecting_references.send(None, portfolio=portfolio) for cited in each}
    assert {run["id"], run["snapshot_sha256"]} <= spared
    client = client_for(auditor)
    assert client.get(case.get_absolute_url()).context["then"].figures == seen.figures
    changes = client.get(reverse("cases:since", args=[case.pk])).context["changes"]
    assert {"Score", "Rank", seen.figures[0][0]} <= {name for name, _, _ in changes}


@pytest.mark.parametrize("count", [1, 12])
def test_no_case_freezes_a_ranking_that_its_author_never_saw(
    top, rank, portfolio, engagement, auditor, client_for, run_jobs, count
):
    client, url = client_for(auditor), reverse("cases:open", args=[portfolio.pk])
    chosen = {"entity": [entity.pk for entity in top[:count]]}
    seen = client.get(url, chosen).context["form"]["ranking_seen"].value()
    typed = chosen | {"confirmed": 1, "engagement": engagement.pk, "tags": "kept"}
    rank(seed=1)

    again = client.post(url, typed | {"ranking_seen": seen})
    assert (again.status_code, Case.objects.count()) == (409, 0)
    assert 'value="kept"' in again.text
    client.post(url, typed | {"ranking_seen": again.context["form"]["ranking_seen"].value()})
    run_jobs()
    shown = {score.entity_id: pytest.approx(score.score) for score in again.context["scores"]}
    assert dict(Case.objects.values_list("entity", "score")) == shown
    with pytest.raises(Conflict, match="ranking has changed"):
        open_cases(user=auditor, engagement=engagement, entities=top[-1:], ranking_seen=seen)


def test_a_rule_opens_one_case_for_each_entity_that_enters_the_band(
    top, rank, portfolio, engagement, manager, run_jobs
):
    def high():
        return set(Score.objects.listed_in(portfolio).filter(band="high").values_list("entity", flat=True))

    first = high() - {top[0].pk}
    dismiss_entities(user=manager, portfolio=portfolio, entities=top[:1], reason="Known")
    steps.configure(engagement, manager, rule="high")
    run_jobs()
    assert {case.entity_id for case in Case.objects.filter(opened_by=None)} == first
    assert Notification.objects.visible_to(manager).count() == 1
    rank(seed=1)
    assert high() - first
    assert sorted(Case.objects.values_list("entity", flat=True)) == sorted(first | high() - {top[0].pk})


def test_a_large_selection_is_a_job_that_skips_open_cases(
    top, portfolio, engagement, auditor, client_for, run_jobs
):
    open_case(user=auditor, engagement=engagement, entity=top[0])
    form = {
        "confirmed": 1,
        "engagement": engagement.pk,
        "assignee": auditor.pk,
        "due_date": "2030-01-31",
        "tags": "a",
    }
    client_for(auditor).post(
        reverse("cases:open", args=[portfolio.pk]), form | {"entity": [e.pk for e in top[:12]]}
    )
    (job,) = run_jobs()
    assert job.result == {"opened": 11, "already_open": 1}
    assert Case.objects.filter(assignee=auditor, due_date="2030-01-31", tags__name="a").count() == 11


@pytest.mark.parametrize(
    ("score", "band", "kind", "returns"),
    [
        (0.18, "medium", "probability", False),  # odds of 1/9 double at 2/11
        (0.19, "medium", "probability", True),
        (0.12, "high", "probability", False),  # and rise by a quarter at 5/41
        (0.13, "high", "probability", True),
        (0.30, "low", "probability", False),
        (0.90, "medium", "percentile", False),
        (0.97, "high", "percentile", True),
    ],
)
def test_what_counts_as_a_material_rise(score, band, kind, returns):
    assert (
        has_risen(Dismissal(score=0.1, band="medium", score_kind="probability"), score, band, kind) == returns
    )


def test_dismissed_entities_come_back_only_when_their_risk_rises(top, rank, portfolio, auditor, client_for):
    def ranking(**query):
        return client_for(auditor).get(reverse("risk:ranking", args=[portfolio.pk]), query).text

    assert top[0].get_absolute_url() in ranking()
    dismiss_entities(user=auditor, portfolio=portfolio, entities=top, reason="Known")
    assert top[0].get_absolute_url() not in ranking()
    assert top[0].get_absolute_url() in ranking(case="dismissed")
    rank(seed=1)
    back = Dismissal.objects.exclude(lifted_at=None)
    assert 0 < back.count() < len(top) / 2
    assert not back.filter(entity=top[0])
    assert all(Score.objects.listed_in(portfolio).get(entity=d.entity).score > d.score for d in back)


def test_the_ranking_does_not_betray_a_closed_teams_case(
    top, portfolio, engagement, auditor, manager, partner, client_for
):
    engagement = steps.configure(engagement, manager, team_only=True, team=[auditor])
    case = open_case(user=auditor, engagement=engagement, entity=top[0])
    url = reverse("risk:ranking", args=[portfolio.pk])
    for user, sees in [(auditor, True), (partner, False)]:
        client = client_for(user)
        assert (f'"{case.get_absolute_url()}"' in client.get(url).text) == sees
        assert (f'"{top[0].get_absolute_url()}"' in client.get(url, {"case": "open"}).text) == sees
        uncovered = client.get(reverse("cases:dashboard", args=[portfolio.pk])).context["uncovered"]
        assert (top[0] not in [score.entity for score in uncovered]) == sees
    with pytest.raises(Conflict):
        dismiss_entities(user=auditor, portfolio=portfolio, entities=top[:1], reason="Known")
    assert dismiss_entities(user=partner, portfolio=portfolio, entities=top[:1], reason="Known")
    assert f'"{top[0].get_absolute_url()}"' in client_for(auditor).get(url).text


def test_an_analytical_review_becomes_evidence(top, engagement, auditor, client_for):
    client, url = client_for(auditor), reverse("cases:attach-review", args=[top[0].pk]) + "?threshold=25"
    assert "has no open case" in client.get(url).text
    case = open_case(user=auditor, engagement=engagement, entity=top[0])
    client.post(url, {"case": case.pk})
    assert "more than 25%" in case.evidence.get().description


def test_the_demo_has_a_case_in_every_state(top, portfolio, auditor, manager):
    demo = Demo(auditor, manager)
    demo.portfolio = portfolio
    seed(demo)
    assert set(Case.objects.values_list("state", flat=True)) == set(State.values)
    assert list(faults()) == []


def test_a_figure_frozen_as_a_fraction_has_not_changed_by_gaining_its_sign(top):
    basis = take_basis(top[0])

    def picture(**figures):
        risk = basis.risk | {"figures": [{"label": name, "text": text} for name, text in figures.items()]}
        return Picture(Basis(risk=risk, peers=basis.peers))

    then = picture(rate="0.117", margin="0.2", grade="A")
    changes = picture(rate="11.7%", margin="21%", grade="5%").since(then)
    assert changes == [("margin", "0.2", "21%"), ("grade", "A", "5%")]
