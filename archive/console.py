"""Literal search for the console's lists."""

from itertools import islice
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest

from archive.literal import find
from kairo_core.admin import PersonaFilter, visible_personas
from kairo_core.errors import OverLimit

MOST_FOUND = 1000


class LiteralSearch:
    """For a `PersonaRowAdmin` whose rows stand for archived messages.

    `search_by` names the row's lookup and the entry's attribute that it equals, such as `("uid", "message")`.
    """

    search_by = ("pk", "pk")
    search_fields: Any = ("pk",)  # Django shows the box only when this is set.
    search_help_text: Any = "Finds the messages that contain exactly this text, in any letter case."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not search_term:
            return queryset, False
        lookup, attribute = self.search_by
        personas, chosen = visible_personas(request), request.GET.get(PersonaFilter.parameter_name, "")
        entries = (
            entry
            for persona in (personas.filter(pk=int(chosen)) if chosen.isdecimal() else personas)
            for entry in find(persona, search_term)
        )
        try:
            keys = [getattr(entry, attribute) for entry in islice(entries, MOST_FOUND + 1)]
        except OverLimit as error:
            messages.error(request, str(error))
            return queryset.none(), False
        if len(keys) > MOST_FOUND:
            messages.warning(request, f"The search stopped at {MOST_FOUND:,} messages. Try a longer text.")
        return queryset.filter(**{f"{lookup}__in": keys[:MOST_FOUND]}), False
