from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from rest_framework import serializers as s

from finaudit.accounts.models import User
from finaudit.api.models import Token
from finaudit.api.operations import Call, listing, operation
from finaudit.api.scope import require_may_create_portfolio
from finaudit.api.shapes import choice, gives, takes, text
from finaudit.portfolios import services
from finaudit.portfolios.data.columns import change_columns
from finaudit.portfolios.data.schema import UNITS, ColumnKind
from finaudit.portfolios.models import Membership, Portfolio, Role
from finaudit.trail.models import Event

EDITS = ["portfolio.changed", "portfolio.archived", "portfolio.restored"]
ROLES = {role.name.lower(): role for role in Role}


class RoleName(s.ChoiceField):
    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower()


Caller = gives(
    "Caller",
    Token,
    "name can_write limited expires_at user",
    email=s.CharField(source="user.email"),
)
Shown = gives(
    "Portfolio",
    Portfolio,
    "id name description entity_kind concern generated version entity_count observation_count outcome_count "
    "currency unit created_at changed_at archived_at",
)
NewPortfolio = takes("NewPortfolio", Portfolio, " ".join(services.DETAILS))
Details = takes("Details", Portfolio, "description entity_kind concern", name=s.CharField(required=False))
Member = gives(
    "Member",
    Membership,
    "user",
    name=s.CharField(source="user.name"),
    email=s.CharField(source="user.email"),
    role=RoleName(list(ROLES)),
)
Grant = takes(
    "Grant",
    email=s.CharField(),
    role=s.ChoiceField(list(ROLES), allow_null=True, help_text="Null removes them."),
)
Column = gives(
    "Column",
    name=s.CharField(),
    kind=choice(ColumnKind),
    item=s.CharField(),
    included=s.BooleanField(),
    as_category=s.BooleanField(),
)
Columns = gives(
    "Columns",
    **{role: s.CharField(source=f"{role}_name") for role in ("key", "period", "outcome", "loss")},
    industry=s.CharField(),
    columns=Column(many=True),
)
ColumnSetting = takes(
    "ColumnSetting",
    name=s.CharField(),
    item=text(),
    included=s.BooleanField(required=False),
    as_category=s.BooleanField(required=False),
)
ColumnSettings = takes(
    "ColumnSettings",
    columns=ColumnSetting(many=True, required=False),
    industry=text(),
    unit=s.ChoiceField([int(unit) for unit in UNITS], required=False),
    currency=s.RegexField(r"^[A-Z]{3}$", required=False),
)


@operation("GET ", Caller)
def get_caller(call: Call) -> Token:
    """The token of this call, and its user."""
    return call.token


def _changed(_: None, moment: datetime) -> Q:
    edited = Event.objects.filter(action__in=EDITS, portfolio=OuterRef("pk"), at__gte=moment)
    return Q(created_at__gte=moment) | Q(changed_at__gte=moment) | Q(Exists(edited))


@listing("portfolios/", Shown, _changed, name=s.CharField(required=False))
def list_portfolios(call: Call) -> QuerySet[Any]:
    return call.visible("portfolio").filter(**call.query)


@operation("POST portfolios/", Shown, NewPortfolio, status=201)
def create_portfolio(call: Call) -> Portfolio:
    """The token's user becomes its manager."""
    require_may_create_portfolio(call.token)
    call.portfolio = services.create_portfolio(user=call.user, **call.data)
    return call.portfolio


@operation("GET portfolios/{portfolio}/", Shown)
def get_portfolio(call: Call, portfolio: Portfolio) -> Portfolio:
    return portfolio


@operation("PATCH portfolios/{portfolio}/", Shown, Details, role=Role.MANAGER)
def update_portfolio(call: Call, portfolio: Portfolio) -> Portfolio:
    return services.update_portfolio(user=call.user, portfolio=portfolio, **call.data)


@operation("POST portfolios/{portfolio}/archive/", Shown, role=Role.MANAGER, archived_too=True)
def archive_portfolio(call: Call, portfolio: Portfolio) -> Portfolio:
    """From then on, a call that would change it gets 409."""
    return services.set_archived(user=call.user, portfolio=portfolio, archived=True)


@operation("POST portfolios/{portfolio}/restore/", Shown, role=Role.MANAGER, archived_too=True)
def restore_portfolio(call: Call, portfolio: Portfolio) -> Portfolio:
    """Bring it back from the archive."""
    return services.set_archived(user=call.user, portfolio=portfolio, archived=False)


@listing("portfolios/{portfolio}/members/", Member)
def list_members(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return portfolio.memberships.select_related("user")


@operation("POST portfolios/{portfolio}/members/", None, Grant, role=Role.MANAGER, archived_too=True)
def set_member(call: Call, portfolio: Portfolio) -> None:
    """Add a member, change their role or remove them."""
    member = User.objects.filter(email=call.data["email"].lower()).first()
    if member is None:
        raise s.ValidationError({"email": ["No user has this address."]})
    services.set_member(user=call.user, portfolio=portfolio, member=member, role=ROLES.get(call.data["role"]))


@operation("GET portfolios/{portfolio}/columns/", Columns)
def get_columns(call: Call, portfolio: Portfolio) -> Any:
    """The field names that rows for this portfolio use."""
    return portfolio.schema


@operation("PATCH portfolios/{portfolio}/columns/", Columns, ColumnSettings)
def update_columns(call: Call, portfolio: Portfolio) -> Any:
    """Change how stored columns are analysed. No stored value changes."""
    columns = {column.pop("name"): column for column in call.data.pop("columns", [])}
    change_columns(user=call.user, portfolio=portfolio, columns=columns, **call.data)
    return Portfolio.objects.get(pk=portfolio.pk).schema
