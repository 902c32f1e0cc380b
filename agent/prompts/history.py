"""The earlier messages that a prompt carries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agent.models import Message, Session
from agent.models.conversations import Role
from agent.prompts.markers import defused, excerpt
from agent.prompts.parts import MESSAGE_TOKENS, Piece, Said, Stored
from agent.sessions import off_record
from agent.sessions.branches import path_to
from kairo_core.words import estimate_tokens

# An overflow drops history down to this share of its budget. Each drop costs the prefix cache, so it is large.
KEPT_AFTER_A_DROP = 0.5
LARGEST_MESSAGE = 0.4
BETWEEN_MESSAGES = "\n\n"


class Earlier(NamedTuple):
    pk: int
    parent: int | None
    seq: int
    depth: int
    role: str
    partial: bool
    body: str
    number: int
    digest: bytes


@dataclass(frozen=True, slots=True)
class History:
    messages: tuple[Earlier, ...]
    said: tuple[Said, ...]
    from_depth: int
    dropped_tokens: int

    @property
    def unanswered(self) -> list[int]:
        """The `seq` of each user message since the last whole answer."""
        seqs = []
        for message in reversed(self.messages):
            if message.role == Role.USER:
                seqs.append(message.seq)
            elif not message.partial:
                break
        return seqs[::-1]


def load_history(session: Session, question: Message, budget: int) -> History:
    """The branch above `question`, from where the session's last prompt began, and within the budget."""
    resumes = session.history_from <= question.depth
    start, dropped = (session.history_from, session.history_dropped) if resumes else (0, 0)
    messages = _branch(session, question, max(start, question.depth - budget // MESSAGE_TOKENS))
    said = _alternating(messages, int(LARGEST_MESSAGE * budget))
    total = sum(message.tokens for message in said)
    kept = newest_exchanges(said, budget if total <= budget else int(KEPT_AFTER_A_DROP * budget))
    start = kept[0].depth if kept else question.depth
    dropped += total - sum(message.tokens for message in kept)
    return History(tuple(m for m in messages if m.depth >= start), tuple(kept), start, dropped)


def newest_exchanges(said: Sequence[Said], budget: int) -> Sequence[Said]:
    """As many whole exchanges as fit. What is left starts with the user."""
    total = sum(message.tokens for message in said)
    for index, message in enumerate(said):
        if total <= budget and message.role == Role.USER:
            return said[index:]
        total -= message.tokens
    return ()


def shown(message: Stored, budget: int) -> tuple[Piece, int]:
    """A message as the model sees it, and its size. That is its stored text, unless it is long or has a marker."""
    visible = defused(message.body)
    if (tokens := estimate_tokens(visible)) > budget:
        return excerpt(visible, budget), budget
    return message if visible == message.body else visible, tokens


def _branch(session: Session, question: Message, from_depth: int) -> list[Earlier]:
    above = session.messages.filter(depth__gte=from_depth, depth__lt=question.depth)
    columns = (
        "pk",
        "parent_id",
        "seq",
        "depth",
        "role",
        "partial",
        "text__body",
        "text__number",
        "text__digest",
    )
    path = path_to(question.parent_id, map(Earlier._make, above.values_list(*columns)))
    if session.on_record:
        return path
    words, uids = off_record.held(session), dict(above.values_list("pk", "uid"))
    return [message._replace(body=words[uids[message.pk]]) for message in path if uids[message.pk] in words]


def _alternating(messages: Sequence[Earlier], largest: int) -> list[Said]:
    said: list[Said] = []
    for message in messages:
        piece, tokens = shown(Stored(message.body, message.number, message.digest), largest)
        if said and said[-1].role == message.role:
            last = said.pop()
            said.append(
                last._replace(pieces=(*last.pieces, BETWEEN_MESSAGES, piece), tokens=last.tokens + tokens + 2)
            )
        else:
            said.append(Said(message.role, (piece,), tokens + MESSAGE_TOKENS, message.depth))
    return said
