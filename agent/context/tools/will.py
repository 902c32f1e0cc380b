"""The tool by which the persona proposes a direction, and decides on one."""

from pydantic import BaseModel, ConfigDict, Field

from agent.context.tools.state import WHY, decided, outcome
from agent.services.tools import Result, To, tool
from agent.services.will.rules import Move, crowded_out, directions_in, value_after
from agent.turn_state.reducers import origin
from agent.turn_state.running_turn import RunningTurn
from frames.rules.promotion import demotion
from frames.rules.values import Address, Proposal, Provenance
from frames.rules.vocabulary import Decision, Dimension, Keeping, Persistence, Source
from kairo_core.errors import Refused


class Willing(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    move: Move
    key: str
    aim: str = Field("", description="To propose")
    quote: str = ""


@tool(
    Willing, "Propose a lasting direction of your own, or decide on one.", To.MODEL, topics="direction pursue"
)
def will(running: RunningTurn, asked: Willing) -> Result:
    if running.session.keeping is Keeping.NOTHING:
        raise Refused("This chat is temporary, and keeps nothing.")
    if running.session.enclosure:
        raise Refused("A direction holds everywhere, and this workspace is private.")
    directions = directions_in(running.handle.in_sight)
    value = value_after(asked.move, asked.key, asked.aim, directions)
    authored = origin(Source.VALIDATED_SELF_AUTHORSHIP, "will", evidence=running.resolve(asked.quote))
    proposal = _draft(running, asked.key, value, Persistence.GLOBAL, authored)
    # A direction for one session alone would be no direction.
    if reason := demotion(proposal, running.handle.conditions):
        raise Refused(f"Not done: {WHY[reason]}.")
    ruling = decided(running, "will", proposal)
    if ruling.decision is Decision.APPLIED:
        own = (old for old in directions if old.field.provenance.source is authored.source)
        for old in crowded_out(asked.move, asked.key, own):
            decided(running, "will", _draft(running, old.key, None, Persistence.GLOBAL, authored))
        _clear_a_demoted_move(running, asked.key, authored)
    return outcome(ruling, running, Persistence.GLOBAL)


def _clear_a_demoted_move(running: RunningTurn, key: str, authored: Provenance) -> None:
    """Settlement demotes a move that was followed by outside content, and it would hide this one."""
    if (
        Address(Dimension.WILL, key, running.session.place.scope(Persistence.SESSION))
        in running.handle.overlay.fields
    ):
        decided(running, "will", _draft(running, key, None, Persistence.SESSION, authored))


def _draft(
    running: RunningTurn, key: str, value: str | None, persistence: Persistence, authored: Provenance
) -> Proposal:
    return running.handle.draft(Dimension.WILL, key, value, persistence, authored)
