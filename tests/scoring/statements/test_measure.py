import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.statements.ratios import RATIOS


def said(name, own, peer):
    return f"{RATIOS[name].sentence(own)} ({RATIOS[name].phrase(peer, beside=own)})"


@pytest.mark.parametrize(
    ("name", "own", "peer", "words"),
    [
        ("cash_ratio", 0.029, 0.4, "Cash is 2.9% of current liabilities (40%)"),
        ("cash_ratio", 0.4, 0.004, "Cash is 0.40 times current liabilities (0.004 times)"),
        ("cash_ratio", 0.0003, 0.28, "Cash is 0.03% of current liabilities (28%)"),
        ("cash_ratio", 0, 0.28, "Cash is nil (0.28 times current liabilities)"),
        ("return_on_assets", -2.46, 0.05, "The net loss is 246% of assets (a profit of 5.0%)"),
        ("return_on_assets", 0.01, -0.02, "Net income is 1.0% of assets (a loss of 2.0%)"),
        (
            "accruals_to_assets",
            0.087,
            -0.059,
            "Net income exceeds operating cash flow by 8.7% of assets (falls short by 5.9%)",
        ),
    ],
)
def test_a_ratio_is_said_as_an_auditor_would(name, own, peer, words):
    assert said(name, own, peer) == words


@given(st.sampled_from(sorted(RATIOS)), st.floats(-1e4, 1e4), st.floats(-1e4, 1e4))
def test_no_sentence_mixes_units_or_rounds_a_quotient_to_zero(name, own, peer):
    words = said(name, own, peer)
    assert not ("%" in words and "times" in words)
    assert not re.search(r"(?<![\d,])0\.0+(%| times)", words)
