import numpy as np
import pandas as pd
import pytest

from finaudit.readers.messages.reading import read_message_records
from scoring.dataset import Dataset
from scoring.inputs.families import Facts
from scoring.inputs.rows import entity_ids
from scoring.people.mail import Mail, address_book, with_mail
from scoring.people.pay import Pay

NAN = np.nan
BOOK = {"a@x.org": "A", "a@home.net": "A", "b@x.org": "B", "c@x.org": "C", "d@x.org": "D"}
MAIL = [
    {"from": "a@x.org", "to": "b@x.org; c@x.org", "time": "2023-03-06 10:00"},
    {"from": "a@home.net", "to": "b@x.org", "bcc": "z@home.net", "time": "2024-03-09 10:00"},  # a Saturday
    {"from": "b@x.org", "to": "a@x.org; a@home.net", "cc": "b@x.org", "time": "2024-03-11 19:00"},
    {"from": "desk@eu.x.org", "to": "a@x.org; b@x.org"},
    {"from": "c@x.org", "to": "desk@eu.x.org", "time": "2024-12-31 08:00"},
]


def staff(keys="ABCD", **fields):
    dataset = Dataset(pd.Series(list(keys)), pd.DataFrame(index=range(len(keys))), **fields)
    return with_mail(dataset, read_message_records(MAIL).messages, BOOK)


def facts(dataset, cases=None):
    return Facts.of(dataset, [], np.arange(len(dataset)), cases).read(dataset)


@pytest.mark.parametrize(
    ("code", "expected"),
    {
        "sent": [2, 1, 1, NAN],
        "received": [2, 3, 1, NAN],
        "contacts": [4, 2, 2, NAN],
        "reciprocity": [1 / 4, 1 / 2, 0, NAN],
        "external": [1 / 2, 0, 0, NAN],
        "bcc": [1 / 2, 0, 0, NAN],
        "out_of_hours": [1 / 2, 1, 0, NAN],
        "to_cases": [1, 1, 0, NAN],
        "from_cases": [1 / 2, 2 / 3, 1, NAN],
        "with_cases": [1 / 2, 1 / 3, 1, NAN],
    }.items(),
)
def test_mail_features_match_a_count_by_hand(code, expected):
    np.testing.assert_allclose(facts(staff(), np.array([True, True, False, False]))[f"mail:{code}"], expected)


def test_centrality_solves_the_page_rank_equations():
    ties = np.zeros((5, 5))  # A, B, C, the desk and the outsider
    for pair in [(0, 1), (0, 2), (0, 3), (0, 4), (1, 3), (2, 3)]:
        ties[pair] = ties[pair[::-1]] = 1
    exact = np.linalg.solve(np.eye(5) - 0.85 * ties / ties.sum(axis=0), np.full(5, 0.15))
    np.testing.assert_allclose(facts(staff())["mail:centrality"][:3], exact[:3], rtol=1e-4)


@pytest.mark.parametrize("others", [[], [0], [0, 1], [0, 1, 2]])
def test_links_never_depend_on_the_persons_own_outcome(others):
    mail, ids = staff().family(Mail), entity_ids(staff())
    for person in range(4):
        rest = [other for other in others if other != person]
        without, within = (mail.from_cases(ids[cases]).at(ids[[person]]) for cases in (rest, [*rest, person]))
        np.testing.assert_array_equal(without, within)


def test_a_period_counts_only_its_own_dated_messages():
    ends = pd.Series(pd.to_datetime(["2023-12-31", "2024-12-31", "2024-12-31", "2024-12-30"]))
    found = facts(staff("AABC", period_end=ends, period_months=pd.Series([12] * 4)))
    np.testing.assert_array_equal(
        [found["mail:sent"], found["mail:received"]], [[1, 1, 1, NAN], [0, 1, 1, NAN]]
    )


def test_an_address_that_people_share_belongs_to_nobody():
    keys, emails = pd.Series(["A", "A", "B", "C@x.org"]), pd.Series(["a@x;desk@x", "a@x", "desk@x", ""])
    assert address_book(keys, emails) == {"a@x": "A", "c@x.org": "C@x.org"}


def test_pay_against_salary_total_and_colleagues():
    frame = pd.DataFrame({"Base salary": [100.0, 100, 100, 200, 0], "Bonus": [50.0, 0, NAN, 100, 10]})
    frame = frame.assign(TotalPay=frame.sum(axis=1), Grade=pd.Categorical(["G"] * 5), OvertimeHours=1.0)
    pay = Pay.find(frame, frame.columns, np.arange(5))
    values = pay.read(frame)
    assert [f.say(values[f.code][0]) for f in pay.features] == [
        "Bonus is 0.5 times Base salary",
        "Base salary is 67% of TotalPay",
        "Bonus is 33% of TotalPay",
        "TotalPay is 1.5 times the median for the same Grade",
    ]
    np.testing.assert_array_equal(values["pay:Bonus/Base salary"], [0.5, 0, NAN, 0.5, NAN])
    assert Pay.find(frame, ["Bonus", "TotalPay"], np.arange(5)) is None


def test_parts_of_pay_are_told_by_a_payrolls_words_and_not_by_any_amount():
    parts = ["Overtime", "HolidayPay", "Stock awards", "All other compensation"]
    frame = pd.DataFrame(1.0, [0], ["Salary", *parts, "Net pay", "Other trips", "Stock count", "Gross pay"])
    pay = Pay.find(frame, frame.columns, np.arange(1))
    assert list(pay.parts) == parts
    assert [f.columns[0] for f in pay.features if f.is_share] == ["Salary", *parts]


def test_pay_as_a_release_stored_it_keeps_its_features_in_their_places():
    stored = Pay("Salary", "Total", ("Stock options", "Bonus"), None, {})
    codes = ["pay:Stock options/Salary", "pay:Bonus/Salary", "pay:Salary/Total", "pay:Bonus/Total"]
    assert [feature.code for feature in stored.features] == codes
