"""A briefing as a turn in a new chat would get it from memory, without the turn."""

from collections.abc import Callable
from datetime import UTC

from django.utils import timezone

from agent.context.briefing.offers import from_memory
from agent.context.briefing.selection import SHARES, choose
from agent.context.gate.questions import asking_in
from agent.prompts.briefing import Briefing
from agent.prompts.profile import Profile
from kairo_core.models import Persona
from memory.currency import Currency
from memory.recall import past_of

USUAL_TOKENS = Profile("", 16_384).budget("briefing")


def briefing_for(persona: Persona, question: str) -> Callable[[int | None], str]:
    """Gives the text for a budget in tokens, or with none for what a window of 16,384 would allow it."""
    past = past_of(persona, question, timezone.now(), UTC, is_asked_for=asking_in(question) is not None)
    offers = list(from_memory(persona, past.bearings, question, Currency.of(persona), UTC))

    def within(tokens: int | None) -> str:
        budget = tokens or int(USUAL_TOKENS * past.need.weigh(SHARES))
        lines, more = choose(offers, budget)
        part = Briefing(lines, more).part(lines, UTC, tokens or 2 * budget, plain=False)
        return part.text if part else ""

    return within
