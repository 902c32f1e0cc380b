"""What feeds a persona's activations."""

from collections import Counter
from datetime import datetime, timedelta

from agent.models.microcycle import Channel
from agent.services.will.rules import adopted_in
from frames.models import Frame, Status
from frames.rules.overlay import Snapshot
from frames.rules.vocabulary import Dimension
from kairo_core.models import Persona
from memory.consolidation.backlog import unprocessed
from memory.models import Kind, Memory, current

HIGH_AROUSAL = 0.7
AROUSING_FOR = timedelta(days=3)
# No drive grows past this many of anything, so counting stops there.
MOST_COUNTED = 200


def inputs_of(persona: Persona, frame: Snapshot, since_revision: int, now: datetime) -> dict[Channel, int]:
    fields = Counter(
        address.dimension for address, field in frame.fields.items() if not field.has_decayed(now)
    )
    commits = Frame.objects.filter(persona=persona, revision__gt=since_revision, revision__lte=frame.revision)
    memories = Memory.objects.filter(current(), persona=persona)
    counted = {
        Channel.TURNS: commits.filter(candidate__status=Status.COMMITTED),
        Channel.GOALS: memories.filter(kind=Kind.GOAL, in_frame=False, details__status="active"),
        Channel.AROUSAL: memories.filter(
            kind=Kind.EPISODE, said_at__gt=now - AROUSING_FOR, details__arousal__gte=HIGH_AROUSAL
        ),
        Channel.BACKLOG: unprocessed().filter(persona=persona),
    }
    inputs = {channel: rows[:MOST_COUNTED].count() for channel, rows in counted.items()}
    return inputs | {
        Channel.GOALS: inputs[Channel.GOALS] + fields[Dimension.GOALS],
        Channel.UNCERTAINTIES: fields[Dimension.UNCERTAINTIES],
        Channel.DIRECTIONS: len(adopted_in(frame.fields)),
    }
