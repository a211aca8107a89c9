from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import OpenObject, choice, gives, takes
from finaudit.api.v1.jobs import Started
from finaudit.errors import UserError
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Portfolio, Role
from finaudit.risk import services
from finaudit.risk.models import Comparison, ModelRun, RunStanding
from scoring.concerns.riskier import When
from scoring.settings import OPTIONS, Settings


def _names(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), required=False, **options)


def _setting(option: Any) -> s.Field:
    if option.choices:
        return choice(option.choices, help_text=option.help)
    if option.type is tuple:
        return _names(help_text=option.help)
    kind = {bool: s.BooleanField, int: s.IntegerField, float: s.FloatField}[option.type]
    return kind(required=False, help_text=option.help)


def _shape(title: str, **more: s.Field) -> Any:
    return gives(
        title,
        ModelRun,
        "id portfolio number occasion note author model_sha256 finished_at",
        standing=choice(RunStanding),
        snapshot_sha256=s.CharField(source="snapshot.sha256"),
        settings=OpenObject(),
        summary=OpenObject(help_text="The model, what its score means, and its headline figures."),
        **more,
    )


Listed, Shown = (
    _shape("ListedModelRun"),
    _shape("ModelRun", report=OpenObject(help_text="The validation in full.")),
)
Chosen = takes(
    "Settings",
    use_outcomes=s.BooleanField(required=False),
    include=_names(help_text="Columns to use although they look like leaks or identifiers."),
    exposure=s.CharField(required=False, help_text="The column of amounts at stake."),
    high_share=s.FloatField(required=False),
    medium_share=s.FloatField(required=False),
    parameters=s.DictField(child=s.FloatField(), required=False),
    **{name: _setting(option) for name, option in OPTIONS.items()},
)
Training = takes(
    "Training",
    settings=Chosen(required=False, help_text="What differs from the defaults."),
    activate=s.BooleanField(
        default=False, help_text="Let a run with `settings` take over. It needs a manager."
    ),
)
Comparing = takes("ModelsToCompare", models=_names(help_text="By default every kind."))
Compared = gives("Leaderboard", Comparison, "id author snapshot_sha256 created_at", result=OpenObject())
Bands = takes(
    "Bands",
    high=s.FloatField(required=False, allow_null=True),
    medium=s.FloatField(required=False, allow_null=True),
    capacity=s.IntegerField(required=False, help_text="In place of both: how many the high band holds."),
)
_SIGN: dict[str, s.Field] = {
    "column": s.CharField(help_text="A column, or for statements a ratio such as `current_ratio`."),
    "when": s.ChoiceField([when.value for when in When]),
    "limit": s.CharField(default="", allow_blank=True, help_text="Such as `40%`; with `is`, a category."),
}
OwnSigns = gives("OwnSigns", riskier=gives("OwnSign", **_SIGN)(many=True))
NewSigns = takes("NewSigns", riskier=takes("NewSign", **_SIGN)(many=True))


def _runs(call: Call) -> QuerySet[Any]:
    runs: Any = call.visible("run")
    return runs.with_standing().select_related("snapshot")


@listing("portfolios/{portfolio}/model-runs/", Listed, "finished_at", standing=choice(RunStanding))
def list_model_runs(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return _runs(call).filter(**call.query)


@operation("POST portfolios/{portfolio}/model-runs/", Started, Training, status=202)
def train(call: Call, portfolio: Portfolio) -> Job:
    """Without `settings`, train again as the active run was trained, and let the new run take over."""
    if "settings" not in call.data:
        return services.retrain(user=call.user, portfolio=portfolio)
    settings = Settings(**call.data["settings"])
    return services.train(
        user=call.user, portfolio=portfolio, settings=settings, activate=call.data["activate"]
    )


@operation("GET model-runs/{run}/", Shown)
def get_model_run(call: Call, run: ModelRun) -> ModelRun:
    return _runs(call).get(pk=run.pk)


@operation("POST model-runs/{run}/activate/", Started, role=Role.MANAGER, status=202)
def activate_model_run(call: Call, run: ModelRun) -> Job:
    """Let this run score the present data. To roll back, activate an earlier one."""
    return services.activate(user=call.user, run=run)


@operation("POST model-runs/{run}/bands/", Started, Bands, role=Role.MANAGER, status=202)
def set_bands(call: Call, run: ModelRun) -> Job:
    """Set the least score of each band, or a capacity. Null for both scores returns to the run's own."""
    if call.data.keys() == {"capacity"}:
        return services.set_capacity(user=call.user, run=run, **call.data)
    if call.data.keys() != {"high", "medium"}:
        raise UserError("Give both `high` and `medium`, or `capacity` alone.")
    return services.save_bands(user=call.user, run=run, **call.data)


@operation("GET portfolios/{portfolio}/signs/", OwnSigns)
def get_own_signs(call: Call, portfolio: Portfolio) -> Settings:
    """Your own signs and policy limits, as the active run has them."""
    return services.active_settings(portfolio)


@operation("POST portfolios/{portfolio}/signs/", Started, NewSigns, status=202)
def set_own_signs(call: Call, portfolio: Portfolio) -> Job:
    """Rank by these signs in place of the concern; with none, return to it.

    Where the portfolio's concern is not `automatic`, it needs a manager.
    """
    typed = [(sign["column"], sign["when"], sign["limit"]) for sign in call.data["riskier"]]
    return services.set_own_signs(user=call.user, portfolio=portfolio, typed=typed)


@listing("portfolios/{portfolio}/comparisons/", Compared, "created_at")
def list_comparisons(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return portfolio.comparisons.all()


@operation("POST portfolios/{portfolio}/comparisons/", Started, Comparing, status=202)
def compare_models(call: Call, portfolio: Portfolio) -> Job:
    """Train several kinds of model on the same folds. The active run stays."""
    return services.compare(user=call.user, portfolio=portfolio, **call.data)
