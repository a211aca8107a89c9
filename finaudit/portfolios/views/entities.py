"""The list of entities, and each one's figures, ratios and notes."""

from datetime import date
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.db.models import Count, Max
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.errors import Conflict, UserError
from finaudit.portfolios import exports, services
from finaudit.portfolios.access import get_entity, get_portfolio
from finaudit.portfolios.data import corrections
from finaudit.portfolios.forms import CorrectionForm
from finaudit.portfolios.models import Observation, Role
from finaudit.portfolios.search.entities import narrow
from finaudit.readers.filings.wording import CAUTION
from finaudit.web.downloads import asked_format
from finaudit.web.paging import keyset_page
from scoring.errors import DataError

PERIODS_SHOWN = 8


@require_GET
def entities(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    found = narrow(portfolio.entities.published(portfolio.version), portfolio, request.GET.get("q", ""))
    if "excluded" in request.GET:
        found = found.filter(pk__in=portfolio.schema.excluded)
    page = keyset_page(request, found.order_by("key"))
    observations = Observation.objects.filter(entity__in=page.rows).published(portfolio.version)
    spans = {
        pk: span for pk, *span in observations.values_list("entity").annotate(Count("pk"), Max("period_end"))
    }
    lines = [(entity, *spans.get(entity.pk, (0, None))) for entity in page]
    return render(request, "portfolios/entities.html", {"portfolio": portfolio, "page": page, "lines": lines})


@require_GET
def export(request: HttpRequest, portfolio_id: int) -> HttpResponseBase:
    return exports.figures.download(request.user, get_portfolio(request, portfolio_id), asked_format(request))


@require_GET
def figures(request: HttpRequest, entity_id: int) -> HttpResponse:
    import numpy as np

    from finaudit.portfolios.data.history import changes_of, lines_of
    from finaudit.portfolios.imports.merging import stored_rows

    entity = get_entity(request, entity_id)
    schema, changes = entity.portfolio.schema, changes_of(entity)
    rows = stored_rows(entity.portfolio, [entity.pk], schema).in_order()
    if not (ends := rows.ends.tolist()):
        return render(request, "portfolios/no_figures.html", {"entity": entity})
    last = _position(request, ends)
    first = max(0, last + 1 - PERIODS_SHOWN)
    shown = rows.take(np.arange(first, last + 1))
    revised = entity.portfolio.revisions.published().filter(key=entity.key)
    if schema.filed:  # Those of the periods on the page, and of any before the first.
        revised = revised.filter(
            period_end__gt=ends[first - 1] if first else date.min, period_end__lte=ends[last]
        )
    context = {
        "entity": entity,
        "periods": list(zip(shown.labels, shown.months.tolist(), strict=True)),
        "lines": lines_of(shown, schema, changes),
        "changes": changes,
        "revisions": revised.order_by("-period_end", "-size", "pk") if schema.filed else (),
        "caution": CAUTION,
        "earlier": ends[first - 1] if first else None,
        "later": ends[min(last + PERIODS_SHOWN, len(ends) - 1)] if last < len(ends) - 1 else None,
    }
    return render(request, "portfolios/figures.html", context)


def _position(request: HttpRequest, ends: list[date | None]) -> int:
    """Which of an entity's periods the address names; the latest unless it names one."""
    known = [str(end or "") for end in ends]
    if (asked := request.GET.get("period") or "".join(known[-1:])) not in known:
        raise Http404
    return known.index(asked)


@require_http_methods(["GET", "POST"])
def correct(request: HttpRequest, entity_id: int) -> HttpResponse:
    from finaudit.portfolios.data.rows import cells_of
    from finaudit.portfolios.imports.merging import stored_rows

    entity = get_entity(request, entity_id, Role.AUDITOR)
    schema = entity.portfolio.schema
    rows = stored_rows(entity.portfolio, [entity.pk], schema).in_order()
    row, cells = _position(request, rows.ends.tolist()), {cell.name: cell for cell in cells_of(schema)}
    if not (cell := cells.get(request.GET.get("column") or next(iter(cells)))):
        raise Http404
    current, end = cell.show(cell.of(rows)[row]), rows.ends[row].item()
    form = CorrectionForm(
        request.POST or None,
        initial={"value": current, "seen": current},
        choices=cell.choices,
        is_percentage=cell.is_percentage,
    )
    if form.is_valid():
        try:
            corrections.correct_value(
                user=acting_user(request),
                entity=entity,
                period_end=end,
                column=cell.name,
                **form.cleaned_data,
            )
        except (UserError, DataError) as error:
            if isinstance(error, Conflict):  # The page now shows the colleague's value, so it has been seen.
                form.data = {**request.POST.dict(), "seen": current}
            form.add_error(None, str(error))
        else:
            messages.success(request, f"“{cell.name}” is corrected. The ranking follows by itself.")
            later = rows.ends[min(row + PERIODS_SHOWN - 1, len(rows) - 1)].item()
            return redirect(
                reverse("portfolios:entity-figures", args=[entity.pk], query={"period": later or ""})
            )
    context = {
        "entity": entity,
        "form": form,
        "column": cell.name,
        "period": rows.labels[row],
        "current": current,
        "amounts": schema.amounts if cell.is_figure and not cell.is_percentage else "",
    }
    return render(request, "portfolios/correct.html", context)


@require_GET
def ratios(request: HttpRequest, entity_id: int) -> HttpResponse:
    from finaudit.portfolios.data.tables import entity_table
    from scoring.statements.measure import MeasureFamily
    from scoring.statements.working import workings

    entity = get_entity(request, entity_id)
    frozen = entity_table(entity.portfolio, [entity.pk])
    context: dict[str, Any] = {"entity": entity}
    if (dataset := frozen.dataset).items:
        ends = [None] if dataset.period_end is None else dataset.period_end.dt.date.tolist()
        row = _position(request, ends)
        earlier = range(max(0, row - 3), row)
        lines = [
            (working, [working.measure.show(frozen.ratios[working.measure.name][i]) for i in earlier])
            for working in workings(dataset, row)
        ]
        lines.sort(
            key=lambda line: (
                line[0].measure.family != MeasureFamily.PUBLISHED,
                list(MeasureFamily).index(line[0].measure.family),
            )
        )
        context |= {
            "families": [
                (family, list(part)) for family, part in groupby(lines, lambda line: line[0].measure.family)
            ],
            "periods": list(zip(ends, frozen.period_labels, strict=True))[::-1],
            "period": frozen.period_labels[row],
            "earlier": [frozen.period_labels[i] for i in earlier],
        }
    return render(request, "portfolios/ratios.html", context)


@require_POST
def exclusion(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity, excluded = get_entity(request, entity_id, Role.AUDITOR), "reason" in request.POST
    reason = request.POST.get("reason", "")
    corrections.set_exclusion(user=acting_user(request), entity=entity, excluded=excluded, reason=reason)
    messages.success(request, f"{entity} is {'excluded from' if excluded else 'back in'} the analysis.")
    return redirect("portfolios:entity-figures", entity.pk)


@require_POST
def note(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id, Role.AUDITOR)
    services.add_note(user=acting_user(request), entity=entity, text=request.POST.get("text", ""))
    return redirect(f"{entity.get_absolute_url()}#notes")
