"""Fits a draft to the model's window. The present question always stays."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.llm.replies import ToolCall
from agent.models.conversations import Role
from agent.prompts.history import BETWEEN_MESSAGES, newest_exchanges, shown
from agent.prompts.markers import excerpt
from agent.prompts.parts import MESSAGE_TOKENS, Contribution, Prompt, Round, Said, Stored
from agent.prompts.profile import Profile
from frames.rules.vocabulary import Source
from kairo_core.errors import KairoError
from kairo_core.words import estimate_tokens

SMALLEST_QUESTION = 128
# Of the room that the system message and the tools leave.
TAIL_SHARE = 0.45
ROUNDS_SHARE = 0.35
HISTORY_SHARE = 0.75


class WindowTooSmall(KairoError):
    pass


@dataclass(frozen=True, slots=True)
class Draft:
    options: Mapping[str, Any]
    system: tuple[Contribution, ...]
    history: Sequence[Said]
    question: Stored
    tail: tuple[Contribution, ...]
    rounds: Sequence[Round]


def history_budget(profile: Profile, system: Sequence[Contribution], tools: Sequence[Any]) -> int:
    """What history may hold for long. The rest is left for the latest message and its tail."""
    return max(int(HISTORY_SHARE * (profile.room - _fixed_tokens(system, tools))), 0)


def fit(draft: Draft, profile: Profile) -> Prompt:
    fixed = _fixed_tokens(draft.system, draft.options.get("tools", ()))
    room = profile.room - fixed
    if room < 2 * SMALLEST_QUESTION:
        raise WindowTooSmall(
            f"The contract and tools need about {fixed:,} tokens, too much for a window of {profile.window:,}. "
            "Give the model a larger window, shorten the persona's instructions, or turn tools off."
        )
    tail = _fitted_tail(draft.tail, int(TAIL_SHARE * room))
    rounds = _fitted_rounds(draft.rounds, int(ROUNDS_SHARE * room))
    room -= sum(part.tokens for part in tail) + sum(exchange.tokens for exchange in rounds)
    words, tokens = shown(draft.question, max(room, SMALLEST_QUESTION // 4))
    history = newest_exchanges(draft.history, room - tokens)
    latest = (Contribution("message", Source.PRESENT_USER_EVENT, (words,)), *tail)
    room -= tokens + sum(message.tokens for message in history)
    if history and history[-1].role == Role.USER:
        unanswered = Contribution(
            "unanswered", Source.PRESENT_USER_EVENT, (*history[-1].pieces, BETWEEN_MESSAGES)
        )
        history, latest = history[:-1], (unanswered, *latest)
    asked = estimate_tokens(draft.question.body)
    parts = (*draft.history, *draft.tail, *draft.rounds)
    return Prompt(
        options=draft.options,
        system=draft.system,
        history=tuple(history),
        latest=latest,
        rounds=tuple(rounds),
        tokens=profile.room - room,
        uncompiled_tokens=fixed + asked + sum(part.tokens for part in parts),  # type: ignore[attr-defined]
        notes={"excerpted": True} if asked > tokens else {},
    )


def _fixed_tokens(system: Sequence[Contribution], tools: Sequence[Any]) -> int:
    # JSON's signs merge into few tokens, so it is judged by its length.
    schemas = len(json.dumps(tools, ensure_ascii=False).encode()) // 3 if tools else 0
    return sum(part.tokens for part in system) + schemas + 3 * MESSAGE_TOKENS


def _fitted_tail(tail: Sequence[Contribution], budget: int) -> list[Contribution]:
    kept = []
    for part in tail:
        if part.tokens <= budget:
            budget -= part.tokens
            kept.append(part)
    return kept


def _fitted_rounds(rounds: Sequence[Round], budget: int) -> list[Round]:
    """The oldest rounds go whole, so that no result loses its call. The newest is cut down instead."""
    kept = list(rounds)
    while len(kept) > 1 and sum(exchange.tokens for exchange in kept) > budget:
        del kept[0]
    return [_cut_down(kept[0], budget)] if kept and kept[0].tokens > budget else kept


def _cut_down(exchange: Round, budget: int) -> Round:
    share = budget // (len(exchange.calls) + 1) // 2
    calls = tuple(_with_short_arguments(call, share) for call in exchange.calls)
    bare = Round(excerpt(exchange.text, share), calls, ("",) * len(calls))
    each = (budget - bare.tokens) // len(calls)
    return replace(bare, results=tuple(excerpt(result, each) for result in exchange.results))


def _with_short_arguments(call: ToolCall, budget: int) -> ToolCall:
    return call if estimate_tokens(call.arguments) <= budget else replace(call, arguments="{}")
