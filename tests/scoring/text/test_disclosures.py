# ruff: noqa: E501
from pathlib import Path

import pytest

from scoring.text.profile import TextMeasures

MADE = {
    "going_concern_doubt": [
        "These conditions raise substantial doubt about the Company's ability to continue as a going concern.",
        "The Company has not generated any revenue and has recurring losses that raise substantial doubt about its ability to continue as a going concern.",
        "These events indicate that a material uncertainty exists that may cast significant doubt on the group's ability to continue as a going concern.",
        "Management's plans do not alleviate the substantial doubt about our ability to continue as a going concern.",
        "The accounts have been prepared on a basis other than that of a going concern.",
    ],
    "material_weakness": [
        "We identified a material weakness in our controls over revenue, which could result in misstatements.",
        "Our disclosure controls were not effective due to the material weaknesses described below.",
        "In May 2023, management concluded that a material weakness existed.",
        "The Company did not maintain effective internal control because of a material weakness in inventory.",
        "The material weakness has not been remediated as of December 31, 2023.",
        "The following material weakness has been identified and included in management's assessment.",
    ],
    "restatement": [
        "We have restated our previously issued financial statements for 2022.",
        "The comparatives have been restated to correct an error in the valuation of stock.",
        "The audit committee concluded that our 2022 financial statements should no longer be relied upon.",
    ],
    "auditor_change": [
        "On March 3, 2023, we dismissed Alder & Co. LLP as our independent registered public accounting firm.",
        "Birch LLP resigned as auditor during the year.",
        "The board engaged Cedar LLP as the Company's new independent registered public accounting firm.",
    ],
    "modified_opinion": [
        "In our opinion, except for the possible effects of that matter, the statements give a true and fair view.",
        "Our auditor issued a qualified opinion on the financial statements.",
        "We do not express an opinion on the accompanying financial statements of the company.",
        "Basis for qualified opinion",
    ],
}
NOT_MADE = [
    "Our audit included assessing the risk that a material weakness exists, and testing the controls.",
    "A material weakness is a deficiency such that a misstatement would not be detected.",
    "If we identify a material weakness, investors could lose confidence.",
    "We may in the future have material weaknesses in our controls.",
    "Management has not identified any material weaknesses.",
    "We concluded that there were no material weaknesses.",
    "The material weakness that was identified in 2021 has been remediated.",
    "We have not identified any material uncertainties relating to events or conditions that, individually or collectively, may cast significant doubt on the company's ability to continue as a going concern.",
    "There are no conditions or events, considered in the aggregate, that raise substantial doubt about our ability to continue as a going concern.",
    "Management must evaluate whether there are conditions that raise substantial doubt about the ability to continue as a going concern.",
    "The new loan has alleviated the substantial doubt about our ability to continue as a going concern.",
    "The accounts are prepared on a going concern basis.",
    "Indicate by check mark whether any of those error corrections are restatements that required a recovery analysis.",
    "Amended and Restated Bylaws, previously filed as Exhibit 3.1 to our financial statements.",
    "Prior financial statements have been restated to conform to the new segments.",
    "Errors in our systems could lead to a restatement of our results.",
    "Changes in and Disagreements with Accountants on Accounting and Financial Disclosure",
    "The committee approved the appointment of Alder LLP as our auditor for another year.",
    "We expressed an unqualified opinion on those statements.",
    "Their report did not contain an adverse opinion or a disclaimer of opinion.",
    "Accordingly, we do not express an opinion on the effectiveness of internal control.",
]
AROUND = "Sales rose in the year. {}\n\nWe thank our staff for their work."


@pytest.mark.parametrize(("name", "sentence"), [(name, s) for name, made in MADE.items() for s in made])
def test_a_disclosure_comes_with_its_sentence(name, sentence):
    assert TextMeasures.of(AROUND.format(sentence)).disclosures == {name: sentence}


@pytest.mark.parametrize("sentence", NOT_MADE)
def test_boilerplate_hypotheticals_and_denials_are_no_disclosure(sentence):
    assert TextMeasures.of(AROUND.format(sentence)).disclosures == {}


def test_passages_in_the_wording_of_us_and_uk_reports():
    """They are made up, and model-labelled."""
    rows = [
        line.split("\t") for line in Path(__file__).with_name("passages.tsv").read_text("utf-8").splitlines()
    ]
    found = [[" ".join(TextMeasures.of(passage).disclosures) or "none", passage] for _, passage in rows]
    assert found == rows


def test_a_denial_holds_across_wrapped_lines():
    text = "During the year under review, management has not at any time\nidentified a material weakness."
    assert TextMeasures.of(text).disclosures == {}


def test_a_ligature_hides_no_disclosure():
    assert [*TextMeasures.of("We identiﬁed a material weakness.").disclosures] == ["material_weakness"]
