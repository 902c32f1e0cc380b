"""How much of the past a message calls for."""

from typing import NamedTuple, Self

from memory.embedding import Embedder
from memory.reading.heads import Head, chances


class Need(NamedTuple):
    """The chance of each, or a value for each."""

    # A sum, or general knowledge.
    nothing: float
    # Advice or news, where it helps to know the user.
    background: float
    # Only memory can answer, with a fact or two.
    fact: float
    # A list, a summary, or the order of events.
    survey: float

    @classmethod
    def of(cls, text: str, embedder: Embedder | None) -> Self:
        return cls(**chances(Head.NEEDS, text, embedder))

    @property
    def personal(self) -> float:
        return self.fact + self.survey

    def weigh(self, values: "Need") -> float:
        return sum(chance * value for chance, value in zip(self, values, strict=True))

    def made_personal(self, share: float) -> "Need":
        moved = share * self.nothing
        return self._replace(nothing=self.nothing - moved, fact=self.fact + moved)

    def of_the_past(self) -> "Need":
        """For a message that is known to ask about it."""
        return Need(0, 0, 1 - self.survey, self.survey)
