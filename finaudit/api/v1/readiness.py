from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from finaudit.api.operations import Call, operation
from finaudit.api.shapes import choice, gives, whole
from finaudit.portfolios.models import Portfolio
from finaudit.risk.readiness import Readiness, Stage, readiness

Shown = gives(
    "Readiness",
    state=choice(list(Stage), help_text="Poll while this is `pending`. No other state ends by itself."),
    detail=s.CharField(help_text="The state in a sentence, with the cause of a failure."),
    version=s.IntegerField(help_text="The version of the data that was asked about."),
    ranked_version=s.IntegerField(allow_null=True, help_text="The version that the ranking shows."),
)


@operation("GET portfolios/{portfolio}/ranking/", Shown, query={"job": whole(required=False)})
def get_readiness(call: Call, portfolio: Portfolio) -> Readiness:
    """Whether the data that a `job` brought is ranked. Without one, whether all data sent so far is."""
    asked = call.query.get("job")
    return readiness(portfolio, None if asked is None else get_object_or_404(call.visible("job"), pk=asked))
