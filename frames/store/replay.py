"""Replays the ledger, and compares every frame that it gives with the stored one."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from django.db.models import Q

from frames.models import Delta, FieldVersion, Frame
from frames.rules.bounds import MAX_FIELDS
from frames.rules.vocabulary import Decision
from frames.store.settlement import digest
from kairo_core.db.batches import BATCH
from kairo_core.ledger.chain import Fault
from kairo_core.models import Head

COMMITS = (Decision.COMMITTED, Decision.REMEDIATED)


@dataclass(frozen=True, slots=True)
class Replayed:
    """A frame as the ledger alone gives it. Fields are named by their revisions."""

    revision: int
    fields: frozenset[int]
    added: frozenset[int]
    ended: frozenset[int]


def replay(head: Head) -> Iterator[Replayed]:
    """Each committed frame in turn. A commit can add only what its own candidate applied."""
    fields: frozenset[int] = frozenset()
    applied: defaultdict[int, set[int]] = defaultdict(set)
    deltas = Delta.objects.filter(persona_id=head.pk, seq__lte=head.seq).order_by("seq")
    rows = deltas.values_list("candidate_id", "decision", "revision", "value_id", "detail")
    for candidate, decision, revision, value, detail in rows.iterator(BATCH):
        if decision in COMMITS:
            outcome = json.loads(detail)
            added = frozenset(outcome.get("adds", ())) & applied.pop(candidate, set())
            ended = frozenset(outcome.get("ends", ()))
            fields = (fields - ended) | added
            yield Replayed(revision or 0, fields, added, ended)
        elif decision == Decision.DISCARDED:
            applied.pop(candidate, None)
        elif revision and value:
            applied[candidate].add(revision)


def replay_faults(head: Head) -> Iterator[Fault]:
    stored = Frame.objects.filter(persona_id=head.pk, revision__lte=head.frame).order_by("revision")
    since, until = _Versions(head, "since"), _Versions(head, "until")
    last = 0
    for given, frame in zip_longest(replay(head), stored.values_list("revision", "digest").iterator(BATCH)):
        if given is None or frame is None or frame != (given.revision, digest(given.fields)):
            yield Fault(
                f"frame {given.revision if given else frame[0]}", "is not what replaying the ledger gives"
            )
            return
        if since.up_to(given.revision) != given.added or until.up_to(given.revision) != given.ended:
            yield Fault(f"frame {given.revision}", "has other fields than replaying the ledger gives")
        if len(given.fields) > MAX_FIELDS:
            yield Fault(f"frame {given.revision}", f"has more than {MAX_FIELDS} fields")
        last = given.revision
    beyond = Q(since__gt=head.frame) | Q(until__gt=head.frame)
    stray = FieldVersion.objects.filter(beyond, persona_id=head.pk).exists()
    if last != head.frame or (stray and Head.objects.filter(pk=head.pk, frame=head.frame).exists()):
        yield Fault("the newest frame", "is not the last one that the ledger commits")


def candidate_faults(head: Head) -> Iterator[Fault]:
    """A candidate's status and a frame's header are outside the chain, and must follow the rows that end them."""
    endings = Delta.objects.filter(persona_id=head.pk, decision__in=(*COMMITS, Decision.DISCARDED))
    rows = endings.order_by("seq").values_list(
        "candidate__uid",
        "decision",
        "revision",
        "candidate__status",
        "candidate__frame__revision",
        "candidate__frame__previous",
    )
    last = 0
    for uid, decision, revision, status, framed, previous in rows.iterator(BATCH):
        if status != decision:
            yield Fault(f"candidate {uid}", f"is {status}, but the ledger says {decision}")
        if (framed, previous) != ((revision, last) if decision in COMMITS else (None, None)):
            yield Fault(f"frame {revision or framed}", "has another header than the ledger gives")
        last = revision or last


class _Versions:
    """The stored field versions in the order of one of their two revisions."""

    def __init__(self, head: Head, column: str) -> None:
        versions = FieldVersion.objects.filter(persona_id=head.pk, **{f"{column}__isnull": False})
        self._rows = versions.order_by(column).values_list(column, "delta__revision").iterator(BATCH)
        self._next = next(self._rows, None)

    def up_to(self, revision: int) -> set[int]:
        """The fields at this revision. One stored between two frames spoils the set, as it should."""
        taken = set()
        while self._next and self._next[0] <= revision:
            taken.add(self._next[1] if self._next[0] == revision else 0)
            self._next = next(self._rows, None)
        return taken
