"""Has the frame and memory follow what is on screen."""

from collections.abc import Collection, Sequence
from functools import partial
from uuid import UUID

from django.db.models import Min, QuerySet

from agent.models import Message, Session, Turn
from agent.models.conversations import Role
from agent.services.memories.field_copies import record_frame
from agent.services.memories.lines import lines_of
from agent.services.outbox import Destination, enqueue
from agent.sessions.branches import Switch, active_seqs
from agent.sessions.scope import FIELD
from frames.models import FieldVersion, Frame
from frames.store import settlement
from frames.store.branches import Screen
from kairo_core.db.batches import batched
from kairo_core.ledger.book import Book, ledger
from kairo_core.models import Persona
from memory.capture import from_origins
from memory.currency.taken import How, read_taken_back
from memory.models import ASSISTANT, Actor, Change, Memory
from memory.records import branches, chat_summaries, copies
from memory.records.writer import writing
from memory.search_index import with_words


def screen_after(session: Session, switch: Switch) -> Screen | None:
    """`None` if no accepted turn leaves the screen or comes back to it."""
    accepted = session.turns.filter(status=Turn.Status.ACCEPTED).values_list("uid", flat=True)
    left, joined = (
        {uid for some in batched(seqs) for uid in accepted.filter(answer__seq__in=some)}
        for seqs in (switch.left, switch.joined)
    )
    if not (left or joined):
        return None
    return Screen(
        left | joined,
        lambda turns: (_hidden_among(turns) | left) - joined,
        partial(_is_forgotten, session.persona),
    )


def follow_in_frame(book: Book, session: Session, switch: Switch) -> Frame | None:
    """For a change of branch that comes with no turn."""
    if not (screen := screen_after(session, switch)):
        return None
    frame = settlement.follow_screen(book, screen)
    enqueue(book, None, {Destination.FRAME_HISTORY: {"revision": frame.revision}})
    return frame


def follow_in_memory(
    persona: Persona, messages: Sequence[Message], *, aside: bool, for_good: bool = False
) -> None:
    if in_order := sorted(messages, key=lambda message: message.seq):
        questions, answers = (
            [each.ref for each in in_order if each.role == role] for role in (Role.USER, Role.ASSISTANT)
        )
        branches.follow(persona, questions, answers, aside=aside, for_good=for_good)
        refs, sessions = {*questions, *answers}, {message.session_id for message in in_order}
        for thread in Session.everything.filter(pk__in=sessions).values_list("uid", flat=True):
            chat_summaries.follow(persona, thread, refs, aside=aside)
        with writing(persona, Actor.SYSTEM) as writer:
            for some in batched(in_order):
                turns = Turn.objects.filter(answer__in=some).values("uid")
                written = FieldVersion.objects.filter(delta__candidate__uid__in=turns).values_list(
                    "delta__revision", flat=True
                )
                copies.follow(writer, (f"{FIELD}{revision}" for revision in written), aside=aside)


def take_off_screen(persona: Persona, messages: QuerySet[Message]) -> None:
    """For messages that are being deleted. It restores what they replaced, and can be repeated."""
    rows = messages.only("uid", "seq", "role", "session").order_by("-seq")
    for some in batched(list(rows)):
        for session in Session.everything.filter(pk__in={message.session_id for message in some}):
            left = tuple(message.seq for message in some if message.session_id == session.pk)
            with ledger(persona) as book:
                frame = follow_in_frame(book, session, Switch(left))
            # The copies follow the newest frame, which this is only once it is committed.
            if frame:
                record_frame(frame)
        follow_in_memory(persona, some, aside=True, for_good=True)
    _withdraw_echoes(persona, {message.ref for message in rows})


def _withdraw_echoes(persona: Persona, going: set[str]) -> None:
    """Answers in other chats may have repeated these messages' facts, which will not be there to judge them by."""
    facts = [
        fact
        for fact in read_taken_back(persona).facts
        if fact.how is not How.OVERTAKEN and fact.line.sources and going.issuperset(fact.line.sources)
    ]
    answers = Memory.objects.filter(persona=persona, speaker=ASSISTANT, forgotten_at=None, replaced=False)
    for fact in facts:
        later = answers.filter(said_at__gte=fact.line.said_at)
        near = list({memory for term in fact.terms for memory in later.filter(with_words(persona.pk, term))})
        lines = lines_of((memory, memory.text) for memory in near)
        if echoes := [memory for memory, line in zip(near, lines, strict=True) if fact.places_in(line)]:
            with writing(persona, Actor.SYSTEM) as writer:
                for echo in map(writer.fresh, echoes):
                    echo.forgotten_at, echo.forgotten_by = writer.now, Actor.SYSTEM
                    writer.save(echo, Change.Action.FORGOTTEN)


def _hidden_among(uids: Collection[UUID]) -> set[UUID]:
    turns, hidden = Turn.objects.filter(uid__in=uids), set[UUID]()
    shallowest = dict(turns.values_list("session").annotate(Min("answer__depth")))
    for session in Session.everything.filter(pk__in=shallowest):
        active = set() if session.deleted_at else active_seqs(session, shallowest[session.pk] or 0)
        hidden.update(
            uid
            for uid, seq in turns.filter(session=session).values_list("uid", "answer__seq")
            if seq not in active
        )
    return hidden


def _is_forgotten(persona: Persona, revision: int) -> bool:
    return from_origins(persona, [f"{FIELD}{revision}"]).filter(forgotten_at__isnull=False).exists()
