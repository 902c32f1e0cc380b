"""The words that only one message could have brought into a conversation."""

from agent.models import Message
from agent.models.conversations import Role
from kairo_core.db.batches import BATCH
from kairo_core.erasure.folded_text import fold
from kairo_core.erasure.quotes import words_in
from kairo_core.models import Text
from kairo_core.text.words import STOP_WORDS

SHORTEST = 4
# A message with more new words than this is a text, and not a secret. Cutting them all would ruin its answers.
MOST = 12


def own_words(message: Message) -> set[str]:
    """Those that nothing stored before it has, and that the user has said nowhere else."""
    if message.role != Role.USER:
        return set()
    words = {word for word in words_in(fold(message.text.body)) if len(word) >= SHORTEST} - STOP_WORDS
    earlier = Text.objects.filter(persona=message.persona_id, number__lt=message.text.number)
    later = Message.objects.filter(persona=message.persona_id, role=Role.USER, seq__gt=message.seq)
    for bodies in (earlier.values_list("body", flat=True), later.values_list("text__body", flat=True)):
        for body in bodies.iterator(BATCH):
            if not words:
                return words
            words.difference_update(words_in(fold(body)))
    return words if len(words) <= MOST else set()
