"""What a model's reading adds to the profile. It only points: the entry is the user's own sentence."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from kairo_core.text.quotes import holds_quote
from memory.consolidation.model import Item
from memory.consolidation.stage import REJECTED
from memory.models import USER, Lasting, Memory
from memory.profile.actions import keep_sentence
from memory.profile.sentences import own_sentences
from memory.records.actions import retire
from memory.records.writer import Writer


class Holding(Item):
    quote: str = Field(min_length=1)
    type: Literal["need", "instruction", "change"] = "need"
    replaces: int = 0


def keep_holding(
    writer: Writer, found: Holding, messages: Sequence[Memory], replaced: Sequence[Memory]
) -> str:
    """It goes by words alone, since nothing is embedded within a transaction."""
    entries = [
        keep_sentence(writer, message, sentence, Lasting(found.type))
        for message in messages
        if message.speaker == USER
        for sentence in own_sentences(message.text, None)
        if holds_quote(sentence, found.quote) or holds_quote(found.quote, sentence)
    ]
    for old in map(writer.fresh, replaced):
        later = (entry for entry in entries if entry.is_current and entry.said_at > old.last_said_at)
        if old.lasting and old.is_current and (successor := next(later, None)):
            retire(writer, old, successor)
    return "profile" if entries else REJECTED
