"""Which memories can be seen from a place. An enclosure is the id of a group of chats that keeps its memory."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q


@dataclass(frozen=True, slots=True)
class Sight:
    """General memory, and that of the enclosure which the reader is `inside`."""

    inside: UUID | None = None
    is_whole: bool = False

    def admits(self, enclosure: UUID | None) -> bool:
        return self.is_whole or enclosure in (None, self.inside)

    @property
    def condition(self) -> Q:
        """For memories and suggestions."""
        return Q() if self.is_whole else Q(enclosure=None) | Q(enclosure=self.inside)


# Only the owner has the whole, and no prompt does.
GENERAL, WHOLE = Sight(), Sight(is_whole=True)
