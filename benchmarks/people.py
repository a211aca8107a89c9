"""Ranking the Enron insiders from pay and mail, and what ten times the messages cost.

The peer is a logistic regression on ranks, given the same columns and the same in-fold links.
"""

import gzip
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import measure, print_table, shared_data
from finaudit.readers.files import open_table
from finaudit.readers.messages.reading import read_messages
from finaudit.readers.observations.proposal import guess
from finaudit.readers.observations.reading import read
from scoring.dataset import Dataset
from scoring.inputs.families import Facts
from scoring.inputs.rows import entity_ids
from scoring.people.mail import Mail, address_book, with_mail

SEEDS, DRAWS, SHUFFLES = 5, 10, 20


def insiders(folder: Path) -> Dataset:
    """Read as `finaudit rank --messages` reads them, without the counts that were made from the outcome."""
    table = open_table(folder / "insiders.csv")
    found = read(table, guess(table)[1])
    book = address_book(found.dataset.keys, found.emails)
    dataset = with_mail(found.dataset, read_messages(folder / "messages.csv.gz").messages, book)
    return replace(dataset, columns=dataset.columns.drop(columns=dataset.columns.filter(like="poi").columns))


def finaudit_scores(dataset: Dataset, outcome: np.ndarray, seed: int) -> np.ndarray:
    from scoring.ranking import rank
    from scoring.settings import Settings

    return rank(replace(dataset, outcome=pd.Series(outcome)), Settings(seed=seed)).scores.score


def peer_scores(dataset: Dataset, outcome: np.ndarray, seed: int) -> np.ndarray:
    """Held out in ten folds. With blank outcomes, it is fitted once and takes them for "no"."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold

    mail = dataset.family(Mail)
    assert mail
    ids, target, scores = entity_ids(dataset), outcome == 1, np.zeros(len(dataset))
    everyone = np.arange(len(ids))
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    for train, test in [(everyone, everyone)] if np.isnan(outcome).any() else folds.split(ids, target):
        links = mail.from_cases(ids[train][target[train]]).at(ids)
        ranks = pd.DataFrame(np.hstack([dataset.columns, links])).rank(pct=True).fillna(0).to_numpy()
        scores[test] = LogisticRegression().fit(ranks[train], target[train]).predict_proba(ranks[test])[:, 1]
    return scores


def accuracy(dataset: Dataset, score: Callable[[Dataset, np.ndarray, int], np.ndarray]) -> list[float]:
    from sklearn.metrics import average_precision_score, roc_auc_score

    truth, random = np.asarray(dataset.outcome, float), np.random.default_rng(0)
    held_out = [score(dataset, truth, seed) for seed in range(SEEDS)]
    halves, shuffles = [], []
    for _ in range(DRAWS):
        marked = np.isin(
            np.arange(len(truth)), random.choice(np.flatnonzero(truth), int(truth.sum()) // 2, False)
        )
        halves.append(roc_auc_score(truth[~marked], score(dataset, np.where(marked, 1, np.nan), 0)[~marked]))
    for seed in range(SHUFFLES):
        shuffled = random.permutation(truth)
        shuffles.append(roc_auc_score(shuffled, score(dataset, shuffled, seed)))
    results = [
        [measured(truth, scores) for scores in held_out]
        for measured in (roc_auc_score, average_precision_score)
    ]
    return [float(np.mean(values)) for values in (*results, halves, shuffles)]


def import_and_rank(people: Path, messages: Path) -> None:
    """Print the seconds from the upload of the messages to the end of every job that it sets off."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "finaudit.settings"
    django.setup()
    from django.core.files import File
    from django.core.management import call_command

    from finaudit.accounts.models import User
    from finaudit.jobs.runner import run_pending
    from finaudit.people.services import import_messages
    from finaudit.portfolios.imports.uploads import confirm_import, upload_file
    from finaudit.portfolios.services import create_portfolio

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("benchmark@example.com")
    portfolio = create_portfolio(user=user, name="Benchmark", entity_kind="person")
    with people.open("rb") as table, messages.open("rb") as mail:
        confirm_import(user=user, upload=upload_file(user=user, portfolio=portfolio, file=File(table)))
        run_pending()
        start = time.perf_counter()
        import_messages(user=user, portfolio=portfolio, file=File(mail))
    assert not any(job.error for job in run_pending())
    print(time.perf_counter() - start, portfolio.directories.get(is_current=True).totals["deliveries"])


def cost(folder: Path, times: int) -> tuple[float, float, float]:
    """Deliveries, seconds and peak megabytes, for that many copies of the messages under new ids."""
    header, *lines = gzip.decompress((folder / "messages.csv.gz").read_bytes()).splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as home:
        with (path := Path(home, "messages.csv")).open("wb") as file:
            file.write(header)
            file.writelines(b"%d%b" % (copy, line) for copy in range(times) for line in lines)
        os.environ["FINAUDIT_HOME"] = home
        taken = measure(sys.executable, "-m", "benchmarks.people", folder / "insiders.csv", path)
    seconds, deliveries = map(float, taken.output.split())
    return deliveries, seconds, taken.megabytes


def main() -> None:
    folder = shared_data() / "enron"
    os.environ.pop("DATABASE_URL", None)
    costs = [cost(folder, times) for times in (1, 10)]
    dataset = insiders(folder)
    sent, published = (
        Facts.of(dataset, [], np.arange(0)).read(dataset)["mail:sent"],
        dataset.columns.from_messages,
    )
    print(f"Sent counts are as published for {(published == sent).sum()} of {published.count()} people.\n")
    measures = {
        f"Held-out AUC, mean of {SEEDS} seeds": "0.85",
        "Held-out average precision": "0.42",
        f"AUC with half of the cases marked, mean of {DRAWS} draws": "0.78",
        f"AUC on shuffled outcomes, mean of {SHUFFLES}": "about 0.5",
    }
    results = zip(
        measures.items(), accuracy(dataset, finaudit_scores), accuracy(dataset, peer_scores), strict=True
    )
    print_table(
        ["Measure", "Target", "FinAudit", "Logistic on ranks", "Ratio"],
        [[*named, f"{ours:.3f}", f"{peer:.3f}", f"{ours / peer:.2f}"] for named, ours, peer in results],
    )
    print_table(
        ["Deliveries imported and ranked", "Seconds", "Ratio", "Peak MB"],
        [
            [f"{count:,.0f}", f"{seconds:.1f}", f"{seconds / costs[0][1]:.1f}", f"{peak:,.0f}"]
            for count, seconds, peak in costs
        ],
    )


if __name__ == "__main__":
    import_and_rank(*map(Path, sys.argv[1:])) if sys.argv[1:] else main()
