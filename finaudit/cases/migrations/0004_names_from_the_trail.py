"""Give the work that is signed already the names that it was signed with, as the trail recorded them."""

import json
from collections import defaultdict, deque
from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import Q

PREPARING = (
    "procedure_added procedure_changed procedure_removed evidence_added evidence_withdrawn note_cleared "
    "concluded submitted"
)
IN_A_CASE = (
    "opened_by assignee reviewer submitted_by approved_by preparers procedures__performed_by "
    "review_notes__raised_by review_notes__cleared_by activities__user"
)
IN_A_SEAL = "sealed_by ledgers__author ledgers__marks__author samples__author samples__items__examiner"


class Past:
    """Names as they were at a place in the trail."""

    def __init__(self, apps: Any) -> None:
        self.events = apps.get_model("trail", "Event").objects.order_by("number")
        self.users = apps.get_model(settings.AUTH_USER_MODEL).objects.in_bulk()
        self.renames = defaultdict(list)
        for event in self.events.filter(action__in=["user.renamed", "portfolio.changed"]):
            if "name" in (before := json.loads(event.before_json)):
                self.renames[event.subject_type, int(event.subject_id)].append((event.number, before["name"]))

    def about(self, row: Any) -> Any:
        return self.events.filter(subject_type=row._meta.label_lower, subject_id=str(row.pk))

    def name(self, row: Any, event: Any) -> str:
        """Without an event, the present name."""
        renames = self.renames[row._meta.label_lower, row.pk] if event else []
        return next((name for number, name in renames if number > event.number), row.name)

    def signatures(self, ids: set[Any], event: Any) -> dict[str, str]:
        named = [(self.users[pk], self.name(self.users[pk], event)) for pk in ids - {None}]
        return {str(user.pk): f"{name} <{user.email}>" if name else user.email for user, name in named}


def _people(row: Any, paths: str) -> set[Any]:
    own = type(row).objects.filter(pk=row.pk).order_by()
    return {pk for path in paths.split() for pk in own.values_list(path, flat=True).distinct()}


def name_cases(apps: Any, schema_editor: Any) -> None:
    past, lines = Past(apps), apps.get_model("cases", "Activity").objects
    for case in apps.get_model("cases", "Case").objects.iterator():
        events: dict[tuple[str, int], deque[Any]] = defaultdict(deque)
        for event in past.about(case):
            events[event.action, event.user_id].append(event)
        submission = past.about(case).filter(action="case.submitted").last()
        approval = past.about(case).filter(action="case.approved").last()
        own = list(case.activities.exclude(user=None).order_by("pk"))
        for line in own:
            same = events[f"case.{line.kind}", line.user_id]
            line.user_name = past.signatures({line.user_id}, same.popleft() if same else None)[
                str(line.user_id)
            ]
        lines.bulk_update(own, ["user_name"], batch_size=200)
        if case.state == "closed":
            suppliers = set(case.evidence.filter(addendum=None).values_list("added_by", flat=True))
            case.names = past.signatures(_people(case, IN_A_CASE) | suppliers, approval)
        else:
            case.preparers.add(*{line.user_id for line in own if line.kind in PREPARING.split()})
        case.names |= past.signatures({case.submitted_by_id}, submission)
        case.save(update_fields=["names"])

    addenda = apps.get_model("cases", "Addendum").objects
    for event in past.events.filter(action="engagement.addendum_added"):
        addenda.filter(pk=json.loads(event.after_json)["addendum"]).update(author_name=event.user_name)


def complete_seals(apps: Any, schema_editor: Any) -> None:
    past, dismissals = Past(apps), apps.get_model("cases", "Dismissal").objects
    for engagement in apps.get_model("cases", "Engagement").objects.exclude(sealed_at=None):
        at, events = engagement.sealed_at, past.about(engagement)
        event = events.filter(action="engagement.sealed").last()
        appointed = events.filter(action="engagement.manager_appointed", at__gt=at)
        team = _people(engagement, "team") - {None, *(json.loads(e.after_json)["id"] for e in appointed)}
        standing = Q(lifted_at=None) | Q(lifted_at__gt=at), Q(dismissed_at__lte=at)
        dismissed = dismissals.filter(*standing, portfolio=engagement.portfolio_id).exclude(
            entity__in=engagement.cases.values("entity")
        )
        people = _people(engagement, IN_A_SEAL) | team | {each.dismissed_by_id for each in dismissed}
        rows = [*dismissed.select_related("entity"), *engagement.ledgers.filter(discarded=False)]
        seal = apps.get_model("cases", "Seal").objects.create(
            engagement=engagement,
            portfolio_name=past.name(engagement.portfolio, event),
            time_zone=settings.TIME_ZONE,
            names=past.signatures(people, event),
            entity_names={str(row.entity_id): row.entity.name or row.entity.key for row in rows},
        )
        seal.team.set(team)
        seal.dismissals.set(dismissed)


def drop_those_who_left(apps: Any, schema_editor: Any) -> None:
    for engagement in apps.get_model("cases", "Engagement").objects.filter(team_only=True):
        members = engagement.portfolio.memberships.values("user")
        engagement.team.remove(*engagement.team.exclude(pk__in=members))


def date_dismissals(apps: Any, schema_editor: Any) -> None:
    rankings = apps.get_model("risk", "Ranking").objects.order_by("pk")
    for dismissal in apps.get_model("cases", "Dismissal").objects.filter(lifted_at=None):
        seen = rankings.filter(portfolio=dismissal.portfolio_id, published_at__lte=dismissal.dismissed_at)
        dismissal.version = seen.values_list("snapshot__version", flat=True).last() or 0
        dismissal.save(update_fields=["version"])


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0003_frozen_names"),
        ("ledger", "0002_search_and_preview"),
        ("risk", "0004_covering_indexes"),
        ("trail", "0002_triggers"),
    ]
    operations = [
        migrations.RunPython(step)
        for step in (name_cases, complete_seals, drop_those_who_left, date_dismissals)
    ]
