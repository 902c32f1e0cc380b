"""One persona's step: carry its activations to now, feed them, and complete a background frame if one crossed."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime

from django.utils import timezone

from agent.models import BackgroundFrame, Integrator, Job
from agent.models.microcycle import Channel
from agent.services.consolidation.planner import has_unread, queue_processing
from agent.services.microcycle import integrator
from agent.services.microcycle.inputs import inputs_of
from agent.services.microcycle.integrator import Activation, State
from agent.services.will.follow_ups import queue_reflection
from frames.models import Event, EventKind
from frames.store.committed import frame_at
from kairo_core.ledger import hashing
from kairo_core.ledger.book import Book, ledger
from kairo_core.models import Persona
from memory.models import Stack


def _consolidate(persona: Persona) -> Job | None:
    now = timezone.now()
    return queue_processing(persona, f"backlog {now:%Y-%m-%d %H:%M}") if has_unread(persona, now) else None


# Each gives the job that it queued, if background work is on and its bounds allow one.
WORK: dict[Channel, Callable[[Persona], Job | None]] = {
    Channel.DIRECTIONS: queue_reflection,
    Channel.AROUSAL: _consolidate,
    Channel.BACKLOG: _consolidate,
}


def activations_of(persona: Persona) -> dict[str, float]:
    row, now = _integrator_of(persona), timezone.now()
    return _levels(integrator.carried(_state_of(row), now - row.stepped_at))


def step(persona: Persona) -> BackgroundFrame | None:
    row, now = _integrator_of(persona), timezone.now()
    # The counters are read before what they count, so a change in between is news to the next tick.
    version = Stack.objects.filter(pk=persona.pk).values_list("version", flat=True).first() or 0
    frame = frame_at(persona)
    inputs = inputs_of(persona, frame, row.seen_revision, now)
    state = integrator.fed(integrator.carried(_state_of(row), now - row.stepped_at), inputs)
    row.seen_revision, row.seen_version = frame.revision, version
    if (cause := integrator.crossed(state)) is None:
        _save(row, state, now)
        return None
    completed = BackgroundFrame(
        persona=persona, at=now, cause=cause, levels=_levels(state), inputs=inputs, revision=frame.revision
    )
    with ledger(persona) as book:
        _complete(book, completed, WORK[cause](persona) if cause in WORK else None)
        _save(row, integrator.discharged(state, cause), now)
    return completed


def _complete(book: Book, frame: BackgroundFrame, job: Job | None) -> None:
    facts = hashing.detail(frame=str(frame.uid), cause=frame.cause, revision=frame.revision)
    book.append(event := Event(kind=EventKind.BACKGROUND_FRAME, at=frame.at, detail=facts))
    frame.event, frame.job = event.seq, job.uid if job else None
    frame.save()


def _integrator_of(persona: Persona) -> Integrator:
    return Integrator.objects.filter(persona=persona).first() or Integrator(persona=persona)


def _save(row: Integrator, state: State, now: datetime) -> None:
    wait = integrator.until_crossing(state)
    row.activations = {channel.value: asdict(activation) for channel, activation in state.items()}
    row.stepped_at, row.due_at = now, None if wait is None else now + wait
    row.save()


def _levels(state: State) -> dict[str, float]:
    return {channel.value: round(activation.level, 3) for channel, activation in state.items()}


def _state_of(row: Integrator) -> State:
    return {Channel(name): Activation(**numbers) for name, numbers in row.activations.items()}
