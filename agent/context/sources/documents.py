"""The Reading Room's part of a turn's prompt."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from agent.context.briefing.selection import Offer
from agent.context.documents import mentions, passages
from agent.context.sources.base import Found, Inquiry, query_of
from agent.models import Message
from agent.models.conversations import Role
from agent.models.documents import Document
from agent.prompts.briefing import Recalled
from agent.prompts.profile import Profile
from agent.services.documents.library import documents_of
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from memory.recall import Shelf, was_empty

NAME = "documents"
# A document that the user speaks of comes before all else. Other passages compete with memory's best.
MEANT_WORTH, STEP = 20.0, 0.7
JUST_NOW = timedelta(hours=1)


def read(inquiry: Inquiry) -> Found:
    """It is read after recall, which has then seen whether there are any pages."""
    running = inquiry.running
    if was_empty(running.persona, Shelf.DOCUMENTS):
        return Found()
    meant, others = _lines(running, inquiry.profile)
    worths = [*(MEANT_WORTH for _ in meant), *(-STEP * place for place in range(len(others)))]
    offers = tuple(
        Offer(replace(line, score=worth, position=place))
        for place, (line, worth) in enumerate(zip([*meant, *others], worths, strict=True))
    )
    found = (reducers.retrieval(running.handle, NAME, (), found=len(offers)),) if offers else ()
    return Found(offers=offers, room=sum(line.tokens for line in meant), observations=found)


def _lines(running: RunningTurn, profile: Profile) -> tuple[list[Recalled], list[Recalled]]:
    """Those of the documents that the message speaks of, and the passages that it only matches."""
    persona, words = running.persona, query_of(running.words)
    if not (documents := documents_of(persona)):
        return [], []
    just_given = _is_first_message_since(running.question, documents)
    if meant := mentions.meant(words, documents, running.question.at, just_given=just_given):
        share = profile.budget("named_documents") // len(meant)
        lines = [line for document in meant for line in passages.from_document(document, words, share)]
        if len(meant) == len(documents) or mentions.wants_overview(words):
            return lines, []
        # "The contract" is taken for the newest document, and may be another.
        refs = tuple(document.ref for document in meant)
        return lines, [
            line for line in passages.relevant_passages(persona, words) if not line.ref.startswith(refs)
        ]
    news = [passages.heading(one, "just added") for one in mentions.given_last(documents) if just_given]
    return news, passages.relevant_passages(persona, words)


def _is_first_message_since(question: Message, documents: Sequence[Document]) -> bool:
    added = documents[0].created_at
    if question.at - added > JUST_NOW:
        return False
    earlier = Message.objects.filter(persona_id=question.persona_id, role=Role.USER, seq__lt=question.seq)
    last = earlier.order_by("-seq").values_list("at", flat=True).first()
    return last is None or last < added
