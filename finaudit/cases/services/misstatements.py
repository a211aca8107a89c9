"""Recording the misstatements of a case, by hand or from a finding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.books import books_of
from finaudit.cases.guard import lock_case, lock_engagement
from finaudit.cases.misstatements import NIL, recorded_sources
from finaudit.cases.models import Activity, Case, Conclusion, Engagement, Misstatement, MisstatementLine
from finaudit.cases.services.changes import Change, assign, checked, next_version
from finaudit.cases.services.opening import open_case
from finaudit.cases.services.preparing import log_work
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Entity
from finaudit.readers.accounts.items import INCOME, POSITION, AccountItem

Kind = Activity.Kind
FIELDS = ("description", "kind", "assertion", "corrected")
MOST_LINES = 200
BEFORE_TAX = [item for item in INCOME if item != AccountItem.INCOME_TAX]


class Line(NamedTuple):
    """Of the entry that corrects the books, debits positive. `account` is a label, a number or a name."""

    account: str
    amount: Decimal


@transaction.atomic
def add_misstatement(
    *, user: User, case: Case, description: str, source: str = "", **fields: Any
) -> Misstatement:
    """`fields` has `lines` or, where the entity has no accounts, an `amount`; and any of `FIELDS`."""
    case = lock_case(user=user, case=case)
    if case.conclusion == Conclusion.CLEARED:
        raise UserError(
            f"Case {case.number} is cleared, so it has no misstatement. Change its conclusion first."
        )
    row = Misstatement(case=case, source=source, recorded_by=user)
    change = _write(row, {"description": description, "lines": None} | fields)
    log_work(case, user, Kind.MISSTATEMENT_ADDED, _in_words(row), after={"id": row.pk, **change.after})
    return row


@transaction.atomic
def update_misstatement(
    *, user: User, misstatement: Misstatement, version: int, **fields: Any
) -> Misstatement:
    """Change any of `FIELDS`, the `lines` or the lone `amount`."""
    case, row = _lock(user, misstatement, version)
    if change := _write(row, fields):
        row.version += 1
        if "lines" in change.after:
            row.recorded_by, row.recorded_at, row.booked = user, timezone.now(), False
        row.save()
        after = {"id": row.pk, **change.after}
        log_work(case, user, Kind.MISSTATEMENT_CHANGED, _in_words(row), before=change.before, after=after)
    return row


@transaction.atomic
def remove_misstatement(*, user: User, misstatement: Misstatement, version: int) -> None:
    case, row = _lock(user, misstatement, version)
    before = {name: getattr(row, name) for name in (*FIELDS, "id", "source")}
    before |= {"amount": str(row.amount), "lines": [str(line) for line in row.lines.all()]}
    row.delete()
    log_work(case, user, Kind.MISSTATEMENT_REMOVED, _in_words(row), before=before)


@transaction.atomic
def mark_booked(*, user: User, misstatement: Misstatement, booked: bool) -> Misstatement:
    """Say whether the latest trial balance holds the correction, so that it is not applied twice.

    That is a fact about the trial balance, which usually comes after the approval. So the case stays signed.
    """
    engagement = lock_engagement(user=user, engagement_id=misstatement.case.engagement_id)
    row = _current(misstatement)
    if booked and not (row.corrected and row.lines.exists()):
        raise UserError("Only a corrected misstatement with lines can be in the trial balance.")
    if booked != row.booked:
        row.booked = booked
        row.save(update_fields=["booked"])
        summary = f"The trial balance {'holds' if booked else 'lacks'} the correction of {_in_words(row)}"
        after = {"id": row.pk, "booked": booked}
        record_in(engagement, user, "engagement.correction_booked", summary=summary, after=after)
    return row


@transaction.atomic
def record_finding(
    *,
    user: User,
    engagement: Engagement,
    entity: Entity,
    source: str,
    description: str,
    lines: Sequence[Line],
    kind: str = Misstatement.Kind.FACTUAL,
    case: Case | None = None,
    amount: Decimal | None = None,
) -> Misstatement:
    """Make a misstatement of what a test found, once for each `source`, such as "sample:7".

    Without `case`, it joins an open case in an area that its lines touch, or else the open case on the whole
    entity, or else a new one. Where the entity has no accounts, it is a lone `amount`, by default
    the size of the lines.
    """
    engagement = lock_engagement(user=user, engagement_id=engagement.pk)
    if made := recorded_sources(engagement).get(source):
        raise Conflict(f"This is already a misstatement of case {made.case.number}.")
    if case and (case.engagement_id, case.entity_id) != (engagement.pk, entity.pk):
        raise UserError(f"Choose a case on {entity} in {engagement}.")
    draft, areas = Case(engagement=engagement, entity=entity), list[str]()
    if books_of(draft):
        content: dict[str, Any] = {"lines": _netted(lines)}
        largest = sorted(_on_accounts(draft, content["lines"]), key=lambda line: -abs(line.amount))
        _refuse_if_typed_in(draft, largest)
        areas = sorted(
            (line.area for line in largest), key=lambda a: (a != AccountItem.REVENUE, a not in POSITION)
        )
    else:
        size = max(sum(max(side * line.amount, NIL) for line in lines) for side in (1, -1))
        content = {"amount": size if amount is None else amount}
    if case is None:
        unfinished = {each.area: each for each in engagement.cases.unfinished().filter(entity=entity)}
        case = next((unfinished[area] for area in [*areas, ""] if area in unfinished), None)
        case = case or open_case(user=user, engagement=engagement, entity=entity, area=[*areas, ""][0])
    return add_misstatement(
        user=user, case=case, description=description[:2_000], kind=kind, source=source, **content
    )


def _refuse_if_typed_in(draft: Case, lines: Sequence[MisstatementLine]) -> None:
    """The same entry, made by hand and again from its finding, would be counted twice."""

    def entry(lines: Iterable[MisstatementLine]) -> set[Line]:
        return set(_netted([Line(str(line.account_id), line.amount) for line in lines]))

    typed = Misstatement.objects.filter(
        case__engagement=draft.engagement, case__entity=draft.entity, source=""
    )
    for row in typed.prefetch_related("lines"):
        if entry(row.lines.all()) == entry(lines):
            raise Conflict(
                f"Case {row.case.number} already has a misstatement with these lines. If it is this error, "
                "remove it there and record it from here. If this is another, add it in a case by hand."
            )


def _netted(lines: Sequence[Line]) -> list[Line]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for account, amount in lines:
        sums[account] += amount
    return sorted((Line(*each) for each in sums.items() if each[1]), key=lambda line: line.amount < 0)


def _current(misstatement: Misstatement) -> Misstatement:
    if row := Misstatement.objects.filter(pk=misstatement.pk).first():
        return row
    raise Conflict("Someone else has removed this misstatement.")


def _lock(user: User, misstatement: Misstatement, version: int) -> tuple[Case, Misstatement]:
    case, row = lock_case(user=user, case=misstatement.case), _current(misstatement)
    next_version(row.version, version, "this misstatement")
    return case, row


def _write(row: Misstatement, fields: dict[str, Any]) -> Change:
    amount, given = fields.pop("amount", None), fields.pop("lines", None)
    change, old = assign(row, fields, FIELDS), list(row.lines.all()) if row.pk else []
    was, lines = row.amount, old
    if given and amount is not None:
        raise UserError("Give the lines or a lone amount, not both. The lines say what the amount is.")
    if given or (given is not None and old):
        lines = _on_accounts(row.case, given)
        row.overstates = sum((line.amount for line in lines if line.area in BEFORE_TAX), NIL)
        size = _money(sum(line.debit or NIL for line in lines))
        row.amount = -size if row.overstates < 0 else size
    elif amount is not None or not row.pk:
        if old or (not row.pk and books_of(row.case)):
            raise UserError("This client has accounts, so give the debit and credit lines of the correction.")
        row.amount = row.overstates = _money(amount)
    row.booked = row.booked and row.corrected
    change.note("amount", was, row.amount)
    change.note("lines", [str(line) for line in old], [str(line) for line in lines])
    row.save()
    if "lines" in change.after:
        row.lines.all().delete()
        for line in lines:
            line.misstatement = row
        MisstatementLine.objects.bulk_create(lines)
    return change


def _on_accounts(case: Case, lines: Sequence[Line]) -> list[MisstatementLine]:
    """Unsaved, provided that they balance and that the books know every account."""
    if not (books := books_of(case)):
        raise UserError("This engagement has no accounts of this entity, so give a lone amount.")
    if not 2 <= len(lines) <= MOST_LINES:
        raise UserError(f"A correction needs a debit and a credit, in at most {MOST_LINES} lines.")
    names = [checked(MisstatementLine, "account", line.account) for line in lines]
    known, amounts = books.find(names), [_money(line.amount) for line in lines]
    if unknown := next((name for name in names if name not in known), None):
        raise UserError(
            f"The trial balance has no account “{unknown[:100]}”, or several. Give its number or full name."
        )
    debits, credits = (sum((max(side * amount, NIL) for amount in amounts), NIL) for side in (1, -1))
    if debits != credits:
        raise UserError(
            f"The lines do not balance: debits are {debits:,} and credits {credits:,}, "
            f"a difference of {abs(debits - credits):,}."
        )
    if not _netted([Line(str(known[name].id), amount) for name, amount in zip(names, amounts, strict=True)]):
        raise UserError("These lines cancel each other out, and so correct nothing.")
    return [
        MisstatementLine(account_id=account.id, account=account.label, area=account.area, amount=amount)
        for account, amount in zip((known[name] for name in names), amounts, strict=True)
    ]


def _money(amount: Any) -> Decimal:
    plain = amount.normalize() if isinstance(amount, Decimal) else amount
    if not (exact := checked(Misstatement, "amount", plain)):
        raise UserError("An amount cannot be nil.")
    return exact.quantize(NIL)


def _in_words(row: Misstatement) -> str:
    return f"{row.description} ({row.amount:,.2f}, {'corrected' if row.corrected else 'uncorrected'})"
