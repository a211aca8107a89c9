from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from finaudit.cli import main
from finaudit.demo.people import generate_staff
from finaudit.readers.messages.reading import read_message_records, read_messages
from scoring.dataset import Dataset
from scoring.inputs.families import Facts
from scoring.model import Model
from scoring.people.mail import address_book, with_mail
from scoring.ranking import rank
from scoring.settings import Method, Settings


@pytest.fixture(scope="module")
def staff():
    return generate_staff(people=132, messages=5000)


@pytest.fixture(scope="module")
def dataset(staff):
    """Only the mail can tell the ring: salaries are drawn alike for everyone."""
    records = staff.messages.astype(str).to_dict("records")
    table = Dataset(staff.pay.Employee, staff.pay[["Salary"]], outcome=pd.Series(staff.ring, dtype=float))
    return with_mail(table, read_message_records(records).messages, address_book(table.keys, staff.pay.Email))


def test_each_fold_counts_links_to_its_own_training_cases_only(dataset, staff):
    ranker = rank(dataset, Settings()).model.ranker
    table = ranker.design.table(dataset, {})
    held_out = ranker.folds.held_out[:, table.trained]
    for number, fold in enumerate(ranker.folds.models):
        dealing, own = divmod(number, ranker.folds.count)
        cases = set(staff.pay.Email[staff.ring & (held_out[dealing] != own)])
        mail = staff.messages
        hit = (
            mail[["to", "cc", "bcc"]]
            .apply(lambda to, c=cases, s=mail["from"]: to.isin(c) & (to != s))
            .any(axis=1)
        )
        expected = hit.groupby(mail["from"]).mean().reindex(staff.pay.Email)
        np.testing.assert_allclose(fold.preparation.learnt[0].apply(table)[0][:, 0], expected)


def test_shuffled_outcomes_score_like_chance(dataset):
    shuffled = [np.random.default_rng(seed).permutation(132) % 4 == 0 for seed in range(10)]
    runs = [rank(replace(dataset, outcome=pd.Series(y, dtype=float)), Settings()) for y in shuffled]
    assert np.mean([run.report.validation.auc.value for run in runs]) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("method", [Method.SUPERVISED, Method.LIKENESS, Method.CONCERN])
def test_mail_finds_the_ring_and_a_stored_model_needs_no_messages(dataset, staff, method):
    known = {Method.SUPERVISED: np.ones(132, bool), Method.LIKENESS: staff.pay.Involved == "yes"}
    outcome = dataset.outcome.where(known.get(method, np.zeros(132, bool)))
    run = rank(replace(dataset, outcome=outcome), Settings())
    fair = outcome.isna() | (method is Method.SUPERVISED)
    assert run.report.method is method
    assert roc_auc_score(staff.ring[fair], run.scores.score[fair]) > (
        0.7 if method is Method.CONCERN else 0.9
    )
    top = int(run.scores.score.argmax())
    (alone,) = Model.from_bytes(run.model.to_bytes()).explain(replace(dataset.take([top]), families=()), [0])
    assert (alone.score, alone.reasons) == (pytest.approx(run.scores.score[top]), run.scores.reasons[top])


def test_a_share_that_is_nil_for_everyone_else_leads_the_reasons():
    staff = [f"p{number}@firm.example" for number in range(16)]
    pairs = [(one, other) for one in staff for other in staff if one != other]
    pairs += [(staff[3], "buyer@outside.example")] * 20
    records = [
        {"from": one, "to": other, "time": f"2025-03-04 10:{at // 60:02}:{at % 60:02}"}
        for at, (one, other) in enumerate(pairs)
    ]
    keys = pd.Series(staff)
    table = Dataset(keys, pd.DataFrame(index=keys.index))
    run = rank(with_mail(table, read_message_records(records).messages, address_book(keys, None)), Settings())
    assert run.scores.reasons[3][0].sentence.startswith("57% of sent messages go outside")
    assert all(each.value != each.peer_value for row in run.scores.reasons for each in row[1:])


def test_enron_sent_counts_equal_the_published_ones(shared_data):
    people = pd.read_csv(shared_data / "enron" / "insiders.csv").dropna(subset="from_messages").reset_index()
    messages = read_messages(shared_data / "enron" / "messages.csv.gz").messages
    dataset = with_mail(
        Dataset(people.name, people[[]]), messages, address_book(people.name, people.email_address)
    )
    sent = Facts.of(dataset, [], np.arange(86)).read(dataset)["mail:sent"]
    assert (len(people), sent.tolist()) == (86, people.from_messages.tolist())


def test_the_command_replaces_counts_that_were_made_from_the_outcome(staff, tmp_path, capsys):
    pay, mail, out = (str(tmp_path / name) for name in ("pay.csv", "mail.csv", "out.csv"))
    staff.pay.assign(emails_to_involved=staff.ring * 9 + np.arange(132) % 11).to_csv(pay, index=False)
    staff.messages.to_csv(mail, index=False)
    command = ["rank", pay, "--id", "Employee", "--outcome", "Involved", "--out", out]
    assert not main(command)
    assert "made with everyone's outcome" in capsys.readouterr().err
    assert not main([*command, "--messages", mail])
    assert "emails_to_involved is left out" in capsys.readouterr().err
    reasons = pd.read_csv(out).filter(like="reason").to_csv()
    assert "persons of interest" in reasons
    assert "emails_to_involved" not in reasons
    assert main([*command, "--messages", mail, "--ignore", "Email"]) == 2
    assert "needs a column of email addresses" in capsys.readouterr().err
