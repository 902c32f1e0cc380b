"""Finds provenance that leads nowhere."""

from collections.abc import Callable, Collection, Iterator

from kairo_core.db.batches import BATCH, batched
from kairo_core.models import Persona
from memory.capture import from_origins
from memory.models import Memory, current
from memory.provenance import uid_in

# Given references to messages that memory has not captured, says which of them another store has.
Elsewhere = Callable[[Collection[str]], Collection[str]]


def broken_links(persona: Persona, elsewhere: Elsewhere) -> Iterator[tuple[str, str]]:
    """Each current memory with a source that does not exist, and that source. A forgotten source still exists."""
    citing = Memory.objects.filter(current(), persona=persona).exclude(derived_from=[], source_episodes=[])
    rows = citing.order_by("pk").values_list("uid", "derived_from", "source_episodes")
    for batch in batched(rows.iterator(BATCH)):
        links = [(uid, ref) for uid, sources, episodes in batch for ref in dict.fromkeys(sources + episodes)]
        missing = _missing(persona, {ref for _, ref in links}, elsewhere)
        for uid, ref in links:
            if ref in missing:
                yield f"memory:{uid}", _as_id(ref)


def _missing(persona: Persona, refs: set[str], elsewhere: Elsewhere) -> set[str]:
    memories = {ref: uid_in(ref) for ref in refs if ref.startswith("memory:")}
    stored = set()
    for uids in batched(filter(None, memories.values())):
        # By uid alone: given the persona too, SQLite would read all of its memories.
        owners = Memory.objects.filter(uid__in=uids).values_list("uid", "persona_id")
        stored |= {uid for uid, owner in owners if owner == persona.pk}
    missing = {ref for ref, uid in memories.items() if uid not in stored}
    for messages in batched(ref for ref in refs if ref.startswith("message:")):
        captured = from_origins(persona, messages).values_list("origin", flat=True)
        if uncaptured := set(messages).difference(captured):
            missing |= uncaptured.difference(elsewhere(uncaptured))
    return missing


def _as_id(ref: str) -> str:
    """Whoever wrote the memory chose its references, so one may be words."""
    kind, _, name = ref.partition(":")
    return ref if uid_in(f"memory:{name}") else f"{kind}:malformed"
