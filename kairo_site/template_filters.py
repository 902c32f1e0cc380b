"""Filters that take the place of Django's own in every template."""

from django import template
from django.template import defaultfilters

from kairo_core.text.normal_forms import normalize

register = template.Library()


@register.filter(is_safe=True)
@defaultfilters.stringfilter
def truncatechars(text: str, length: int) -> str:
    """Django's begins by normalising the whole text, which is quick only if its marks are in order."""
    return defaultfilters.truncatechars(normalize("NFC", text), length)
