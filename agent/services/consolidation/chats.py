"""Takes a chat's summary one call further."""

from agent.llm.errors import Cancelled
from agent.models import Delivery, Message
from agent.services.jobs.work import Progress, Work
from agent.sessions.branches import active_seqs, path_to
from agent.sessions.summaries import covered_by, summaries_above
from agent.sessions.titles import follow_summary
from kairo_core.errors import Conflict
from kairo_core.ledger.book import ledger
from memory.consolidation.chats import REPLY_TOKENS, Stretch
from memory.consolidation.stage import Mind
from memory.currency import Currency
from memory.models import Actor, Memory
from memory.records.chat_summaries import Reach, make_current
from memory.records.writer import writing
from memory.sight import Sight


def advance(work: Work, mind: Mind, last: Message) -> Progress:
    """Toward a summary that ends at `last`. Raises `Unusable` if the model's answer is none."""
    if _is_undelivered(last):
        raise Cancelled
    base, stretch = _next(mind, last)
    if stretch is None:
        if base and not base.is_current:
            with writing(mind.persona, Actor.SYSTEM) as writer:
                if base := _next(mind, last)[0]:
                    make_current(writer, base)
        return Progress()
    data = str(stretch.page)
    try:
        reply = work.ask_for_text(
            stretch.instructions, data, most_tokens=min(mind.model.reply_tokens, REPLY_TOKENS)
        )
        with ledger(mind.persona) as book, writing(mind.persona, Actor.SYSTEM) as writer:
            book.refuse_if_erased(work.began)
            # Something may have been forgotten or corrected meanwhile, or have left the screen.
            if (stretch := _next(mind, last)[1]) is None or str(stretch.page) != data:
                return Progress(more=True)
            follow_summary(stretch.keep(writer, reply))
    except Conflict:
        raise Cancelled from None  # It gives way to the erasure, as it would to a turn.
    return Progress({"chat summaries": 1}, more=True)


def _next(mind: Mind, last: Message) -> tuple[Memory | None, Stretch | None]:
    """The longest summary of the branch on screen, and what is still to be added to it."""
    session = last.session
    session.refresh_from_db(fields=("leaf", "deleted_at", "workspace"))
    if session.deleted_at or not session.leaf or last.seq not in active_seqs(session, last.depth):
        return None, None
    currency = Currency.of(mind.persona, sight=Sight(session.enclosure))
    written = summaries_above(session.leaf, session, currency)
    base = written.longest
    if written.are_unwanted or covered_by(base) > last.depth:
        return base, None
    rest = session.messages.filter(depth__range=(covered_by(base), last.depth))
    path = path_to(last.pk, rest.values_list("pk", "parent_id", "uid", "depth", "at"))
    stretch = Stretch(
        mind, session.uid, base, [Reach(f"message:{uid}", depth, at) for *_, uid, depth, at in path], currency
    )
    return base, stretch if stretch.is_worth_a_call else None


def _is_undelivered(last: Message) -> bool:
    """A summary is made from memory's copies of the messages."""
    owed = Delivery.objects.filter(
        status__in=(Delivery.Status.PENDING, Delivery.Status.ABANDONED),
        destination=Delivery.Destination.MEMORY,
    )
    return owed.filter(turn__session=last.session_id, turn__question__depth__lte=last.depth).exists()
