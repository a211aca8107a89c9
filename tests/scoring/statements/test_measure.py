import pytest

from scoring.statements.catalogue import MEASURES


@pytest.mark.parametrize(
    ("own", "peer", "phrase"), [(0.029, 0.4, "40%"), (0.4, 0.03, "0.03 times"), (0.4, 0.004, "0.4%")]
)
def test_the_peers_value_takes_the_form_of_the_entitys_own(own, peer, phrase):
    assert MEASURES["cash_ratio"].phrase(peer, beside=own) == phrase
