"""The columns that follow from the others. Whatever changes a memory calls `derive` before it saves."""

import re

from kairo_core.ledger import hashing
from kairo_core.text.words import estimate_tokens
from memory.loading import lines
from memory.loading.priority import day_of, score
from memory.models import PAGE, Actor, Kind, Memory, Source
from memory.records.details import Details, gloss_of, parse

# Saying one of these again is the same memory. Two episodes or journal entries may well read alike.
SAID_ONCE = frozenset(
    {Kind.VALUE, Kind.BELIEF, Kind.GOAL, Kind.DRIVE, Kind.NOTE, Kind.ENTITY_MODEL, Kind.PLAYBOOK}
)
SLOT_CHARS = 500

_PUNCTUATION = re.compile(r"[.,;:!?\"'’“”。，！？](?!\d)")


def derive(memory: Memory) -> Details:
    """Raises `Invalid` for details that are not those of the memory's kind."""
    details = Details() if memory.kind == PAGE else parse(memory.kind, memory.details)
    memory.details, memory.gloss = details.model_dump(mode="json"), _caveat(memory) + gloss_of(details)
    if memory.source_type != Source.FRAME:
        _identify(memory, details)
    memory.footing = memory.emotion = memory.day = memory.tokens = None
    if details.weight is not None and memory.is_current:
        memory.footing = score(memory, details, None).priority
        memory.tokens = estimate_tokens(lines.line(memory.kind, memory.text, memory.gloss, memory.said_at))
        if not memory.protected:
            memory.emotion, memory.day = details.emotion, day_of(memory.last_said_at)
    return details


def fingerprint(*parts: str) -> int:
    """It ignores case, spacing and punctuation, so it only finds candidates. So does a slot."""
    return hashing.lookup("\n".join(map(_plain, parts)))


def _identify(memory: Memory, details: Details) -> None:
    """An outside entity's memories meet only its own. So it displaces nothing, and cannot probe for what is there."""
    outside = memory.created_by == Actor.OUTSIDE
    kind = f"{memory.kind} by {hashing.lookup(memory.source_entity)}" if outside else memory.kind
    memory.slot = "/".join([kind, *map(_plain, details.slot)])[:SLOT_CHARS] if details.slot else ""
    memory.fingerprint = None
    if memory.kind in SAID_ONCE:
        memory.fingerprint = fingerprint(kind, memory.text, memory.details.get("entity", ""))


def _caveat(memory: Memory) -> str:
    """Wherever it is shown, another's word must not pass for the persona's own."""
    outsider = f"From {memory.source_entity}." if memory.created_by == Actor.OUTSIDE else ""
    return f" [{caveat}]" if (caveat := memory.advice or outsider) else ""


def _plain(text: str) -> str:
    return " ".join(_PUNCTUATION.sub("", text.casefold()).split())
