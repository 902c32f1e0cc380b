"""`process`: which memories the model reads next, and what reading all that was imported would cost."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil

from django.db.models import Count, Q, QuerySet, Sum, Value
from django.db.models.functions import Least, Length

from kairo_core.text.words import estimate_tokens
from memory.consolidation import message_stage
from memory.consolidation.backlog import IMPORTED, unread
from memory.consolidation.message_stage import extractor_for
from memory.consolidation.patterns import lasting_beliefs
from memory.consolidation.reflection_stages import MOST_EPISODES, Reflecting, Valuing
from memory.consolidation.stage import Mind, Stage
from memory.models import Kind, Memory

SAMPLE = 200
# For an estimate: how many messages make one episode, and the share of its limit that a reply takes.
MESSAGES_PER_EPISODE = 5
REPLY_SHARE = 0.4


@dataclass(frozen=True, slots=True)
class Cost:
    messages: int
    episodes: int
    calls: int
    prompt_tokens: int
    completion_tokens: int
    # Those that would get a summary.
    chats: int = 0


def next_stage(mind: Mind, imported_until: datetime | None = None) -> Stage | None:
    """The next call, or None when all is read. It takes the imported messages that were stored by the given time,
    newest first, or else those that were said to Kairo, oldest first."""
    agreed = IMPORTED & Q(stored_at__lte=imported_until) if imported_until else Q(pk__in=())
    messages = _waiting(mind, Kind.RAW, agreed if imported_until else ~IMPORTED)
    messages = messages.reverse() if imported_until else messages
    episodes = _waiting(mind, Kind.EPISODE, ~IMPORTED | agreed)
    beliefs = _waiting(mind, Kind.BELIEF, ~IMPORTED | agreed)
    extractor, untried = extractor_for(mind.model), Q(failed_readings=0)

    new_episodes = list(episodes.filter(untried)[:MOST_EPISODES])
    new_messages = list(messages.filter(untried)[: extractor.most_messages(mind.model)])
    if new_messages and len(new_episodes) < MOST_EPISODES:
        return extractor(mind, new_messages)
    if new_episodes:
        return Reflecting(mind, new_episodes)
    if lasting := lasting_beliefs(beliefs, MOST_EPISODES):
        fresh = [belief for belief in lasting if not belief.failed_readings]
        if fresh or not (messages.exists() or episodes.exists()):
            return Valuing(mind, fresh or lasting[:1])
    if again := list(messages.order_by("failed_readings", "pk")[:1]):
        return extractor(mind, again)
    again = list(episodes.order_by("failed_readings", "pk")[:1])
    return Reflecting(mind, again) if again else None


def cost_of_imported(mind: Mind) -> Cost:
    """It calls no model. Tokens are counted on a sample, and scaled by length."""
    model, extractor = mind.model, extractor_for(mind.model)
    messages, episodes = _waiting(mind, Kind.RAW, IMPORTED), _waiting(mind, Kind.EPISODE, IMPORTED).count()
    count, tokens = _size(messages)
    room = model.room_beside(extractor.INSTRUCTIONS)
    reading = max(
        ceil(count / extractor.most_messages(model)),
        min(ceil(tokens / (message_stage.MESSAGES_SHARE * room)), count),
    )
    reflecting = ceil((episodes + (0 if model.small else count // MESSAGES_PER_EPISODE)) / MOST_EPISODES)
    known = 0 if model.small else int((1 - message_stage.MESSAGES_SHARE) * room)
    prompts = tokens + reading * (estimate_tokens(extractor.INSTRUCTIONS) + known)
    prompts += reflecting * (estimate_tokens(Reflecting.INSTRUCTIONS) + room // 2)
    replies = REPLY_SHARE * message_stage.REPLY_TOKENS_EACH * (count + reflecting * MOST_EPISODES)
    return Cost(count, episodes, reading + reflecting, prompts, int(replies))


def _waiting(mind: Mind, kind: Kind, which: Q) -> QuerySet[Memory]:
    return (
        unread(kind).filter(which, persona=mind.persona).select_related("persona").order_by("said_at", "pk")
    )


def _size(messages: QuerySet[Memory]) -> tuple[int, int]:
    longest = 4 * message_stage.MESSAGE_TOKENS
    totals = messages.aggregate(
        count=Count("pk"), chars=Sum(Least(Length("text"), Value(longest)), default=0)
    )
    # Ids are random, so their order gives a fair sample.
    sample = "".join(
        text[:longest] for text in messages.order_by("uid").values_list("text", flat=True)[:SAMPLE]
    )
    tokens = totals["chars"] * estimate_tokens(sample) // max(len(sample), 1)
    return totals["count"], tokens + totals["count"] * message_stage.LABEL_TOKENS
