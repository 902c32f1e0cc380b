"""Creates a persona from a file: all of it, or nothing."""

from collections.abc import Callable
from typing import IO

from django.contrib.auth.models import User
from django.db import DataError, IntegrityError, transaction

from agent.models import PersonaSettings
from agent.portability.arrivals import Arrival, free_slug
from agent.portability.inserting import insert_rows
from agent.portability.kernle.importing import import_stack
from agent.portability.lines import Damaged, is_persona_file
from agent.portability.rebuilding import build_indexes, owe_transcripts
from agent.portability.surveying import survey
from agent.verify import row_faults
from kairo_core.models import Head

# Is told the step, and how many more rows it has done.
Progress = Callable[[str, int], object]

NOTICE = "It uses this installation's default model. Tokens, connections and tool servers do not move."


def import_persona(
    owner: User,
    file: IO[bytes],
    slug: str | None = None,
    *,
    most_bytes: int | None = None,
    verify: bool = True,
    progress: Progress = lambda *_: None,
) -> Arrival:
    """Reads Kairo's own file, or one of Kernle's. The slug is by default the one in the file."""
    if not is_persona_file(file):
        return import_stack(owner, file, slug)
    found = survey(file, most_bytes, lambda: progress("Checking", 1))
    chosen = {"owner": owner.pk, "slug": free_slug(owner, slug or found.persona["slug"])}
    try:
        with transaction.atomic():
            persona = insert_rows(file, found.counts, chosen, lambda: progress("Storing", 1))
            PersonaSettings.objects.get_or_create(persona=persona)
            head = Head.objects.select_related("persona").get(persona=persona)
            if verify:
                progress("Verifying", 0)
                _verify(head)
            build_indexes(persona, lambda rows: progress("Indexing", rows))
            owe_transcripts(head)
    except (IntegrityError, DataError) as error:
        # Past its first line, PostgreSQL's message quotes the row.
        raise Damaged(f"its rows do not fit together ({str(error).splitlines()[0]})") from None
    return Arrival(persona, [NOTICE])


def _verify(head: Head) -> None:
    if fault := next(row_faults(head), None):
        raise Damaged(f"{fault}. `kairo import_persona --no-verify` takes it as it is")
