"""The summary as a working paper, and the adjusted trial balance as a sheet."""

from decimal import Decimal
from pathlib import Path
from typing import Any

from finaudit.audits.models import ClientAudit
from finaudit.audits.summary.effects import FigureEffect, Summary
from finaudit.audits.summary.movements import perhaps_booked
from finaudit.cases.archive import Files
from finaudit.cases.exports.papers import MOST_LISTED, render_paper
from finaudit.cases.guard import people_of
from finaudit.cases.misstatements import ListedMisstatement
from finaudit.cases.models import Engagement
from finaudit.cases.names import portfolio_name
from finaudit.spreadsheets import Sheet, csv_chunks
from finaudit.web import formats

AMOUNTS = ("Trial balance", "Corrected", "Adjusted", "Uncorrected", "If all corrected")


def _amounts(effect: FigureEffect) -> list[Decimal]:
    return [effect.stated, effect.corrected, effect.adjusted, effect.uncorrected, effect.if_all_corrected]


def adjusted_sheet(summary: Summary) -> Sheet:
    rows = (
        [each.label, each.get_area_display(), *_amounts(own)]
        for each, own in summary.of_accounts(summary.accounts)
    )
    shown = dict.fromkeys(AMOUNTS, f"#,##0.{'0' * summary.places}")
    return Sheet("Adjusted trial balance", ["Account", "Area", *AMOUNTS], rows, shown)


def summary_paper(summary: Summary) -> bytes:
    template = Path(__file__).with_name("summary.typ")
    return render_paper(template, summary.audit.engagement, lambda: _content(summary))


def _content(summary: Summary) -> dict[str, Any]:
    audit, engagement, totals = summary.audit, summary.audit.engagement, summary.totals

    def money(amount: Decimal | None) -> str:
        return formats.number(amount, summary.places)

    def row(effect: FigureEffect) -> list[str]:
        last_year = [money(effect.last_year)] if summary.last_year else []
        return [effect.label, *map(money, _amounts(effect)), formats.percent(effect.share, 0), *last_year]

    def brief(each: ListedMisstatement) -> list[Any]:
        return [each.number, each.subject, each.description, each.correction, money(each.amount)]

    misstatements = list(summary.misstatements[:MOST_LISTED])
    doubtful = perhaps_booked(audit, misstatements)
    return {
        "title": "Summary of misstatements",
        "subtitle": f"{portfolio_name(engagement)} · {engagement} · year to {formats.day(audit.year_end)}",
        "reference": f"{portfolio_name(engagement)} · {engagement}"[:110],
        "stamp": "" if engagement.sealed_at else "Draft: not sealed",
        "material": totals.is_material,
        "verdict": totals.verdict,
        "reassessment": summary.reassessment,
        "totals": [
            ("Materiality", money(totals.materiality)),
            ("Found, in all", money(totals.total)),
            ("Corrected", money(totals.corrected)),
            ("Uncorrected", money(totals.gross)),
        ],
        "header": ["", *AMOUNTS, "Of materiality", *(["Last year"] if summary.last_year else [])],
        "effects": [row(each) for each in (*summary.headlines, *summary.areas)],
        "misstatements": [
            {
                "description": each.description,
                "about": f"{each.case}. {each.get_kind_display()}, {each.correction.lower()}."
                + (" A later trial balance may hold this correction already." if each in doubtful else ""),
                "amount": money(each.amount),
                "lines": [
                    (line.account, *(money(side) if side else " " for side in (line.debit, line.credit)))
                    for line in each.lines.all()
                ],
            }
            for each in misstatements
            if each.lines.all()
        ],
        "more": max(summary.misstatements.count() - MOST_LISTED, 0),
        "lone": [brief(each) for each in summary.lone[:MOST_LISTED]],
        "loose_ends": [each.text for each in totals.loose_ends[:MOST_LISTED]],
        "about_last_year": summary.about_last_year,
        "last_year": [brief(each) for each in summary.last_year[:MOST_LISTED]],
        "moved": [
            {
                "case": f"{each.case}, submitted on {formats.day(each.case.submitted_at)}",
                "count": len(each.movements),
                "rows": [(m.account, money(m.amount), money(m.booked)) for m in each.largest],
            }
            for each in summary.moved
        ],
    }


def summary_files(engagement: Engagement) -> Files:
    for audit in ClientAudit.objects.filter(pk=engagement.pk).exclude(balances=None):
        summary = Summary(audit, people_of(engagement))
        yield "summary-of-misstatements.pdf", [summary_paper(summary)]
        yield "adjusted-trial-balance.csv", csv_chunks(adjusted_sheet(summary))
