"""What the owner can do with a direction. Adopting and declining are the persona's."""

from agent.services.corrections import correct_within
from agent.services.will.rules import ENDINGS, Direction, Move, crowded_out, directions_in, value_after
from frames.rules.values import OFFER, Address
from frames.rules.vocabulary import Dimension
from frames.store.committed import newest
from kairo_core.errors import Refused
from kairo_core.ledger.book import Book, in_ledger
from kairo_core.models import Persona


def propose_direction(persona: Persona, key: str, aim: str) -> Direction:
    return in_ledger(persona, lambda book: _move(book, Move.PROPOSE, key, aim, OFFER))


def end_direction(persona: Persona, key: str, move: Move) -> Direction:
    """It is a correction, so the persona can take the direction up again only at the user's word."""
    if move not in ENDINGS:
        raise Refused(f"The owner's moves are: {', '.join(ENDINGS)}.")
    return in_ledger(persona, lambda book: _move(book, move, key, "", "owner"))


def _move(book: Book, move: Move, key: str, aim: str, by: str) -> Direction:
    address, directions = (
        Address(Dimension.WILL, key),
        directions_in(newest(book.persona, book.head).snapshot.fields),
    )
    ended = dict.fromkeys(old.field.address for old in crowded_out(move, key, directions))
    values = {**ended, address: value_after(move, key, aim, directions)}
    correct_within(book, values, f"The owner chose to {move} a direction.", by)
    return Direction.of(newest(book.persona, book.head).snapshot.fields[address])
