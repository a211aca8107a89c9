"""The design system's tags and filters. They are built in: templates need no `load`."""

from typing import Any

from django import template
from django.template.context import Context
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, json_script

from finaudit.web import formats
from finaudit.web.charts import drawable
from finaudit.web.paging import query_with

register = template.Library()
register.filter(formats.number)
register.filter(formats.percent)
register.filter(formats.signed)


@register.simple_tag
def badge(text: str, tone: str = "neutral") -> str:
    """Tones: neutral, info, good, warning, danger."""
    return format_html('<span class="badge {}">{}</span>', tone, text)


@register.simple_tag
def band(name: str) -> str:
    tone = "unassessed" if name == "not assessed" else name
    return format_html('<span class="badge band {}">{}</span>', tone, name.capitalize()) if name else ""


@register.simple_tag
def chart(figure: dict[str, Any], label: str, height: int = 280, id: str = "") -> str:
    """`label` says what the chart shows, for people who cannot see it."""
    return format_html(
        '<figure class="chart" {} aria-label="{}" data-plotly="{}" style="height:{}px">{}</figure>',
        format_html('id="{}"', id) if id else "",
        label,
        static("plotly/plotly.min.js"),
        height,
        json_script(drawable(figure)),
    )


@register.simple_tag(takes_context=True)
def query(context: Context, **changes: Any) -> str:
    return query_with(context["request"], **changes)


@register.simple_tag(takes_context=True)
def sort_heading(context: Context, label: str, name: str, default: str = "", classes: str = "") -> str:
    """A column heading that sets `?sort=name`, then reverses it. `-name` starts with the largest."""
    request = context["request"]
    current = request.GET.get("sort") or default
    order = "none"
    if current.lstrip("-") == name.lstrip("-"):
        order, name = ("descending", current[1:]) if current[0] == "-" else ("ascending", f"-{current}")
    link = query_with(request, sort=name)
    return format_html(
        '<th scope="col" class="{}" aria-sort="{}"><a href="{}">{}</a></th>', classes, order, link, label
    )


@register.simple_tag(takes_context=True)
def tab(context: Context, label: str, view: str, *args: Any, exact: bool = False) -> str:
    """A link that is marked on its own page and, unless `exact`, on the pages below its address."""
    url, path = reverse(view, args=args), context["request"].path
    current = path == url if exact else path.startswith(url)
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)
