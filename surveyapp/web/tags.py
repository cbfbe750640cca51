"""Template tags, loaded in every template."""

from datetime import date
from functools import lru_cache
from typing import Any

from django import template
from django.contrib.humanize.templatetags import humanize
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.text import Truncator

from surveyapp.checklist.types import Answer
from surveyapp.models import Criterion
from surveyapp.web.site.record import has_unseen_reset_link
from surveyapp.web.static_files import with_imports

register = template.Library()
register.filter(has_unseen_reset_link)

# Pages that belong to another tab than their address says.
_TAB_OF_FOLDER = {"reviews": "work", "history": "settings"}
_TAB_OF_ROUTE = {"reconcile": "disputes", "feedback": "quality"}
_TAB_OF_ROUTE |= dict.fromkeys(("results-publish", "results-preview"), "publish")


@register.simple_tag(takes_context=True)
def tab(context: template.Context, route: str, title: str) -> str:
    """A link in a survey's navigation. It is current on every page below it."""
    slug, request = context["survey"].slug, context["request"]
    return _tab_link(slug, route, title, _tab_of(slug, request.resolver_match.url_name, request.path))


def _tab_of(slug: str, route: str, path: str) -> str:
    folder = path.removeprefix(f"/surveys/{slug}/").split("/")[0]
    return _TAB_OF_ROUTE.get(route, _TAB_OF_FOLDER.get(folder, folder))


@lru_cache(maxsize=1024)
def _tab_link(slug: str, route: str, title: str, current: str) -> str:
    url = reverse(route, args=[slug])
    if _tab_of(slug, route, url) == current:
        return format_html('<a href="{}" aria-current="page">{}</a>', url, title)
    return format_html('<a href="{}">{}</a>', url, title)


@register.simple_tag
@lru_cache(maxsize=16)
def fetch_early(relation: str, *names: str) -> str:
    """Links to these static files and their imports, which a browser would else discover one level after another."""
    return format_html_join(
        "", '<link rel="{}" href="{}">', ((relation, static(each)) for each in with_imports(*names))
    )


@register.simple_block_tag
def stage(content: str, title: str) -> str:
    """A menu of the tabs inside it. It is marked if one of them is current."""
    current = mark_safe(' aria-current="true"') if "aria-current" in content else ""
    return format_html(
        '<details class="menu stage"><summary{}>{}</summary><div>{}</div></details>', current, title, content
    )


@register.filter
@lru_cache(maxsize=256)
def badge(label: Answer) -> str:
    """A label in the colour and with the symbol of its class. The answer to a question has neither."""
    if label.counts_as is None:
        return format_html('<span class="answer">{}</span>', label.name)
    return format_html(
        '<span class="verdict {}"><span aria-hidden="true">{}</span> {}</span>',
        label.counts_as,
        label.counts_as.symbol,
        label.name,
    )


@register.filter
def pills(flaws: list[Criterion]) -> str:
    return mark_safe("".join(_pill(flaw.name, flaw.code) for flaw in flaws))


@lru_cache(maxsize=256)
def _pill(name: str, code: str) -> str:
    return format_html(' <abbr class="pill error" title="{}">{}</abbr>', name, code)


@register.filter(is_safe=True)
def intcomma(value: Any) -> str:
    """In place of Django's, which looks up the locale for each number. The pages have one language."""
    return f"{value:,}" if type(value) is int else humanize.intcomma(value)


@register.filter
@lru_cache(maxsize=1024)
def shortened(value: object, length: int) -> str:
    """`truncatechars`, which is slow, for the long lists of values that each request shows again."""
    return Truncator(str(value)).chars(length)


@register.filter
def label_of(text: str, criterion: Criterion) -> Answer:
    return criterion.answers.show(text)


@register.filter
def due(deadline: date | None) -> str:
    if deadline is None:
        return ""
    tone, words = ("error", "Overdue since") if deadline < timezone.localdate() else ("", "Due")
    return format_html('<span class="pill {}">{} {}</span>', tone, words, date_format(deadline))
