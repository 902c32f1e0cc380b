from memory.models.choices import Actor, Kind, Source
from memory.models.records import Epoch, Memory, recallable
from memory.models.search import WORDS, Passage, Stack

__all__ = ["WORDS", "Actor", "Epoch", "Kind", "Memory", "Passage", "Source", "Stack", "recallable"]
