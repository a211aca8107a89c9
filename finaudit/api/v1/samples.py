from io import BytesIO
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import IdField, OpenObject, gives, takes, text, whole
from finaudit.api.v1.case_work import Attached
from finaudit.api.v1.cases import Reason
from finaudit.api.v1.jobs import ANY_FILE, Started, attachment
from finaudit.api.v1.ledgers import exact, line_filters
from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.models import Engagement, Evidence
from finaudit.jobs.models import Job
from finaudit.ledger.lines.query import Query, Side
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.ledger.services import results, samples
from finaudit.ledger.services.exports import export_paper
from finaudit.portfolios.models import Portfolio, Role

_FIELDS = (
    "id engagement ledger name author population population_sha256 decimals created_at "
    "withdrawn_because withdrawn_by withdrawn_at"
)
Listed = gives("ListedSample", Sample, _FIELDS)
Shown = gives(
    "Sample",
    Sample,
    _FIELDS,
    plan=OpenObject(source="plan_json"),
    design=OpenObject(source="design_json"),
    projection=OpenObject(
        source="projected",
        allow_null=True,
        help_text="Once every item is recorded. Amounts are in minor units.",
    ),
)
Planned = takes(
    "SamplePlan",
    method=s.ChoiceField([method.value for method in SamplingMethod]),
    seed=whole(max_value=2**32 - 1),
    **{
        name: s.FloatField(required=False, help_text="A share of 1.")
        for name in ("confidence", "tolerable", "expected")
    },
    top=whole(required=False),
)
Narrowed = takes("LineFilters", **{name: field for name, field in line_filters().items() if name != "side"})
OfLines = takes(
    "SampleOfLines",
    Sample,
    "name",
    plan=Planned(),
    side=s.ChoiceField([side.value for side in Side], default=Side.DEBITS.value),
    account=text(),
    query=Narrowed(required=False),
)
OfEntities = takes(
    "SampleOfEntities", Sample, "name", plan=Planned(), figure=text(help_text="The column of book values.")
)
Item = gives(
    "SampleItem",
    SampleItem,
    "number key label entity entry_row stratum note examiner examined_at version",
    book_value=exact(),
    audited_value=exact(allow_null=True),
)
Result = takes(
    "ItemResult",
    number=whole(),
    version=whole(),
    misstated=s.BooleanField(allow_null=True, help_text="Null takes the result back."),
    audited=s.DecimalField(18, 4, required=False, help_text="The right amount of a misstated item."),
    note=text(),
)
Results = takes("ItemResults", items=Result(many=True))
ForCase = takes("SampleForCase", case=IdField("case"))


def _plan(call: Call) -> Plan:
    return Plan(**call.data["plan"] | {"method": SamplingMethod(call.data["plan"]["method"])})


@listing("portfolios/{portfolio}/samples/", Listed, "created_at", ledger=whole(required=False))
def list_samples(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return call.visible("sample").filter(**call.query)


@operation("POST ledgers/{ledger}/samples/", Started, OfLines, status=202)
def sample_lines(call: Call, ledger: Ledger) -> Job:
    call.data.update(
        plan=_plan(call), side=Side(call.data["side"]), query=Query.of(call.data.get("query", {}))
    )
    return samples.sample_lines(user=call.user, ledger=ledger, **call.data)


@operation("POST engagements/{engagement}/samples/", Started, OfEntities, status=202)
def sample_entities(call: Call, engagement: Engagement) -> Job:
    call.data.update(plan=_plan(call))
    return samples.sample_entities(user=call.user, engagement=engagement, **call.data)


@operation("GET samples/{sample}/", Shown)
def get_sample(call: Call, sample: Any) -> Sample:
    projection = sample.projection(list(sample.items.all()))
    sample.projected = projection and vars(projection)
    return sample


@listing("samples/{sample}/items/", Item)
def list_sample_items(call: Call, sample: Sample) -> Listing:
    return Listing(sample.items.all(), "number")


@operation("POST samples/{sample}/items/", None, Results)
def record_sample_items(call: Call, sample: Sample) -> None:
    """Record what the items showed: all of these, or none."""
    numbers = [item.pop("number") for item in call.data["items"]]
    showed = {n: results.Showed(**item) for n, item in zip(numbers, call.data["items"], strict=True)}
    results.record_items(user=call.user, sample=sample, showed=showed)


@operation("POST samples/{sample}/redraw/", Started, role=Role.VIEWER, status=202)
def redraw_sample(call: Call, sample: Sample) -> Job:
    """Check that the seed and the stored population still give these items."""
    return samples.draw_again(user=call.user, sample=sample)


@operation("POST samples/{sample}/attach/", Attached, ForCase, status=201)
def attach_sample(call: Call, sample: Sample) -> Evidence:
    return results.attach_sample(user=call.user, sample=sample, **call.data)


@operation("POST samples/{sample}/withdraw/", Listed, Reason)
def withdraw_sample(call: Call, sample: Sample) -> Sample:
    """It stays on record, and supports no conclusion. Withdraw its paper from any case first."""
    return results.withdraw_sample(user=call.user, sample=sample, **call.data)


@operation("GET samples/{sample}/working-paper.pdf", ANY_FILE)
def export_sample(call: Call, sample: Sample) -> FileResponse:
    return attachment(BytesIO(export_paper(user=call.user, sample=sample)), f"Sample {sample.pk}.pdf")
