"""What has been said, and is not in the archive: the outbox is behind, or the session is off the record."""

from itertools import groupby

from django.db.models import Exists, OuterRef

from agent.context.gate.matches import Searcher
from agent.models import Delivery, Message, PendingErasure
from agent.services.deliveries.destinations import entry_of
from agent.sessions import off_record
from agent.sessions.scope import hidden_chats
from agent.turn_state.running_turn import RunningTurn
from archive.exchanges import Exchange, exchange_of
from archive.models import Entry
from kairo_core.models import Text

MOST_WAITING = 200


def searcher_for(running: RunningTurn) -> Searcher:
    # A deleted chat's words are in the archive until its erasure has run.
    deleted = PendingErasure.objects.filter(persona=running.persona, kind=PendingErasure.Kind.SESSION)
    hidden = frozenset(
        deleted.values_list("target", flat=True).union(hidden_chats(running.persona, running.sight))
    )
    return Searcher(running.persona, running.question, _waiting(running.question), running.currency, hidden)


def _waiting(question: Message) -> list[Exchange]:
    """The newest first, as entries that are not saved."""
    session = question.session
    pending = Delivery.objects.filter(
        persona=session.persona, status=Delivery.Status.PENDING, destination=Delivery.Destination.ARCHIVE
    )
    owed = [
        seq for p in pending.values_list("payload", flat=True)[:MOST_WAITING] for seq in p.get("messages", ())
    ]
    here = session.messages.filter(seq__lt=question.seq).order_by("-seq").values_list("seq", flat=True)
    messages = Message.objects.filter(persona=session.persona, seq__in={*owed, *here[:MOST_WAITING]})
    archived = Entry.objects.filter(message=OuterRef("uid"))
    held = {} if session.on_record else off_record.held(session)
    entries = []
    for message in messages.filter(~Exists(archived)).select_related("session", "text", "name"):
        entries.append(entry_of(message))
        if message.uid in held:
            entries[-1].text = Text(body=held[message.uid])
    entries = [entry for entry in entries if entry.text.body]
    entries.sort(key=lambda entry: (entry.session, entry.position))
    found = [
        each for _, group in groupby(entries, lambda entry: entry.session) for each in _paired(list(group))
    ]
    return sorted(found, key=lambda exchange: -exchange.entry.position)


def _paired(entries: list[Entry]) -> list[Exchange]:
    return list(map(exchange_of, entries, [None, *entries], [*entries[1:], None]))
