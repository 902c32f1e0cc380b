"""The chained row that ends an erasure. It has ids and counts: no text, no hash of one, and no length."""

from collections.abc import Mapping

from django.db.models import QuerySet

from agent.models import PendingErasure
from kairo_core.ledger import hashing
from kairo_core.ledger.book import ledger
from kairo_core.models import Erasure, Persona


def receipts(persona: Persona) -> QuerySet[Erasure]:
    """Without the rows that give `verify` the new digests of one batch of texts."""
    return Erasure.objects.filter(persona=persona, detail__startswith='{"complete":')


def receipt_of(pending: PendingErasure) -> Erasure:
    return receipts(pending.persona).filter(detail__contains=str(pending.uid)).latest("seq")


def write_receipt(pending: PendingErasure, counts: Mapping[str, int] | None) -> Erasure:
    """With no counts, it records an erasure that was interrupted and could not be taken up again."""
    detail = hashing.detail(
        complete=counts is not None,
        counts=counts,
        id=str(pending.uid),
        kind=pending.kind,
        target=pending.target and str(pending.target),
    )
    with ledger(pending.persona) as book:
        if not PendingErasure.objects.filter(pk=pending.pk).delete()[0]:
            return receipt_of(pending)
        book.append(receipt := Erasure(detail=detail))
    return receipt
