"""A ranking that is revised in place against one that is scored afresh."""

import csv
import io
from collections import Counter
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage
from sklearn.metrics import roc_auc_score

from finaudit.cases.models import Dismissal, Notification
from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.cases.services.opening import as_seen, latest_scores, open_case, open_cases
from finaudit.errors import Conflict
from finaudit.portfolios.data.corrections import set_exclusion
from finaudit.portfolios.data.entity_merging import change_key
from finaudit.portfolios.data.snapshots import take_snapshot
from finaudit.portfolios.data.tables import portfolio_table
from finaudit.portfolios.imports.undoing import can_undo, undo_import
from finaudit.risk import exports, orders, places, retraining, revising, services
from finaudit.risk.banding import saved_choice
from finaudit.risk.filters import RankingFilter
from finaudit.risk.governance import tidying
from finaudit.risk.models import Backtest, Score
from finaudit.risk.signals import ranking_published
from finaudit.risk.stored_runs import load_model
from finaudit.risk.stored_scores import listed_rows, load_scores, period_ends
from finaudit.risk.totals import RankingOverview
from finaudit.trail.verification import faults
from tests.risk.companies import companies, load, ranked, run_ranking
from tests.risk.loans import loans, ranked_loans, trained
from tests.support.clock import later


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    monkeypatch.setattr(retraining, "SMALL", 0)
    monkeypatch.setattr(places, "STEP", 3)
    monkeypatch.setattr("finaudit.risk.filters.FEW_IN_BAND", 10)


def scored_afresh(ranking, portfolio):
    """By entity and period: the score, band, reasons, whether it is listed, and the priority."""
    frozen = portfolio_table(portfolio)
    model = load_model(ranking.run).check_drift(frozen.dataset)[0]
    priority = model.ranker.assess(frozen.dataset, model.muted).priority
    scores = saved_choice(ranking.run).applied(model, ranking.run, frozen, priority).score(frozen.dataset)
    reasons = [[reason.sentence for reason in own] for own in scores.reasons]
    rows = zip(scores.score, scores.band, reasons, listed_rows(frozen), priority, strict=True)
    return dict(zip(zip(frozen.entity_ids, period_ends(frozen.dataset), strict=True), rows, strict=True))


def assert_as_if_scored_afresh(portfolio, user):
    ranking = run_ranking(portfolio)
    assert ranking.version == portfolio.version
    fresh = scored_afresh(ranking, portfolio)
    in_order = sorted(fresh, key=lambda row: (-np.nan_to_num(fresh[row][4], nan=-1), row))
    dismissed = set(Dismissal.objects.standing().values_list("entity", flat=True))
    assert [end for end, _ in ranking.periods] == sorted({end for _, end in fresh if end}, reverse=True)
    for period in ["", "all", *[end for end, _ in ranking.periods[:1]]]:
        rows = [row for row in in_order if (period in ("all", row[1]) if period else fresh[row][3])]
        expected = [
            (row, *((None, None) if np.isnan(fresh[row][0]) else (rank, fresh[row][0])), *fresh[row][1:3])
            for rank, row in enumerate(rows, 1)
            if row[0] not in dismissed
        ]
        chosen = RankingFilter.of(portfolio, user, {"period": period})
        assert expected == [
            ((s.entity_id, str(s.period_end or "")), s.rank, s.score, s.band, [r["text"] for r in s.reasons])
            for s in chosen.scores_at(list(chosen.places()))
        ]
        bands = RankingOverview.of(chosen).bands
        assert +Counter({band: total.rows for band, total in bands.items()}) == Counter(
            e[3] for e in expected
        )
        if not period:
            assert_other_orders(portfolio, user, len(expected))
        for band in ("high", "low"):
            chosen = RankingFilter.of(portfolio, user, {"period": period, "band": band, "sort": "entity"})
            ranks = [score.rank for score in chosen.scores_at(list(chosen.places()))]
            assert sorted(ranks) == [each[1] for each in expected if each[3] == band]
    return ranking


def assert_other_orders(portfolio, user, count):
    for sort, key in (("entity", lambda s: str(s.entity).casefold()), ("change", lambda s: -(s.change or 0))):
        scores = RankingFilter.of(portfolio, user, {"sort": sort}).scores().select_related("entity")
        values = list(map(key, scores))
        assert (len(values), values) == (count, sorted(values))


@pytest.mark.parametrize(("seed", "outcomes"), [(0, True), (1, False)])
def test_after_any_changes_the_ranking_is_that_of_a_full_scoring(
    portfolio, manager, monkeypatch, seed, outcomes
):
    for module, limit in ((retraining, "MOST_UNSEEN_OUTCOMES"), (revising, "MOST_RESCORED")):
        monkeypatch.setattr(module, limit, 1)
    random, table = np.random.default_rng(seed), companies(130, 3, seed=seed)
    weak = (table.Cash / table.Revenue).rank(pct=True) + random.normal(0, 0.1, len(table)) < 0.2
    failed = weak.astype(float).where(table.Year < table.Year.max())
    table = table.assign(Failed=failed) if outcomes else table.drop(columns="Failed")
    newcomers = iter(table.Company.unique()[110:])
    stored = table[table.Company.isin(table.Company.unique()[:110])]
    first = ranked(portfolio, manager, stored)
    assert (first.run.summary["method"] == "supervised") is outcomes

    def any_row(**changes):
        row = stored.sample(1, random_state=random).assign(**changes)
        load(portfolio, manager, row.assign(Revenue=row.Revenue * random.uniform(0.3, 2)))

    def undo():
        any_row(Name="Passing", **{"Company": "Passing"} if random.integers(2) else {})
        run_ranking(portfolio)
        upload = portfolio.imports.latest("pk")
        assert can_undo(upload)
        undo_import(user=manager, upload=upload)

    def save_bands():
        medium, high = np.sort(random.choice(load_scores(first).score.dropna(), 2))
        services.save_bands(user=manager, run=first.run, high=high, medium=medium)

    def dismiss():
        shown = RankingFilter.of(portfolio, manager, {}).scores()[int(random.integers(8))]
        dismiss_entities(user=manager, portfolio=portfolio, entities=[shown.entity], reason="Sold")

    def listed():
        return Score.objects.listed_in(portfolio)[int(random.integers(40))]

    def outcome():
        score = listed()
        row = {"Company": score.entity.key, "Year": score.period_end.year, "Failed": random.integers(2)}
        load(portfolio, manager, pd.DataFrame([row | {"Name": score.entity.name}]))

    def exclude():
        set_exclusion(user=manager, entity=listed().entity, excluded=True, reason="Sold")

    def rekey():
        change_key(user=manager, entity=listed().entity, key=f"New {portfolio.version}", reason="Typed")

    changes = [
        any_row,
        lambda: any_row(Name=f"Renamed {random.integers(99)}"),
        lambda: any_row(Year=table.Year.max() + 1, **{"Failed": np.nan} if outcomes else {}),
        lambda: load(portfolio, manager, table[table.Company == next(newcomers)]),
        undo,
        save_bands,
        lambda: services.set_capacity(user=manager, run=first.run, capacity=int(random.integers(1, 30))),
        lambda: services.save_bands(user=manager, run=first.run, high=None, medium=None),
        dismiss,
        *([outcome, exclude] if outcomes else [rekey]),
    ]
    for place in random.permutation([*range(len(changes)), 0, 5, 6, 8]):
        changes[place]()
        assert assert_as_if_scored_afresh(portfolio, manager) == first


def test_ties_exclusions_and_a_column_that_changes_meaning(portfolio, manager):
    table = loans(300, known=296).round()
    first = ranked_loans(portfolio, manager, table)
    services.set_capacity(user=manager, run=first.run, capacity=2)
    more = loans(12, known=0, seed=1).round()
    ranked_loans(portfolio, manager, more[:2].assign(debt=1e6))
    for excluded in (True, False):
        set_exclusion(user=manager, entity=portfolio.entities.last(), excluded=excluded, reason="Sold")
        assert assert_as_if_scored_afresh(portfolio, manager) == first
    ranked_loans(portfolio, manager, more.assign(debt=1e6))
    after = assert_as_if_scored_afresh(portfolio, manager)
    assert (after.run, after.muted) == (first.run, {"": {"debt": "unit"}})


def test_keys_fall_with_the_value_and_each_cut_off_parts_them():
    random = np.random.default_rng(0)
    values = np.concatenate(
        [random.normal(size=200) * 10.0 ** random.integers(-300, 300, 200), [0, -0.0] * 9]
    )
    values[:5] = np.nan
    entities, ends = random.permutation(len(values)) * 2**26, np.full(len(values), "9999-12-31", object)
    keys = np.array(orders.falling(values, entities, ends))
    assert keys.argsort().tolist() == np.lexsort((entities, -values)).tolist()
    for least in values[5:]:
        assert ((keys < orders.end_of(least)) == (values >= least)).all()
    assert (keys > orders.end_of()).sum() == 5


def test_a_few_outcomes_are_back_tested_and_many_are_learnt(portfolio, manager, monkeypatch):
    monkeypatch.setattr(retraining, "MOST_UNSEEN_OUTCOMES", 0.4)
    first = ranked_loans(portfolio, manager, loans())
    then = dict(first.scores.values_list("entity__key", "score"))
    arrived = loans(known=230)[200:230]
    assert ranked_loans(portfolio, manager, arrived.assign(debt=9 * arrived.bad)) == first
    assert first.scores.filter(is_listed=True).count() == 70
    services.enqueue(services.BACKTEST, portfolio=portfolio)
    run_ranking(portfolio)
    area = roc_auc_score(arrived.bad, [then[key] for key in arrived.loan])
    assert Backtest.objects.get().result["auc"]["value"] == pytest.approx(area)
    assert ranked_loans(portfolio, manager, loans(known=290)[230:290]).run != first.run


def test_each_move_between_bands_is_told_once(portfolio, ranking, manager):
    told = []

    def listen(moves, **_):
        told.extend((each["entity"], each["previous_band"], each["band"]) for each in moves.changes())

    ranking_published.connect(listen)
    for change in (
        lambda: services.set_capacity(user=manager, run=ranking.run, capacity=30),
        lambda: ranked_loans(portfolio, manager, loans()[290:293].assign(debt=3.0, income=-3.0)),
        lambda: services.save_bands(user=manager, run=ranking.run, high=0.9, medium=0.8),
    ):
        before = {score.entity_id: score.band for score in Score.objects.of(portfolio)}
        told.clear()
        change()
        run_ranking(portfolio)
        now = Score.objects.of(portfolio)
        assert {score.entity_id: score.previous_band for score in now} == before
        assert told == [
            (s.entity_id, before[s.entity_id], s.band) for s in now if before[s.entity_id] != s.band
        ]
        assert told
    ranking_published.disconnect(listen)


@pytest.mark.parametrize("at_once", [7, 5000])
def test_an_export_has_the_ranks_and_reasons_of_the_page(
    portfolio, ranking, manager, client_for, monkeypatch, at_once
):
    monkeypatch.setattr(exports, "_ROWS_AT_ONCE", at_once)
    services.save_bands(user=manager, run=ranking.run, high=0.5, medium=0.01)
    run_ranking(portfolio)
    page, query = f"/portfolios/{portfolio.pk}/ranking/", {"sort": "entity", "band": "medium"}
    shown = client_for(manager).get(page, query).context["page"].rows
    content = client_for(manager).get(f"{page}export/", query).getvalue().decode("utf-8-sig")
    assert [(int(row["rank"]), row["reason_1"]) for row in csv.DictReader(io.StringIO(content))][:50] == [
        (score.rank, score.reasons[0]["text"] if score.reasons else "") for score in shown
    ]


def test_a_case_names_the_changes_that_it_saw_and_minds_only_its_own(portfolio, ranking, manager):
    entities, engagement = list(portfolio.entities.order_by("pk")[290:292]), portfolio.engagements.get()
    seen = as_seen(entities, latest_scores(portfolio, entities))
    revised = ranked_loans(portfolio, manager, loans()[291:292].assign(debt=4.0))
    [case] = open_cases(user=manager, engagement=engagement, entities=entities[:1], ranking_seen=seen).cases
    assert case.basis.risk["run"]["version"] == portfolio.version == ranking.version + 1
    assert case.basis.risk["run"]["data_sha256"] == revised.sha256 != ranking.sha256
    with pytest.raises(Conflict, match="ranking has changed"):
        open_cases(user=manager, engagement=engagement, entities=entities[1:], ranking_seen=seen)


def test_what_is_superseded_goes_unless_something_refers_to_it(portfolio, ranking, manager, monkeypatch):
    cited, between, last = (ranked_loans(portfolio, manager, loans(60, 0, seed)) for seed in (1, 2, 3))
    assert not portfolio.rankings.filter(pk=cited.pk, scores__isnull=False).exists()
    open_case(user=manager, engagement=portfolio.engagements.get(), entity=portfolio.entities.first())
    ranked_loans(portfolio, manager, loans(1, 0, 4))
    idle = take_snapshot(portfolio)
    ranked_loans(portfolio, manager, loans(1, 0, 5))
    trained(portfolio, manager, activate=True, model="lda")
    monkeypatch.setattr(tidying, "GRACE", timedelta())
    services.enqueue("risk.find_leftovers")
    current = run_ranking(portfolio)
    assert list(portfolio.rankings.order_by("pk")) == [ranking, last, current]
    assert Score.objects.exclude(ranking=current).count() == 0
    assert len(load_scores(portfolio.rankings.get(pk=last.pk))) == 482
    assert not any(default_storage.exists(s.file.name) for s in (between.snapshot, idle))
    assert (tidying.untidy_portfolios(), list(faults())) == ([], [])


def test_a_row_that_was_learnt_is_learnt_again_under_its_new_key(portfolio, ranking, manager):
    for key, same_run in (("L0-250", True), ("L0-0", False)):
        change_key(user=manager, entity=portfolio.entities.get(key=key), key=f"New {key}", reason="Typed")
        assert (run_ranking(portfolio).run == ranking.run) is same_run


def test_a_feed_tells_a_member_once_an_hour_until_they_read_it(portfolio, ranking, manager):
    def told_after(seed):
        ranked_loans(portfolio, manager, loans(1, 0, seed).assign(debt=3.0, income=-3.0))
        return [each.text.split()[0] for each in Notification.objects.filter(recipient=manager)]

    assert [told_after(seed) for seed in (1, 2)] == [["1"], ["Several"]]
    with later(minutes=61):
        assert told_after(3) == ["1", "Several"]
        Notification.objects.update(read_at=ranking.published_at)
        assert told_after(4) == ["1", "1", "Several"]


def test_pages_say_how_old_the_ranking_and_its_drift_are(portfolio, ranking, manager, client_for):
    assert "small changes since" not in client_for(manager).get(ranking.run.get_absolute_url()).text
    with later(days=40):
        revised, client = ranked_loans(portfolio, manager, loans(1, 0, 1)), client_for(manager)
        assert f"ranked {revised.updated_at.day} {revised.updated_at:%b %Y}" in client.get("/").text
        assert "small changes since" in client.get(ranking.run.get_absolute_url()).text


def test_an_export_whose_ranking_has_gone_says_so(portfolio, ranking, manager):
    sheet = exports.ranking_sheet(RankingFilter.of(portfolio, manager, {}))
    for seed in (1, 2):
        ranked_loans(portfolio, manager, loans(60, 0, seed))
    with pytest.raises(Conflict, match="Export it again"):
        list(sheet.rows)
