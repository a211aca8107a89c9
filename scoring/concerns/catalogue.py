"""The signs of each concern that statements show, and which of them a table allows. Imports no pandas."""

from collections.abc import Iterable, Mapping

from scoring.concerns.distress import DISTRESS
from scoring.concerns.misstatement import MISSTATEMENT
from scoring.concerns.signs import Concern, Sign
from scoring.statements.catalogue import can_compute, items_in

SIGNS: Mapping[Concern, tuple[Sign, ...]] = {Concern.DISTRESS: DISTRESS, Concern.MISSTATEMENT: MISSTATEMENT}


def signs_for(concern: Concern, items: Iterable[str]) -> tuple[Sign, ...]:
    """The concern's signs that these line items allow."""
    known = frozenset(items)
    return tuple(sign for sign in SIGNS[concern] if can_compute(sign.measure.expression, known))


def are_statements(items: Iterable[str]) -> bool:
    """Whether the line items make a statement. A lone column named "Sales" does not."""
    return any(len(items_in(sign.measure.expression)) > 1 for sign in signs_for(Concern.DISTRESS, items))
