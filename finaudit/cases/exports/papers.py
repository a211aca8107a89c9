"""The working paper of a case and the report of an engagement, as PDF."""

import datetime
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from finaudit import pdf
from finaudit.accounts.models import User, name_in
from finaudit.cases.basis import Picture
from finaudit.cases.dashboard import BANDS, by_band
from finaudit.cases.misstatements import sum_misstatements
from finaudit.cases.models import Activity, Addendum, Case, Dismissal, Engagement, State
from finaudit.cases.names import Names, names_in, portfolio_name, seal_of, team_names, time_zone_of
from finaudit.cases.references import cross_referenced
from finaudit.cases.services.staffing import self_review_allowed
from finaudit.trail.services import head
from finaudit.web import formats

# The renderer holds every page in memory, and nobody reads a list of hundreds of pages.
MOST_LISTED = 1_000
TEMPLATES = Path(__file__).parent
OUTCOMES = {
    None: "",
    True: "Yes, it happened. An outcome is not the conclusion, and is never used to validate a model.",
    False: "No, it did not happen. An outcome is not the conclusion, and is never used to validate a model.",
}


def working_paper(case: Case) -> bytes:
    return render_paper(TEMPLATES / "case.typ", case.engagement, lambda: _of_case(case))


def _of_case(case: Case) -> dict[str, Any]:
    engagement, picture, names = case.engagement, Picture(case.basis), names_in(case)
    closed = case.state == State.CLOSED
    activities = list(case.activities.all())
    return {
        "title": case.title,
        "subtitle": f"Case {case.number} · {engagement} · {portfolio_name(engagement)}",
        "reference": f"{engagement} · {case}"[:110],
        "stamp": "" if closed else f"Draft: {case.get_state_display()}",
        "subject": [
            ("Entity key", case.entity.key),
            ("Period", picture.period),
            ("Materiality", _amount(engagement.materiality)),
            ("Report date", formats.day(engagement.report_date)),
            ("State", "Closed and sealed" if engagement.sealed_at else case.get_state_display()),
            ("Assignee", names.of(case.assignee)),
            ("Priority", case.get_priority_display()),
            ("Tags", ", ".join(tag.name for tag in case.tags.all())),
        ],
        "self_review": case.self_review if closed else self_review_allowed(engagement.portfolio_id),
        **_conclusion(case),
        **_selection(case, picture, activities),
        **_work(case, names),
        "signatures": [
            _signed("Prepared and submitted by", names, case.submitted_by, case.submitted_at),
            _signed("Reviewed and approved by", names, case.approved_by, case.approved_at),
            *([_seal(engagement)] if engagement.sealed_at else []),
        ],
        "preparers": sorted(map(names.of, case.preparers.all())),
        "sign_offs": [
            (_moment(a.created_at), a.who, f"{a.get_kind_display().capitalize()}. {a.text}".strip())
            for a in activities
            if a.kind in Activity.SIGN_OFFS
        ],
        "notes": [(_by(a), a.text) for a in activities if a.kind == Activity.Kind.NOTED],
        "addenda": _addenda(case.addenda.select_related("case")),
    }


def _conclusion(case: Case) -> dict[str, Any]:
    facts = [
        ("Misstatement", _amount(case.amount)),
        ("Account", case.account),
        ("Assertion", case.get_assertion_display()),
        ("Corrected by management", ("Yes" if case.corrected else "No") if case.amount else ""),
    ]
    return {
        "conclusion": case.get_conclusion_display(),
        "meaning": case.meaning,
        "rationale": case.rationale,
        "misstatement": facts if any(value for _, value in facts) else [],
        "management_response": case.management_response,
        "outcome": OUTCOMES[case.outcome],
    }


def _selection(case: Case, picture: Picture, activities: list[Activity]) -> dict[str, Any]:
    opener = activities[0].who if activities and case.opened_by_id else "The engagement's rule"
    return {
        "selection": f"{opener} opened this case on {formats.day(case.opened_at)}. {picture.standing}",
        "reasons": picture.reasons,
        "waterfall": [vars(bar) for bar in picture.bars],
        "provenance": picture.provenance,
        "figures": picture.figures,
        "unit": picture.unit,
        "peer_group": picture.peer_group,
        "peers": picture.peer_rows,
    }


def _work(case: Case, names: Names) -> dict[str, Any]:
    work = cross_referenced(case)
    return {
        "risks": [(r.get_assertion_display(), r.get_level_display(), r.reason) for r in case.risks.all()],
        "misstatements": [
            {
                "description": each.description,
                "about": f"{each.get_kind_display()}, {'corrected' if each.corrected else 'uncorrected'}. "
                f"Recorded by {names.by(each.recorded_by, each.recorded_at, ', ')}.",
                "amount": _amount(each.amount),
                "lines": [
                    (n.account, _amount(n.debit) or " ", _amount(n.credit) or " ") for n in each.lines.all()
                ],
            }
            for each in case.misstatements.select_related("recorded_by").prefetch_related("lines")
        ],
        "procedures": [
            {
                "text": step.text,
                "result": step.result,
                "assertion": step.get_assertion_display(),
                "status": step.get_status_display(),
                "performed": names.by(step.performed_by, step.performed_at),
                "evidence": files,
            }
            for step, files in work.procedures
        ],
        "evidence": [
            {
                "name": file.name,
                "remark": f"{file.remark}\nSupports {step}.".strip() if step else file.remark,
                "sha256": file.sha256,
                "size": filesizeformat(file.size),
                "added": _by(file.addendum) if file.addendum else names.by(file.added_by, file.added_at),
            }
            for file, step in work.evidence
        ],
        "review_notes": [
            {
                "text": note.text,
                "raised": names.by(note.raised_by, note.raised_at, ", "),
                "response": note.response,
                "cleared": names.by(note.cleared_by, note.cleared_at, ", "),
            }
            for note in case.review_notes.select_related("raised_by", "cleared_by")
        ],
    }


def engagement_report(engagement: Engagement) -> bytes:
    return render_paper(TEMPLATES / "engagement.typ", engagement, lambda: _of_engagement(engagement))


def _of_engagement(engagement: Engagement) -> dict[str, Any]:
    totals, names, seal = sum_misstatements(engagement), names_in(engagement), seal_of(engagement)
    cases = engagement.cases.select_related("submitted_by", "approved_by").order_by("number")
    dismissed = seal.dismissals.all() if seal else Dismissal.objects.instead_of_a_case_in(engagement)
    dismissals = dismissed.select_related("entity", "dismissed_by")
    deadline = formats.day(engagement.seal_deadline) + (" (missed)" if engagement.seal_is_late else "")
    team = ", ".join(team_names(engagement)) if engagement.team_only else "All members"
    return {
        "title": engagement.name,
        "subtitle": portfolio_name(engagement),
        "reference": f"{portfolio_name(engagement)} · {engagement}"[:110],
        "stamp": "" if engagement.sealed_at else "Draft: not sealed",
        "subject": [
            ("Report date", formats.day(engagement.report_date)),
            ("Time allowed for sealing", engagement.get_standard_display()),
            ("Deadline for sealing", deadline),
            ("Team", team),
        ],
        "self_reviewed": cases.filter(self_review=True).count(),
        "material": totals.is_material,
        "verdict": totals.verdict,
        "totals": [
            ("Materiality", _amount(totals.materiality)),
            ("Uncorrected, gross", _amount(totals.gross)),
            ("Uncorrected, net", _amount(totals.net)),
            ("Corrected", _amount(totals.corrected)),
        ],
        "misstatements": [
            (m.number, m.subject, m.description, m.assertion_label, m.correction, _amount(m.amount))
            for m in totals.found[:MOST_LISTED]
        ],
        "loose_ends": [each.text for each in totals.loose_ends[:MOST_LISTED]],
        "bands": [
            (b.label, b.cases, b.cases - b.closed, b.confirmed, b.cleared, b.inconclusive, b.share_text)
            for b in by_band(engagement.cases.all())
        ],
        "cases": [
            (
                c.number,
                c.title,
                BANDS[c.band],
                c.get_conclusion_display() if c.state == State.CLOSED else f"({c.get_state_display()})",
                names_in(c).by(c.submitted_by, c.submitted_at),
                names_in(c).by(c.approved_by, c.approved_at),
            )
            for c in cases[:MOST_LISTED]
        ],
        "dismissals": [
            (names.of(d.entity), BANDS[d.band], d.reason, names.by(d.dismissed_by, d.dismissed_at))
            for d in dismissals[:MOST_LISTED]
        ],
        "more": {
            "misstatements": _more(len(totals.found), "The totals count them all"),
            "cases": _more(cases.count(), "The case list, as a spreadsheet, has them all"),
            "dismissals": _more(dismissals.count(), "The portfolio's list of dismissals has them all"),
        },
        "signatures": [_seal(engagement)],
        "addenda": _addenda(engagement.addenda.select_related("case")),
    }


def _more(count: int, where: str) -> str:
    return f"These are the first {MOST_LISTED:,} of {count:,}. {where}." if count > MOST_LISTED else ""


def render_paper(template: Path, engagement: Engagement, content: Callable[[], dict[str, Any]]) -> bytes:
    """In the seal's time zone, with the trail's head, and a stamp that also says if the data is generated."""
    with time_zone_of(engagement):
        data = content()
    marks = [data["stamp"], "Generated data" if engagement.portfolio.generated else ""]
    return pdf.render(template, data | {"head": str(head()), "stamp": " · ".join(filter(None, marks))})


def _addenda(addenda: Iterable[Addendum]) -> list[tuple[str, str, str]]:
    return [(_by(a), a.reason, f"Case {a.case.number}: {a.text}" if a.case else a.text) for a in addenda]


def _seal(engagement: Engagement) -> tuple[str, str, str]:
    return _signed("Engagement sealed by", names_in(engagement), engagement.sealed_by, engagement.sealed_at)


def _signed(
    role: str, names: Names, person: User | None, at: datetime.datetime | None
) -> tuple[str, str, str]:
    """With the email address, since anyone can take a colleague's name."""
    signature = names.signature(person)
    name = name_in(signature)
    return role, name, f"{signature.removeprefix(name).strip(' <>')}\n{_moment(at)}".strip()


def _amount(amount: Decimal | None) -> str:
    return "" if amount is None else formats.number(amount, 2)


def _moment(moment: datetime.datetime | None) -> str:
    return f"{formats.day(moment)}, {timezone.localtime(moment):%H:%M %Z}" if moment else ""


def _by(line: Activity | Addendum) -> str:
    return f"{line.who}\n{formats.day(line.created_at)}"
