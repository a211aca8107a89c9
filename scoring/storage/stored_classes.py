"""The classes that a stored model may hold, each under a tag that never changes.

To move or rename a class, change its place here and keep its tag. Stored files are never rewritten: runs,
model cards and the trail hold their SHA-256, and users keep files of their own.
"""

from functools import cache
from pkgutil import resolve_name
from typing import Any

#: Tag to place. A module is imported only when a model needs it.
PLACES = {
    "Cutoffs": "scoring.results.bands:Cutoffs",
    "Blend": "scoring.outcomes.calibration:Blend",
    "ClassModel": "scoring.outcomes.classes:ClassModel",
    "Classes": "scoring.outcomes.classes:Classes",
    "Reference": "scoring.evaluation.drift:Reference",
    "Definition": "scoring.outcomes.events:Definition",
    "Fold": "scoring.outcomes.folds:Fold",
    "Folds": "scoring.outcomes.folds:Folds",
    "Model": "scoring.model:Model",
    "Method": "scoring.settings:Method",
    "SupervisedRanker": "scoring.outcomes.supervised:SupervisedRanker",
    "Trial": "scoring.details.results:Trial",
    "DirectedRanker": "scoring.concerns.first_format:directed_ranker",
    "SignRanker": "scoring.concerns.directed:SignRanker",
    "DirectedPeriod": "scoring.concerns.points:DirectedPeriod",
    "Norms": "scoring.concerns.norms:Norms",
    "OwnSign": "scoring.concerns.own:OwnSign",
    "Riskier": "scoring.concerns.riskier:Riskier",
    "Sign": "scoring.concerns.signs:Sign",
    "Shape": "scoring.concerns.signs:Shape",
    "Financial": "scoring.concerns.signs:Financial",
    "LikenessRanker": "scoring.concerns.likeness:LikenessRanker",
    "Ranks": "scoring.concerns.peers:Ranks",
    "Concern": "scoring.concerns.signs:Concern",
    "UnusualPeriod": "scoring.concerns.unusual:UnusualPeriod",
    "UnusualRanker": "scoring.concerns.unusual:UnusualRanker",
    "Spread": "scoring.concerns.variables:PeerVariables",
    "Variables": "scoring.concerns.variables:Variables",
    "Amount": "scoring.features.accounts:Amount",
    "Ratio": "scoring.features.accounts:Ratio",
    "RatioChange": "scoring.features.accounts:RatioChange",
    "Rates": "scoring.features.categories:Rates",
    "Column": "scoring.features.columns:ModelColumn",
    "Columns": "scoring.features.columns:Columns",
    "Kind": "scoring.features.columns:ValueKind",
    "Age": "scoring.features.feature:Age",
    "Category": "scoring.features.feature:Category",
    "Date": "scoring.features.feature:Date",
    "Feature": "scoring.features.feature:Feature",
    "Trend": "scoring.features.feature:Trend",
    "Difference": "scoring.features.pairs:Difference",
    "Pairs": "scoring.features.pairs:Pairs",
    "Quotient": "scoring.features.pairs:Quotient",
    "Preparation": "scoring.features.preparation:Preparation",
    "EarlierOutcomes": "scoring.features.record:EarlierOutcomes",
    "LastOutcome": "scoring.features.record:LastOutcome",
    "Record": "scoring.features.record:Record",
    "Ladder": "scoring.outcomes.stand_ins:Ladder",
    "Design": "scoring.features.table:Design",
    "FittedAdditive": "scoring.learners.additive:FittedAdditive",
    "Target": "scoring.learners.contract:Target",
    "FittedForest": "scoring.learners.forests:FittedForest",
    "FittedBayes": "scoring.learners.gaussian:FittedBayes",
    "FittedLinear": "scoring.learners.linear:FittedLinear",
    "FittedNeighbours": "scoring.learners.neighbours:FittedNeighbours",
    "Landmarks": "scoring.learners.neighbours:Landmarks",
    "FittedNetwork": "scoring.learners.network:FittedNetwork",
    "FittedPipeline": "scoring.learners.pipeline:FittedPipeline",
    "Projected": "scoring.learners.pipeline:Projected",
    "FittedAverage": "scoring.learners.recipes:FittedAverage",
    "Recoding": "scoring.learners.recoding:Recoding",
    "FittedTrees": "scoring.learners.trees:FittedTrees",
    "FittedRadial": "scoring.learners.vectors:FittedRadial",
    "Counted": "scoring.people.facts:Counted",
    "Facts": "scoring.inputs.families:Facts",
    "Disclosed": "scoring.text.features:Disclosed",
    "DisclosureSign": "scoring.text.signs:DisclosureSign",
    "FrozenText": "scoring.text.family:FrozenText",
    "IndustryTopics": "scoring.text.industries:IndustryTopics",
    "TextFeature": "scoring.text.features:TextFeature",
    "Tone": "scoring.text.tone:Tone",
    "Topics": "scoring.text.topics:Topics",
    "Derived": "scoring.people.features:Derived",
    "Pay": "scoring.people.pay:Pay",
    "Family": "scoring.statements.measure:MeasureFamily",
    "Format": "scoring.statements.measure:Format",
    "Measure": "scoring.statements.measure:Measure",
    "Risky": "scoring.statements.measure:Risky",
    "Zone": "scoring.statements.measure:Zone",
}
# Up to 0.2.0.dev0 a file named each class by its place. The name became its tag, but two shared a name.
_ONCE_NAMESAKES = {
    "scoring.concerns.directed:Period": "DirectedPeriod",
    "scoring.concerns.unusual:Period": "UnusualPeriod",
}


def tag_of(kind: type) -> str:
    place = f"{kind.__module__}:{kind.__qualname__}"
    if place not in _tags():
        raise TypeError(f"{place} cannot be stored until it has a tag in {__name__}.")
    return _tags()[place]


def class_of(tag: str) -> Any:
    """Raises `KeyError` for anything that is no part of a model."""
    return resolve_name(PLACES[_ONCE_NAMESAKES.get(tag) or tag.rpartition(":")[2]])


@cache
def _tags() -> dict[str, str]:
    return {place: tag for tag, place in PLACES.items()}
