"""Random sequences of what people do, held to what must always be true of the record.

To cover another action, add an `@action` that calls its service. If it may rightly change signed
work, as an erasure does, it also takes that work out of `self.signed`.
"""

import random
import shutil
from itertools import islice

import pandas as pd
import pytest
from django.db import transaction
from django.db.models import F

from finaudit.accounts import services as accounts
from finaudit.accounts.models import User
from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.exports import papers
from finaudit.cases.guard import people_of
from finaudit.cases.models import Case, Dismissal, Engagement, Evidence, Procedure, ReviewNote, State
from finaudit.cases.services import dismissals, engagements, evidence, opening, review, work
from finaudit.cases.verification import addendum_faults, evidence_faults, signature_faults
from finaudit.errors import UserError
from finaudit.ledger.models import Sample
from finaudit.ledger.paper import _content as sample_paper
from finaudit.ledger.services import results, samples
from finaudit.ledger.verification import work_faults
from finaudit.portfolios import services as portfolios
from finaudit.portfolios.access import require_role
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.models import Portfolio, Role
from finaudit.trail.models import Event
from finaudit.trail.services import head
from finaudit.trail.verification import faults
from tests.cases import steps
from tests.erasure.steps import erase
from tests.portfolios.loading import load_frame

ANY, EITHER = range(12), [False, True]
NAMES = ["Ann", "Manager", "A <b@c>", ""]
ACTIONS = []
WHILE_ARCHIVED = ("archive", "set_member", "switch_account")
SEQUENCES, STEPS = 2, 40  # refusals do not count


def pick(rows, place):
    if not (rows := list(rows.order_by("pk"))):
        raise UserError("There is none.")
    return rows[place % len(rows)]


def action(**choices):
    """Something that people do, and may be refused, with the values that each argument can take."""

    def register(deed):
        ACTIONS.append((deed, choices))
        return deed

    return register


class Record:
    def __init__(self, portfolio, administrator):
        self.portfolio, self.administrator = portfolio, administrator
        self.signed, self.suppliers = {}, set()
        self.people = User.objects.filter(is_administrator=False)
        self.entities = portfolio.entities.filter(pk__in=[each.pk for each in portfolio.entities.all()[:4]])

    def step(self, chance):
        """The name of the action, unless it was refused. A refusal must leave no trace."""
        (deed, choices), before = chance.choice(ACTIONS), head()
        values = {name: chance.choice(options) for name, options in choices.items()}
        print(deed.__name__, values)
        archived = Portfolio.objects.filter(archived_at__isnull=False).exists()
        try:
            deed(self, **values)
        except UserError:
            assert head() == before
            return None
        assert not archived or deed.__name__ in WHILE_ARCHIVED
        self.verify_finds_nothing()
        self.sealed_papers_say_the_same()
        self.approvals_are_independent()
        self.people_can_do_their_parts()
        self.a_case_and_a_dismissal_exclude_each_other()
        return deed.__name__

    def on(self, engagement, who, role=Role.AUDITOR):
        return pick(people_of(engagement, role), who)

    def manager(self, who):
        managers = self.portfolio.memberships.filter(role=Role.MANAGER, user__is_active=True)
        return pick(managers, who).user

    def begin(self, cases):
        engagement = Engagement.objects.get()
        for place in range(cases):
            user = self.on(engagement, 0)
            case = opening.open_case(user=user, engagement=engagement, entity=pick(self.entities, place))
            steps.submit(case, user)

    @action(which=ANY, where=ANY, who=ANY)
    def open_case(self, which, where, who):
        engagement = pick(Engagement.objects, where)
        user, reviewer = self.on(engagement, who), self.on(engagement, who, Role.MANAGER)
        entity = pick(self.entities, which)
        opening.open_case(user=user, engagement=engagement, entity=entity, assignee=user, reviewer=reviewer)
        assert not entity.dismissals.standing().exists()

    @action(which=ANY, who=ANY, withdraw=EITHER)
    def handle_evidence(self, which, who, withdraw):
        case = pick(Case.objects, which)
        user = self.on(case.engagement, who)
        if withdraw and case.evidence.exists():
            evidence.withdraw_evidence(user=user, evidence=pick(case.evidence, who), reason="Wrong")
        else:
            evidence.attach_evidence(
                user=user, case=case, name="a.txt", content=b"%d" % Evidence.objects.count()
            )
        self.suppliers.add((case.pk, user.pk))

    @action(which=ANY, who=ANY, result=["Agreed.", ""])
    def add_procedure(self, which, who, result):
        case = pick(Case.objects, which)
        work.add_procedure(
            user=self.on(case.engagement, who), case=case, text="Count", status="done", result=result
        )

    @action(which=ANY, who=ANY)
    @transaction.atomic
    def finish(self, which, who):
        case = pick(Case.objects.unfinished(), which)
        self.submit(case, self.on(case.engagement, who))

    def submit(self, case, user):
        for note in ReviewNote.objects.filter(case=case, cleared_at=None):
            review.clear_review_note(user=user, note=note, response="Done.")
        steps.submit(case, user)

    @action(which=ANY, who=ANY, approve=EITHER)
    def decide(self, which, who, approve):
        case = pick(Case.objects.filter(state=State.IN_REVIEW), which)
        user = self.on(case.engagement, who, Role.MANAGER)
        if approve:
            steps.approve(case, user)
        else:
            review.return_case(user=user, case=case, submission=case.submission, notes=["Why?"])

    @action(which=ANY, who=ANY)
    def reopen(self, which, who):
        case = pick(Case.objects.filter(state=State.CLOSED), which)
        review.reopen_case(user=self.on(case.engagement, who, Role.MANAGER), case=case, reason="More")
        assert not case.engagement.sealed_at

    @action(where=ANY, who=ANY)
    @transaction.atomic
    def finish_all_and_seal(self, where, who):
        """A new manager approves, since the others may all be preparers."""
        engagement = pick(Engagement.objects.unsealed(), where)
        user = self.on(engagement, who, Role.MANAGER)
        new = User.objects.create_user(f"{head().number}@example.com", name="Newcomer")
        portfolios.set_member(user=user, portfolio=self.portfolio, member=new, role=Role.MANAGER)
        steps.configure(engagement, user, team=[new, *engagement.team.all()])
        for case in engagement.cases.unfinished():
            if case.state != State.IN_REVIEW:
                self.submit(case, user)
            steps.approve(case, new)
        engagements.seal_engagement(user=user, engagement=engagement)
        engagements.create_engagement(user=user, portfolio=self.portfolio, name=f"After {engagement.pk}")

    @action(where=ANY, who=ANY)
    def add_addendum(self, where, who):
        engagement = pick(Engagement.objects, where)
        about = {"engagement": engagement, "case": engagement.cases.first()}
        engagements.add_addendum(user=self.on(engagement, who), reason="Late", text="A letter", **about)

    @action(which=ANY, who=ANY, restore=EITHER)
    def dismiss(self, which, who, restore):
        user = self.manager(who)
        if restore:
            dismissals.restore_entity(user=user, dismissal=pick(Dismissal.objects.standing(), which))
        else:
            entities = [pick(self.entities, which)]
            dismissals.dismiss_entities(
                user=user, portfolio=self.portfolio, entities=entities, reason="Known"
            )

    @action(who=ANY, misstated=[False, True, None], withdraw=EITHER)
    def work_on_the_sample(self, who, misstated, withdraw):
        sample = pick(Sample.objects, 0)
        user, item = self.on(sample.engagement, who), pick(sample.items, who)
        if withdraw and misstated:
            results.withdraw_sample(user=user, sample=sample, reason="Wrong")
        else:
            results.record_items(
                user=user, sample=sample, showed={item.number: results.Showed(misstated, item.version)}
            )

    @action(who=ANY, name=NAMES)
    @transaction.atomic
    def rename(self, who, name):
        accounts.rename(user=pick(self.people, who), name=name)
        portfolios.update_portfolio(user=self.manager(who), portfolio=self.portfolio, name=f"Of {name}")
        self.entities.update(name=f"{name} Ltd")

    @action(who=ANY, whom=ANY, role=[None, *Role])
    def set_member(self, who, whom, role):
        member = pick(self.people, whom)
        portfolios.set_member(user=self.manager(who), portfolio=self.portfolio, member=member, role=role)

    @action(whom=ANY)
    def switch_account(self, whom):
        member = pick(self.people, whom)
        accounts.set_active(user=self.administrator, member=member, active=not member.is_active)

    @action(where=ANY, who=ANY, whom=ANY, closed=EITHER)
    def set_team(self, where, who, whom, closed):
        engagement = pick(Engagement.objects, where)
        user = self.on(engagement, who, Role.MANAGER)
        steps.configure(engagement, user, team_only=closed, team=[pick(self.people, whom)])

    @action(which=ANY, who=ANY, undo=EITHER)
    def import_or_undo(self, which, who, undo):
        user, later = self.manager(who), self.portfolio.imports.filter(state="applied", version__gt=1)
        if undo and later:
            return undo_import(user=user, upload=later.latest("version"))
        require_role(user, self.portfolio, Role.AUDITOR)
        row = {"Company": pick(self.entities, which).key, "Year": 2030, "Staff": head().number}
        load_frame(self.portfolio, user, pd.DataFrame([row]), key="Company", period="Year")

    @action(who=ANY)
    @transaction.atomic
    def archive(self, who):
        self.portfolio.jobs.active().update(state="cancelled")
        self.portfolio.refresh_from_db()
        archived = not self.portfolio.archived_at
        portfolios.set_archived(user=self.manager(who), portfolio=self.portfolio, archived=archived)

    @action(which=ANY, who=ANY, an_import=EITHER)
    def erase(self, which, who, an_import):
        """Nothing sealed is old enough to go, so `self.signed` must hold."""
        later = self.portfolio.imports.filter(version__gt=1)
        noted, target = head(), pick(later if an_import else self.entities, which)
        erase(self.manager(who), target)
        assert not type(target).objects.filter(pk=target.pk).exists()
        assert list(faults([noted])) == []
        self.suppliers = {each for each in self.suppliers if Case.objects.filter(pk=each[0]).exists()}

    def verify_finds_nothing(self):
        assert [*signature_faults(), *addendum_faults(), *evidence_faults(), *work_faults()] == []

    def sealed_papers_say_the_same(self):
        for engagement in Engagement.objects.exclude(sealed_at=None):
            said = [
                papers._of_engagement(engagement),
                *map(papers._of_case, engagement.cases.order_by("pk")),
                *map(sample_paper, engagement.samples.all()),
            ]
            said = [paper | {"addenda": None} for paper in said]
            assert self.signed.setdefault(engagement.pk, said) == said

    def approvals_are_independent(self):
        assert self.suppliers <= set(Case.objects.values_list("pk", "preparers"))
        assert not Procedure.objects.without_a_result().exists()
        for case in Case.objects.filter(state=State.CLOSED):
            own = Event.objects.about(case).filter(user=case.approved_by)
            assert not own.filter(
                action__regex="procedure|evidence|note_cleared|concluded|submitted"
            ).exists()

    def people_can_do_their_parts(self):
        members = self.portfolio.memberships.filter(user__is_active=True)
        assert not Engagement.team.through.objects.exclude(
            user__memberships__portfolio=self.portfolio
        ).exists()
        for case in Case.objects.unfinished():
            for person, role in [(case.assignee, Role.AUDITOR), (case.reviewer, Role.MANAGER)]:
                if person:
                    assert members.filter(user=person, role__gte=role).exists()
                    assert Case.objects.visible_to(person).contains(case)
            assert not case.reviewer or not case.preparers.contains(case.reviewer)

    def a_case_and_a_dismissal_exclude_each_other(self):
        assert not Dismissal.objects.filter(seals__engagement__cases__entity=F("entity")).exists()
        open_to_all = Case.objects.unfinished().filter(engagement__team_only=False, engagement__version=1)
        assert not Dismissal.objects.standing().filter(entity__cases__in=open_to_all).exists()


@pytest.mark.usefixtures("partner")
def test_no_sequence_of_actions_breaks_the_record(
    rank, run_jobs, portfolio, engagement, auditor, administrator, settings, tmp_path
):
    rank()
    samples.sample_entities(
        user=auditor, engagement=engagement, name="Top", plan=Plan(SamplingMethod.TOP, 1, top=2)
    )
    run_jobs()
    done, files = set(), shutil.copytree(settings.MEDIA_ROOT, tmp_path / "files")
    for seed in range(3 * SEQUENCES):
        if seed >= SEQUENCES and len(done) == len(ACTIONS):
            break
        with transaction.atomic():
            print("Sequence", seed)
            record, chance = Record(Portfolio.objects.get(), administrator), random.Random(seed)
            record.begin(cases=1 + seed % 2)
            attempts = (record.step(chance) for _ in range(20 * STEPS))
            done.update(islice(filter(None, attempts), STEPS))
            transaction.set_rollback(True)
        shutil.copytree(files, settings.MEDIA_ROOT, dirs_exist_ok=True)  # what an erasure deleted
    assert done == {deed.__name__ for deed, _ in ACTIONS}
