"""What an erasure would do, and what stands in its way."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.audits.models import ClientAudit
from finaudit.cases.fingerprints import OF_A_SEAL
from finaudit.cases.models import Case, Engagement, Evidence, Notification, State
from finaudit.erasure import mentions
from finaudit.erasure.relations import Rows, path_to
from finaudit.erasure.scopes import Target, scope_of
from finaudit.ledger.models import Ledger, Run, Sample
from finaudit.parties.models import PartyList
from finaudit.peers.models import Segmentation
from finaudit.portfolios.imports.kinds import kind_of
from finaudit.portfolios.models import Entity, EntityNote, Import, Observation
from finaudit.risk.models import ModelRun
from finaudit.trial_balances.models import TrialBalance
from finaudit.web.formats import day
from scoring.results.words import counted

MOST_NAMED = 20
COUNTED = {
    Entity: ("entity", "entities"),
    Observation: ("observation, earlier values included", "observations, earlier values included"),
    Import: ("import, with its file", "imports, with their files"),
    EntityNote: ("note", "notes"),
    Engagement: ("engagement", "engagements"),
    ClientAudit: ("client audit, with its accounts and work", "client audits, with their accounts and work"),
    Case: ("case", "cases"),
    Evidence: ("file of evidence", "files of evidence"),
    Ledger: ("ledger", "ledgers"),
    PartyList: ("list of vendors or customers", "lists of vendors or customers"),
    Sample: ("sample, with its results", "samples, with their results"),
    TrialBalance: ("trial balance", "trial balances"),
}
HIDDEN = "Work that is closed to its own team is affected. A manager on that team must do this."


@dataclass(frozen=True)
class Obstacle:
    sentence: str
    cases: tuple[Case, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.sentence, *(f"{case}." for case in self.cases)])


def kept_until(engagement: Engagement) -> date:
    """Counted from the seal, or from the report date if that is later."""
    sealed = timezone.localdate(engagement.sealed_at)
    start = max(sealed, engagement.report_date or sealed)
    return date(min(start.year + settings.RETENTION_YEARS, 9999), start.month, 1) + timedelta(start.day - 1)


class ErasurePlan:
    def __init__(self, user: User, target: Target) -> None:
        self.user, self.target, self.scope = user, target, scope_of(target)

    @cached_property
    def row_edits(self) -> list[mentions.Edit]:
        return list(mentions.row_edits(self.scope))

    @cached_property
    def event_edits(self) -> list[Any]:
        return list(mentions.event_edits(self.scope))

    @cached_property
    def engagements(self) -> Rows:
        """Those whose record would change."""
        if self.scope.is_whole:
            return self.scope.portfolio.engagements.all()
        ids = {event.engagement_id for event, _ in self.event_edits}
        ids.update(self.scope.own.of(Import).values_list("engagement_id", flat=True))
        return Engagement.objects.filter(pk__in=(ids | self._owners(Engagement)) - {None})

    @cached_property
    def cases(self) -> Rows:
        """Those that would go or change."""
        return Case.objects.filter(Q(pk__in=self.scope.own.of(Case)) | Q(pk__in=self._owners(Case)))

    @cached_property
    def copies(self) -> Rows:
        """Evidence that stays, though it is the very file of an import that goes or loses its file."""
        scope = self.scope
        same = Q(sha256__in=scope.own.of(Import).values("sha256")) | Q(
            sha256__in=scope.shared.values("sha256")
        )
        return (
            Evidence.objects.filter(same, case__engagement__portfolio=scope.portfolio)
            .exclude(pk__in=scope.own.of(Evidence))
            .exclude(case__engagement__in=Engagement.objects.hidden_from(self.user))
            .select_related("case")[:MOST_NAMED]
        )

    def _owners(self, owner: Any) -> set[int]:
        found: set[int] = set()
        own, edits = self.scope.own, self.row_edits
        for model in {*own.models, *(edit.model for edit in edits)} - {Notification}:
            if (path := _way(model, owner)) and not path_to(model, Run) and not self.scope.is_whole:
                edited = model._base_manager.filter(pk__in=[edit.pk for edit in edits if edit.model is model])
                for rows in (own.of(model), edited):
                    found.update(rows.order_by().values_list(path, flat=True).distinct())
        return found

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        """They say nothing of an engagement that is hidden from the user but that there is one."""
        found, target = [], self.target
        if isinstance(target, Import) and (refusal := _in_force(target)):
            found.append(Obstacle(refusal))
        hidden = Engagement.objects.hidden_from(self.user)
        for engagement in self.engagements.exclude(pk__in=hidden).exclude(sealed_at=None).order_by("pk"):
            if timezone.localdate() <= (until := kept_until(engagement)):
                cases = self.cases.filter(engagement=engagement).order_by("number")
                sentence = f"{engagement} is sealed, and must be kept as it is until {day(until)}."
                if (count := cases.count()) > MOST_NAMED:
                    sentence += f" These are the first of {count:,} cases in the way."
                found.append(Obstacle(sentence, tuple(cases[:MOST_NAMED])))
        if self.engagements.filter(pk__in=hidden).exists():
            found.append(Obstacle(HIDDEN))
        return found

    @cached_property
    def losses(self) -> list[str]:
        """Empty while anything is in the way, since the counts could tell of hidden work."""
        if self.obstacles:
            return []
        scope = self.scope
        counts = {words: scope.own.of(model).count() for model, words in COUNTED.items()}
        lines = [counted(count, *words) for words, count in counts.items() if count]
        if scope.is_whole:
            return [*lines, "Its models, rankings, peer groups, messages, members and webhooks"]
        if runs := scope.results.of(ModelRun).count():
            lines.append(
                f"{counted(runs, 'model run')} that read it. The ranking is computed again with the same "
                "settings; saved cut-offs must be set again"
            )
        if scope.results.of(Segmentation).filter(state=Segmentation.State.ACTIVE).exists():
            lines.append("The peer groups, with their names and notes. They are formed again")
        if files := scope.shared.count():
            lines.append(
                f"The stored file and report of {counted(files, 'import')} that may hold it. "
                "The figures of other entities stay"
            )
        if scope.addresses and scope.portfolio.schema.messages:
            lines.append("The messages from and to its email addresses")
        others = self.cases.exclude(pk__in=scope.own.of(Case))
        if count := others.count():
            approved = others.filter(state=State.CLOSED).count()
            lines.append(
                f"Its name, or what was copied from it, in {counted(count, 'other case')}"
                + (f", {approved:,} of them approved" if approved else "")
            )
        return [*lines, "The portfolio's exports that wait for download, and its list of jobs"]


def _way(model: Any, owner: Any) -> str | None:
    """A seal also covers rows that belong to no engagement, such as dismissals."""
    covered = (rows for part in OF_A_SEAL.values() for rows in part if owner is Engagement)
    return path_to(model, owner) or next((rows.owner for rows in covered if rows.model is model), None)


def _in_force(upload: Import) -> str:
    if upload.state in (Import.State.RUNNING, Import.State.READING):
        return "This import is still at work. Let it end, or cancel it."
    if upload.state == Import.State.APPLIED and upload.version and not kind_of(upload).can_undo(upload):
        return "Later imports may rest on this one. Undo those first, or erase the entities that it brought."
    return ""
