"""Checks all that a persona has stored, from each store's own part."""

from collections.abc import Iterator

from agent.models import Call, HistoryBlock
from agent.prompts.storage import block_holds, seal_holds
from archive.transcripts import transcript_faults
from frames.store.replay import replay_faults
from kairo_core.batches import BATCH
from kairo_core.chain import Fault, chain_faults, text_faults
from kairo_core.models import Head


def faults_of(head: Head, *, repair: bool = False) -> Iterator[Fault]:
    """Up to `head`. `repair` rebuilds transcript files; nothing else is ever rewritten."""
    yield from chain_faults(head)
    yield from text_faults(head)
    yield from _prompt_faults(head)
    yield from replay_faults(head)
    yield from transcript_faults(head.persona, repair=repair)


def _prompt_faults(head: Head) -> Iterator[Fault]:
    for block in HistoryBlock.objects.filter(persona_id=head.pk).iterator(BATCH):
        if not block_holds(block):
            yield Fault(f"history block {block}", "is not what its digest names")
    for call in Call.objects.filter(persona_id=head.pk, seq__lte=head.seq).order_by("seq").iterator(BATCH):
        if not seal_holds(call):
            yield Fault(str(call), "no longer has the prompt that it was sealed with")
