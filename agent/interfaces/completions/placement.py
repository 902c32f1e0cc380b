"""Decides where in which session a request belongs, and starts its turn there."""

from contextlib import suppress
from dataclasses import replace
from uuid import UUID, uuid5

from django.http import Http404

from agent.engine.actions import answer_under, readable, regenerate_turn
from agent.engine.client_tools import turn_that_called
from agent.engine.repeats import stopped_if_abandoned
from agent.interfaces.completions.conversation import Conversation
from agent.interfaces.completions.resent_history import Known, recognise, turns_asking
from agent.models import Completion, Message, Session, Turn
from agent.sessions import off_record
from agent.sessions.actions import open_session
from agent.turn_state.client import Client
from agent.turn_state.live import LiveTurn
from kairo_core.errors import Conflict, PersonaDeleted
from kairo_core.models import Persona


def session_called(persona: Persona, name: str) -> Session:
    """The session with that id, or else the one that this name stands for, which is opened at its first use."""
    sessions = Session.everything.select_related("persona")
    with suppress(ValueError, Session.DoesNotExist):
        session = sessions.get(uid=UUID(name))
        if session.persona_id != persona.pk or session.deleted_at:
            raise Http404(f"The persona {persona.slug} has no such session.")
        return session
    uid = uuid5(persona.uid, name)
    # A deleted session keeps its row, so the name passes on to another.
    while (session := sessions.get_or_create(uid=uid, persona=persona)[0]).deleted_at:
        uid = uuid5(uid, name)
    return session


def start_completion(
    persona: Persona, session: Session | None, said: Conversation, client: Client, *, sends_all: bool
) -> LiveTurn | Turn:
    """`sends_all` says that a request with no history is at the start of its session, and not at the end."""
    # Until the stored branch is seen to hold all that the client sent, the model is shown the client's copy.
    client = replace(client, history=said.earlier or None)
    try:
        started = _start(persona, session, said, client, sends_all=sends_all)
    except Conflict as conflict:
        if session or isinstance(conflict, PersonaDeleted):
            raise
        # Requests side by side on one history are chats of their own.
        started = answer_under(open_session(persona), None, said.words, client)
    if isinstance(started, LiveTurn):
        Completion.objects.create(
            persona=persona, turn=started.turn, characters=len(said.words), earlier=len(said.earlier)
        )
    return started


def _start(
    persona: Persona, session: Session | None, said: Conversation, client: Client, *, sends_all: bool
) -> LiveTurn | Turn:
    known = recognise(persona, session, said.earlier)
    is_latest = known is not None and len(known.sent) == len(said.earlier)
    if known and is_latest and known.is_all_stored:
        client = replace(client, history=None)
    if said.rounds and (caller := _caller(persona, session, said)):
        return regenerate_turn(caller, replace(client, follows=caller.answer))
    if known:
        session = known.answer.session
    elif session is None:
        session = _failed_at_once(persona, said) or open_session(persona)
    running = _running(session)
    if running and said.earlier and off_record.words_of(running.question, session) == said.words:
        return running
    session.refresh_from_db(fields=("leaf",))
    if known and is_latest and not _went_on_elsewhere(known):
        parent: Message | None = known.answer
    else:
        parent = None if sends_all and not said.earlier else _end_of(session, said)
    asked = readable(session.turns.filter(question__parent=parent)).order_by("-pk")
    if again := next((t for t in asked if off_record.words_of(t.question, session) == said.words), None):
        return regenerate_turn(again, client)
    return answer_under(session, parent, said.words, client)


def _caller(persona: Persona, session: Session | None, said: Conversation) -> Turn | None:
    """The turn whose calls these results answer."""
    turns = session.turns.all() if session else Turn.objects.filter(persona=persona, session__deleted_at=None)
    uid = turn_that_called(said.rounds[-1].calls[0].id)
    turn = readable(turns).filter(uid=uid).first() if uid else None
    return turn if turn and off_record.words_of(turn.question, turn.session) == said.words else None


def _failed_at_once(persona: Persona, said: Conversation) -> Session | None:
    """Trying a first message again, while the model is down, should not leave a session for each try."""
    for turn in turns_asking(persona, None, said.words)[:1]:
        if turn.status == Turn.Status.FAILED and not turn.session.turns.exclude(status=turn.status).exists():
            return turn.session
    return None


def _running(session: Session) -> Turn | None:
    turn = readable(session.turns.filter(status=Turn.Status.RUNNING)).first()
    return turn if turn and stopped_if_abandoned(turn).is_running else None


def _went_on_elsewhere(known: Known) -> bool:
    """What the user added on Kairo's own page is missing from the history, and not because of an edit."""
    following = known.answer.session.turns.filter(question__parent=known.answer)
    return not known.is_leaf and following.exists() and not following.exclude(completion=None).exists()


def _end_of(session: Session, said: Conversation) -> Message | None:
    """The leaf, unless the session already ends with an attempt at this very request."""
    last = readable(session.turns.order_by("-pk")).select_related("completion").first()
    if last and session.leaf_id in (last.question_id, last.answer_id) and hasattr(last, "completion"):
        is_same = off_record.words_of(last.question, session) == said.words
        # With no history, the same words after an answer are a new message.
        repeats = last.completion.earlier == len(said.earlier) > 0 or last.status == Turn.Status.FAILED
        if is_same and repeats:
            return last.question.parent
    return session.leaf
