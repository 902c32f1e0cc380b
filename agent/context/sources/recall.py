"""Recall on every turn."""

from agent.context.briefing.offers import from_memory
from agent.context.sources.base import Found, Inquiry, query_of
from agent.models.conversations import Role
from agent.prompts.parts import joined
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from memory.recall import Exclusion, past_of


def read(inquiry: Inquiry) -> Found:
    running, persona, zone = inquiry.running, inquiry.running.persona, inquiry.zone
    past = past_of(
        persona,
        inquiry.query,
        running.question.at,
        zone,
        after=_last_exchange(running),
        is_asked_for=inquiry.topic is not None,
        exclude=Exclusion(running.session.uid, running.history.from_depth, sight=running.sight),
    )
    offers = tuple(from_memory(persona, past.bearings, inquiry.query, running.currency, zone))
    best = [offer.line.ref for offer in offers if offer.matches and offer.line.ref not in inquiry.found.shown]
    active = reducers.retrieval(
        running.handle, "memory", best[: reducers.MOST_ACTIVATED], degraded=past.degraded
    )
    return Found(offers=offers, need=past.need, observations=(active,))


def _last_exchange(running: RunningTurn) -> tuple[str, str] | None:
    last = {said.role: joined(said.pieces) for said in running.history.said[-2:]}
    return (query_of(last[Role.USER]), last.get(Role.ASSISTANT, "")) if Role.USER in last else None
