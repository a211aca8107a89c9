import re

import numpy as np
import pandas as pd
import pytest

from finaudit.people.services import request_directory
from finaudit.risk.evidence import freeze
from tests.portfolios.loading import load_frame


@pytest.mark.parametrize(
    "known", [[], [1] * 3, [1, 1, 1, 1, 0] * 6 + [0, 0, 0, 0, 1] * 5], ids=["unusual", "likeness", "learnt"]
)
def test_a_reason_and_the_pay_tab_quote_one_median(people, auditor, settle, known):
    # Half got no bonus, so the two middle values are 0 and 1,000.
    bonus = np.r_[900_000, np.arange(29, 0, -1) * 1000, np.zeros(30)]
    table = pd.DataFrame({"company": [f"P{n}" for n in range(60)], "salary": 5e4, "bonus": bonus})
    if known:
        table["involved"] = pd.Series(known, dtype=float)
    load_frame(people, auditor, table, period=None, outcome="involved")
    people.refresh_from_db()
    request_directory(people)
    settle()
    person = people.entities.get(key="P0")
    profile = people.directories.get(is_current=True).profiles.get(entity=person)
    medians = {row["label"]: row["median"] for row in profile.pay}
    assert (medians["bonus"], medians["bonus to salary"]) == ("500", "0.01")
    quoted = re.findall(r"bonus is (900,000|18 times salary) \(portfolio: (.*?)\)", str(freeze(person)))
    assert quoted
    assert (freeze(person)["score_kind"] == "probability") == (0 in known)
    assert set(quoted) <= {("900,000", "500"), ("18 times salary", "0.01")}
