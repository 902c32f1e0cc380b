"""Checks a persona's hash chain and stored texts."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from django.apps import apps
from django.core.exceptions import ObjectDoesNotExist

from kairo_core.db.batches import BATCH
from kairo_core.ledger import hashing
from kairo_core.models import Erasure, Head, LedgerRow, Text


@dataclass(frozen=True)
class Fault:
    """Something stored that is not what was written. It names rows, and quotes none."""

    where: str
    what: str

    def __str__(self) -> str:
        return f"{self.where} {self.what}"


def ledger_models() -> list[type[LedgerRow]]:
    return [model for model in apps.get_models() if issubclass(model, LedgerRow)]


def chain_faults(head: Head) -> Iterator[Fault]:
    """Call it in a snapshot in which `head` was read, so that turns may go on meanwhile."""
    seq, previous = 0, bytes(32)
    rows = heapq.merge(*(_rows(model, head) for model in ledger_models()), key=attrgetter("seq"))
    for row in rows:
        if row.seq > head.seq:
            yield Fault(str(row), "was added behind the chain's head")
            continue
        if row.seq == seq:
            yield Fault(str(row), "takes a place in the chain that another row has")
        elif row.seq != seq + 1:
            yield Fault(f"row {seq + 1}", f"was removed: {row} follows row {seq}")
        elif not _holds(previous, row):
            yield Fault(str(row), "was altered or moved: its hash does not match")
        seq, previous = row.seq, bytes(row.hash)
    if seq != head.seq:
        yield Fault(f"row {seq + 1}", f"was removed: the chain should have {head.seq} rows")
    elif previous != bytes(head.hash):
        yield Fault("the head", "does not match the chain's last row")


def text_faults(head: Head) -> Iterator[Fault]:
    rewritten = rewritten_digests(head.pk)
    expected = 1
    texts = Text.objects.filter(persona_id=head.pk).order_by("number")
    for text in texts.iterator(BATCH):
        if not 0 < text.number <= head.texts:
            yield Fault(f"text {text.number}", "was added behind the chain's head")
            continue
        if text.number != expected:
            yield Fault(f"text {expected}", "was removed")
        if hashing.salted(text.salt, text.body) != rewritten.get(text.number, bytes(text.digest)):
            yield Fault(f"text {text.number}", "was altered without an erasure receipt")
        elif text.erased != (text.number in rewritten):
            yield Fault(f"text {text.number}", "is not marked as its receipts say")
        expected = text.number + 1
    if expected <= head.texts:
        yield Fault(f"text {expected}", "was removed")


def rewritten_digests(persona_id: int) -> dict[int, bytes]:
    """What each erased text must now hash to, by its number."""
    receipts = Erasure.objects.filter(persona_id=persona_id).order_by("seq")
    return {
        int(number): bytes.fromhex(digest)
        for receipt in receipts.iterator()
        for number, digest in receipt.details.get("digests", {}).items()
    }


def head_at(head: Head, seq: int) -> str | None:
    """The chain's head as it was printed when the chain had `seq` rows."""
    for model in ledger_models():
        if row := model._default_manager.filter(persona_id=head.pk, seq=seq).first():
            return str(Head(seq=seq, hash=row.hash))
    return str(Head()) if seq == 0 else None


def _rows(model: type[LedgerRow], head: Head) -> Iterator[LedgerRow]:
    related = [name for name in model.CHAINED if model._meta.get_field(name).is_relation]
    rows = model._default_manager.filter(persona_id=head.pk).order_by("seq")
    # Prefetched, not joined: a join would hide a row whose text is missing.
    return rows.prefetch_related(*related).iterator(BATCH)


def _holds(previous: bytes, row: LedgerRow) -> bool:
    try:
        owners = {getattr(getattr(row, name), "persona_id", row.persona_id) for name in row.CHAINED}
        return owners == {row.persona_id} and hashing.link(previous, row) == bytes(row.hash)
    except ObjectDoesNotExist:
        return False
