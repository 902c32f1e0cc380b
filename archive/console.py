"""Literal search for the console's lists."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Q, QuerySet

from archive.literal import find
from kairo_core.admin import PersonaRowAdmin
from kairo_core.console.search import MOST_FOUND
from kairo_core.models import Persona


class LiteralSearch(PersonaRowAdmin):
    """For rows that stand for archived messages, which are then found by any text that they contain.

    `search_by` pairs a look-up of the row with the entry's attribute that it equals, as in `{"uid": "message"}`.
    """

    search_by = {"pk": "pk"}

    def found_by_index(self, personas: QuerySet[Persona], text: str) -> Iterator[Q]:
        yield from super().found_by_index(personas, text)
        for persona in personas:
            entries = list(islice(find(persona, text), MOST_FOUND + 1))
            for lookup, attribute in self.search_by.items():
                yield Q(**{f"{lookup}__in": {getattr(entry, attribute) for entry in entries}})
