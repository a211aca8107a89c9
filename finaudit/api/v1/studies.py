"""The workbench's closer looks at the data and at a run."""

from io import BytesIO

from django.http import FileResponse
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound

from finaudit.api.operations import Call, operation
from finaudit.api.shapes import OpenObject, gives, takes
from finaudit.api.v1.jobs import ANY_FILE, Started, attachment
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Portfolio
from finaudit.risk import services
from finaudit.risk.governance import card
from finaudit.risk.models import Exploration, ModelRun

Described = gives("DataDescription", Exploration, "portfolio version", result=OpenObject())
Axes = takes("Axes", **{name: s.CharField(help_text="A code from the report's `axes`.") for name in "xy"})


@operation("POST portfolios/{portfolio}/description/", Started, status=202)
def describe_data(call: Call, portfolio: Portfolio) -> Job:
    """Work out the present data's distributions, gaps, outliers and correlations."""
    return services.describe_data(user=call.user, portfolio=portfolio)


@operation("GET portfolios/{portfolio}/description/", Described)
def get_data_description(call: Call, portfolio: Portfolio) -> Exploration:
    """The latest one, with the version of the data that it describes. 404 until there is one."""
    try:
        return Exploration.objects.visible_to(call.user).get(portfolio=portfolio)
    except Exploration.DoesNotExist:
        raise NotFound("The data has not been described yet. POST to this address first.") from None


@operation("POST model-runs/{run}/boundary/", Started, Axes, status=202)
def draw_boundary(call: Call, run: ModelRun) -> Job:
    """The job's `result` is the score on a grid of two figures."""
    return services.draw_boundary(user=call.user, run=run, **call.data)


@operation("GET model-runs/{run}/card.pdf", ANY_FILE)
def export_model_card(call: Call, run: ModelRun) -> FileResponse:
    return attachment(BytesIO(card.export_card(user=call.user, run=run)), f"{run} card.pdf")
