"""Drives candidates on the real store, without a turn around them."""

from uuid import uuid4

from django.utils import timezone

from frames.models import Delta, EventKind
from frames.rules.values import Address, Evidence, Place, Provenance
from frames.rules.vocabulary import Dimension, Persistence, Reason, Source
from frames.store import candidates, committed, settlement
from frames.store.branches import Screen
from frames.store.candidates import Observation
from frames.store.replay import replay_faults
from kairo_core.ledger.book import ledger
from kairo_core.models import Head

REPLACED = set()


class Draft:
    def __init__(self, persona, place=None, replacing=(), **options):
        self.persona, self.uid, self.place = persona, uuid4(), place or Place(uuid4())
        with ledger(persona) as book:
            REPLACED.update(moved := [draft.uid for draft in replacing])
            screen = Screen(moved, REPLACED.intersection, lambda _: False)
            self.handle = candidates.begin(book, self.uid, self.place, screen=screen, **options)

    def write(
        self,
        key,
        value,
        dimension="goals",
        persistence="global",
        source="validated_self_authorship",
        support=None,
        **more,
    ):
        now = timezone.now()
        evidence = Evidence(support, said_at=now) if support else None
        origin = Provenance(Source(source), "test", now, evidence=evidence, **more)
        proposal = self.handle.draft(Dimension(dimension), key, value, Persistence(persistence), origin)
        with ledger(self.persona) as book:
            seen = Observation(EventKind.TOOL_CALL, proposals=[proposal])
            self.handle, (self.ruling,) = candidates.observe(book, self.handle, [seen])
        return self

    def commit(self):
        with ledger(self.persona) as book:
            self.frame = settlement.commit(book, self.handle)
        return self

    def discard(self):
        with ledger(self.persona) as book:
            settlement.discard(book, self.uid, Reason.TURN_FAILED)

    def retry(self, *earlier):
        """A candidate that replaces this one, and those before it."""
        return Draft(self.persona, self.place, (self, *earlier), keeping=self.handle.keeping)

    def rows(self, **filters):
        return list(Delta.objects.filter(candidate__uid=self.uid, **filters).order_by("seq"))


def correct(persona, values, dimension="goals"):
    with ledger(persona) as book:
        addressed = {Address(Dimension(dimension), key): value for key, value in values.items()}
        return settlement.remediate(book, addressed, "It was wrong.")


def values(persona, revision=None):
    return {at.key: field.value for at, field in committed.frame_at(persona, revision).fields.items()}


def faults(persona):
    return [str(fault) for fault in replay_faults(Head.objects.get(pk=persona.pk))]
