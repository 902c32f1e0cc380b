"""What the owner can do with a direction. Adopting and declining are the persona's."""

from agent.services.outbox import Destination, enqueue
from agent.services.will.rules import ENDINGS, Direction, Move, crowded_out, directions_in, value_after
from frames.rules.values import OFFER, Address
from frames.rules.vocabulary import Dimension
from frames.store.committed import newest
from frames.store.settlement import remediate
from kairo_core.db.connections import with_retries
from kairo_core.errors import Refused
from kairo_core.ledger.book import ledger
from kairo_core.models import Persona


def propose_direction(persona: Persona, key: str, aim: str) -> Direction:
    return with_retries(lambda: _move(persona, Move.PROPOSE, key, aim, OFFER))


def end_direction(persona: Persona, key: str, move: Move) -> Direction:
    """It is a correction, so the persona can take the direction up again only at the user's word."""
    if move not in ENDINGS:
        raise Refused(f"The owner's moves are: {', '.join(ENDINGS)}.")
    return with_retries(lambda: _move(persona, move, key, "", "owner"))


def _move(persona: Persona, move: Move, key: str, aim: str, by: str) -> Direction:
    address = Address(Dimension.WILL, key)
    with ledger(persona) as book:
        directions = directions_in(newest(persona, book.head).snapshot.fields)
        values: dict[Address, str | None] = {
            old.field.address: None for old in crowded_out(move, key, directions)
        }
        values[address] = value_after(move, key, aim, directions)
        frame = remediate(book, values, f"The owner chose to {move} a direction.", by)
        if (field := newest(persona, book.head).snapshot.fields.get(address)) is None:
            raise Refused("The frame is full of fields that rank higher. Remove one first.")
        enqueue(book, None, {Destination.FRAME_HISTORY: {"revision": frame.revision}})
        return Direction.of(field)
