"""Candidates that interleave at random on the real store, under caps small enough to be met often."""

from collections import Counter
from dataclasses import replace
from uuid import UUID, uuid4

from django.utils import timezone
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from agent.services.personas import create_persona
from frames.models import Delta, Frame
from frames.rules import bounds
from frames.rules.promotion import Conditions
from frames.rules.values import Place
from frames.rules.vocabulary import DURABLE, Dimension, Kind, Persistence, Source, Support
from frames.store import committed
from tests.frames.drafting import Draft, correct, faults, values
from tests.frames.test_judge import TABLE

WORKSPACE = UUID(int=9)
PLACES = [Place(UUID(int=1), WORKSPACE), Place(UUID(int=2), WORKSPACE), Place(UUID(int=3))]
picks = st.integers(0, 11)
keys = st.sampled_from("abc")
persistences = st.sampled_from(["global", "global", *Persistence])
writers = st.one_of(
    st.fixed_dictionaries(
        {"source": st.sampled_from(list(Source)[:-1]), "dimension": st.sampled_from(Dimension)}
    ),
    st.fixed_dictionaries(
        {
            "source": st.sampled_from(["retrieved_history", "tool_observation"]),
            "dimension": st.sampled_from(["attention", "active_memories"]),
        }
    ),
    st.fixed_dictionaries({"kind": st.just(Kind.GOAL), "support": st.sampled_from(Support)}),
    st.just({}),
)
writes = st.lists(
    st.tuples(keys, st.sampled_from(["0.5", "-1", "1", None]), persistences, writers), max_size=4
)


def folded(persona):
    """Each committed frame, as {(dimension, key, scope): value}, from the ledger's rows alone."""
    rows, held = {}, set()
    for row in Delta.objects.filter(persona=persona).select_related("key", "value").order_by("seq"):
        if row.decision in ("committed", "remediated"):
            held = (held - set(row.details.get("ends", ()))) | set(row.details.get("adds", ()))
            fields = {(rows[n].dimension, rows[n].key.body, rows[n].scope): rows[n].value.body for n in held}
            assert len(fields) == len(held), "two versions of one field"
            yield row.revision, fields
        elif row.revision:
            rows[row.revision] = row


class Interleaving(RuleBasedStateMachine):
    def __init__(self, user, met):
        super().__init__()
        self.persona, self.met = create_persona(user, slug=uuid4().hex, name="Test"), met
        self.open, self.discarded = [], []

    @initialize()
    def start(self):
        correct(self.persona, {"c": "right"})
        self.open = [Draft(self.persona, place) for place in PLACES]

    def restart(self, draft, replacing=()):
        self.open[self.open.index(draft)] = Draft(self.persona, draft.place, replacing)

    def pick(self, number):
        return self.open[number % len(self.open)]

    @rule(number=picks, writes=writes)
    def write(self, number, writes):
        draft = self.pick(number)
        for key, value, persistence, writer in writes:
            draft.write(key, value, persistence=persistence, **writer)
        if draft.handle.overlay.revision > draft.handle.overlay.base.revision:
            assert (
                committed.frame_at(self.persona, draft.handle.overlay.revision).fields
                == draft.handle.overlay.fields
            )

    @rule(number=picks, writes=writes, outside=st.booleans(), retry=st.booleans())
    def commit(self, number, writes, outside, retry):
        self.write(number, writes)
        draft, before = self.pick(number), committed.frame_at(self.persona)
        draft.handle = replace(draft.handle, conditions=Conditions(read_outside_content=outside))
        draft.commit()
        for change in committed.compare(self.persona, before.revision):
            # Only the caps may touch a field outside the candidate's own scopes.
            assert change.address.scope in draft.place.scopes or self.was_crowded(draft, change)
        self.restart(draft, [draft] if retry else ())

    @rule(number=picks, writes=writes, key=keys, outside=st.booleans(), retry=st.booleans())
    def collide(self, number, writes, key, outside, retry):
        """Left to chance, two candidates would seldom change one field and both commit."""
        for draft in self.open:
            draft.write(key, str(draft.handle.overlay.revision), kind=Kind.GOAL, support=Support.SELF_ONLY)
        self.commit(number, [], outside, retry)
        self.commit(number + 1, writes, False, False)

    def was_crowded(self, draft, change):
        return draft.rows(decision="evicted") if change.after is None else change.after.provenance.restores

    @rule(number=picks)
    def discard(self, number):
        draft, before = self.pick(number), committed.frame_at(self.persona)
        draft.discard()
        assert committed.frame_at(self.persona) == before
        self.discarded += [row.revision for row in draft.rows(revision__isnull=False)]
        self.restart(draft)

    @rule(key=keys)
    def set_right(self, key):
        correct(self.persona, {key: "right"})
        assert "right" in values(self.persona).values() or len(values(self.persona)) >= bounds.MAX_DURABLE

    @invariant()
    def a_candidate_sees_only_its_scopes_and_keeps_the_caps(self):
        for draft in self.open:
            mine = {"turn", "global", f"session:{draft.place.session}", f"workspace:{draft.place.workspace}"}
            assert {field.address.scope for field in draft.handle.view(timezone.now()).fields} <= mine
            assert len(draft.handle.overlay.fields) <= bounds.MAX_FIELDS

    def teardown(self):
        frames = dict(folded(self.persona))
        assert set(frames) == set(
            Frame.objects.filter(persona=self.persona).values_list("revision", flat=True)
        )
        for revision, expected in frames.items():
            stored = committed.frame_at(self.persona, revision).fields
            assert {at: field.value for at, field in stored.items()} == expected
            assert len(stored) <= bounds.MAX_FIELDS
            assert sum(at.dimension in DURABLE for at in stored) <= bounds.MAX_DURABLE
            assert sum(at.dimension == "active_memories" for at in stored) <= bounds.MAX_ACTIVE_MEMORIES
            for at, field in stored.items():
                assert at.dimension in TABLE[field.provenance.source][1].split()
                assert at.scope != "turn"
                assert field.revision not in self.discarded
        assert faults(self.persona) == []
        self.met.update(Delta.objects.filter(persona=self.persona).values_list("decision", flat=True))


def test_interleaved_candidates_keep_every_invariant(user, small_caps):
    met = Counter()
    run_state_machine_as_test(
        seed(3)(lambda: Interleaving(user, met)),
        settings=settings(
            max_examples=8,
            stateful_step_count=25,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert len(met) == 9, f"the runs must meet every decision, and met {met}"
