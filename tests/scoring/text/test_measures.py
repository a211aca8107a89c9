from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.decomposition import NMF

from scoring.text.change import passages
from scoring.text.corpus import Corpus
from scoring.text.factorising import factorise
from scoring.text.industries import IndustryTopics
from scoring.text.profile import TextMeasures, prose_of
from scoring.text.sentences import discussion_in, sentences_in
from scoring.text.tone import Tone
from scoring.text.topics import Topics

TRADES = {
    "oil": "crude barrel drilling pipeline refinery wells gas reserves",
    "shops": "stores merchandise shoppers apparel footfall leases aisles checkout",
    "banks": "deposits loans branches mortgages borrowers interest vaults tellers",
}


def about(trade, seed):
    random = np.random.default_rng(seed)
    return " ".join(f"Our {' '.join(random.choice(TRADES[trade].split(), 7))}." for _ in range(20))


def test_style_agrees_with_a_count_by_hand():
    # Ten words of 41 letters, of which "company" alone is complex; then five words of 19 letters.
    text = "The goods were not sold by the company last year. Our loss may grow weaker. " * 10
    text = text.replace("goods", "products").replace("weaker", "worse")
    found = Corpus.of([("a", None, TextMeasures.of(text))]).measures.iloc[0]
    assert found[["words", "sentence_length", "sentence_length_spread"]].tolist() == [150, 7.5, 2.5]
    assert found["word_length"] == pytest.approx(61 / 15)
    assert found["fog"] == pytest.approx(0.4 * (7.5 + 100 / 15))
    assert found["coleman_liau"] == pytest.approx(0.0588 * 6100 / 15 - 0.296 * 200 / 15 - 15.8)
    assert found["vocabulary_variety"] == 0.14
    assert found[["repetition", "passive_voice"]].tolist() == pytest.approx([0.9, 0.5])
    assert found[["negative_tone", "positive_tone", "uncertain_tone"]].tolist() == [2 / 15, 0, 1 / 15]
    own = Corpus.of([("a", None, TextMeasures.of(text))], Tone(("sold",), (), ())).measures.iloc[0]
    assert own["negative_tone"] == 1 / 15 and np.isnan(own["positive_tone"])


def test_sentences_end_at_full_stops_but_not_at_abbreviations():
    text = "Outlook\nAcme Inc. Europe sold 1.5 tons in the U.S. Army's base.Sales\xa0rose. “Why?” We ask."
    assert sentences_in(text) == [
        "Outlook",
        "Acme Inc. Europe sold 1.5 tons in the U.S. Army's base.",
        "Sales rose.",
        "“Why?”",
        "We ask.",
    ]


def test_the_discussion_is_found_past_the_table_of_contents():
    headings = "Item 7. Management’s Discussion and Analysis\n{}\nITEM 7A - Quantitative Disclosures\n"
    text = headings.format(21) + about("banks", 0) + "\n" + headings.format(about("oil", 0) * 3)
    assert "crude" in discussion_in(text) and "loans" not in discussion_in(text)
    assert discussion_in(headings.format("See Exhibit 13.")) is None


def test_new_amounts_are_no_change_and_new_passages_are_listed():
    kept = about("oil", 1) + " Revenue rose by {} in the year."
    old, new = "The mill in Leeds was closed.", "We are in talks with our lenders. They have not agreed yet."
    texts = [f"{kept.format('5%')} {old}", f"{kept.format('12%')} {old}", f"{kept.format('3%')} {new}"]
    reports = [("a", date(2020 + year, 12, 31), TextMeasures.of(text)) for year, text in enumerate(texts)]
    other = ("b", date(2023, 12, 31), reports[0][2])
    rewritten = Corpus.of([other, *reports[::-1]]).measures["rewritten"]
    assert rewritten.isna().tolist() == [True, False, False, True]
    assert rewritten[2] == 0 and rewritten[1] == pytest.approx(6 / 110, abs=0.005)
    found = passages(prose_of(texts[2]), prose_of(texts[1]))
    assert (found.added, found.dropped) == ([new], [old])


def test_topics_are_named_by_their_words_and_show_who_is_unlike_their_industry():
    trades = [*TRADES] * 2
    profiles = [TextMeasures.of(about(trade, seed)) for seed, trade in enumerate(trades)]
    topics = Topics.learn(profiles, list("abcdef"))
    shares = topics.shares([*profiles, TextMeasures.of("Too short to tell.")])
    assert np.isnan(shares[-1]).all() and shares[:-1].sum(axis=1) == pytest.approx(1)
    for trade, own in zip(trades, shares, strict=False):
        assert set(topics.names[own.argmax()].split(", ")) <= set(TRADES[trade].split())
    assert (topics.shares(profiles[2:3]) == shares[2]).all()
    assert (Topics.learn(profiles[::-1], list("fedcba")).weights == topics.weights).all()
    labels = ["oil", "oil", "", "oil"]
    usual = IndustryTopics.learn(shares[:4], list("abcd"), labels)
    assert usual.distances(shares[:4], labels) == pytest.approx(
        [1 / 3, 2 / 3, np.nan, 1 / 3], abs=0.01, nan_ok=True
    )


def test_the_factorisation_fits_as_well_as_scikit_learns():
    random = np.random.default_rng(0)
    matrix = (random.random((40, 4)) ** 4) @ (random.random((4, 90)) ** 4) + random.random((40, 90)) / 20
    amounts, weights = factorise(csr_array(matrix), 4)
    theirs = NMF(4, init="nndsvd", max_iter=2000).fit(matrix).reconstruction_err_
    assert min(amounts.min(), weights.min()) >= 0
    assert np.linalg.norm(matrix - amounts.T @ weights) < 1.02 * theirs


@pytest.mark.parametrize("distinct", [1, 2])
def test_copies_of_one_text_make_no_topics_of_their_own(distinct):
    profiles = [TextMeasures.of(about(trade, 0)) for trade in [*TRADES][:distinct]] * 6
    topics = Topics.learn(profiles, list(map(str, range(len(profiles)))))
    assert (
        topics is None if distinct == 1 else topics.shares(profiles).max(axis=1) == pytest.approx(1, abs=0.01)
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text() | st.text("ab ’'.\n\x85A1İé•"))
def test_any_text_has_a_profile_that_survives_storing(text):
    profile = TextMeasures.of(text * 40)
    again = TextMeasures.from_bytes(profile.to_bytes())
    assert (again.style, again.words) == (profile.style, profile.words)
    assert len(again.words.split()) == len(again.counts) and again.counts.sum() == profile.style["words"]
    assert (again.fingerprint == profile.fingerprint).all()
