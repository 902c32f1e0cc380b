"""Finds the rows of a turn by its id, or by what was said in it."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Q, QuerySet

from agent.models import Message, Turn
from archive.literal import find
from kairo_core.admin import PersonaRowAdmin
from kairo_core.console.search import MOST_FOUND, id_in
from kairo_core.models import Persona


class TurnSearch(PersonaRowAdmin):
    # Leads from a row to the id of its turn.
    turn_lookup = "turn__uid"

    def found_by_index(self, personas: QuerySet[Persona], text: str) -> Iterator[Q]:
        yield from super().found_by_index(personas, text)
        if uid := id_in(text):
            yield Q(**{self.turn_lookup: uid})
        for persona in personas:
            said = [entry.message for entry in islice(find(persona, text), MOST_FOUND + 1)]
            messages = list(Message.objects.filter(uid__in=said).values_list("pk", flat=True))
            turns = Turn.objects.filter(Q(question__in=messages) | Q(answer__in=messages))
            yield Q(**{f"{self.turn_lookup}__in": list(turns.values_list("uid", flat=True))})
