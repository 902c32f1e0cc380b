"""A recorded prompt without one of its contributions, or as it would be without one of the five channels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum, auto
from typing import Any, NamedTuple

from agent.models import Call
from agent.prompts.markers import excerpt, item
from agent.prompts.parts import Contribution, Prompt
from agent.prompts.request import OPEN
from agent.prompts.storage import PartMissing, load_prompt
from frames.store.committed import frame_at
from kairo_core.errors import Refused

HISTORY, TOOL_RESULTS = "history", "tool_results"
# The most of a goal or a question that any profile shows.
FOCUS_TOKENS = 80


class Channel(StrEnum):
    PROJECTION = auto()
    MEMORY_RANKING = auto()
    TOOL_ORDER = auto()
    FOCUS_RANKING = auto()
    TEMPERATURE = auto()


class Removals(NamedTuple):
    contributions: list[str]
    # Whether each channel changed this call.
    channels: dict[Channel, bool]


def recorded_prompt(call: Call) -> Prompt:
    try:
        prompt = load_prompt(call)
    except PartMissing as error:
        raise Refused(f"The prompt is damaged. {error}") from error
    if prompt is None:
        raise Refused("This call was off the record, so there is no prompt to send again.")
    return prompt


def removals(call: Call) -> Removals:
    prompt = recorded_prompt(call)
    moved = {channel: _unmoved(call, prompt, channel).body() != prompt.body() for channel in Channel}
    return Removals(_names(prompt), moved)


def without_contribution(prompt: Prompt, name: str) -> Prompt:
    if name not in (names := _names(prompt)):
        raise Refused(f"This call has no such contribution. It has: {', '.join(names)}.")
    return _dropped(prompt, name)


def without_channel(call: Call, prompt: Prompt, channel: Channel) -> Prompt:
    if (unmoved := _unmoved(call, prompt, channel)).body() == prompt.body():
        raise Refused(
            f"The channel {channel} changed nothing in this call, so both requests would be the same."
        )
    return unmoved


def _names(prompt: Prompt) -> list[str]:
    system, latest = ([part.name for part in parts] for parts in (prompt.system, prompt.latest))
    history, rounds = [HISTORY] * bool(prompt.history), [TOOL_RESULTS] * bool(prompt.rounds)
    return list(dict.fromkeys([*system, *history, *latest, *rounds]))


def _dropped(prompt: Prompt, name: str) -> Prompt:
    return replace(
        prompt,
        system=tuple(part for part in prompt.system if part.name != name),
        latest=tuple(part for part in prompt.latest if part.name != name),
        history=() if name == HISTORY else prompt.history,
        rounds=() if name == TOOL_RESULTS else prompt.rounds,
    )


def _unmoved(call: Call, prompt: Prompt, channel: Channel) -> Prompt:
    """`agent.prompts.request` notes what each channel displaced, if anything."""
    if channel is Channel.PROJECTION:
        return _dropped(prompt, "state")
    if (displaced := prompt.notes.get("unmoved", {}).get(channel)) is None:
        return prompt
    if channel is Channel.TEMPERATURE:
        return replace(prompt, temperature=displaced)
    if channel is Channel.TOOL_ORDER:
        tools = tuple(_reordered(prompt.options.tools, displaced))
        return replace(prompt, options=replace(prompt.options, tools=tools))
    if channel is Channel.MEMORY_RANKING:
        return _with_items(prompt, "memories", lambda lines: _reordered(lines, displaced))
    return _with_items(prompt, "focus", lambda lines: _open_field(call, displaced) or lines)


def _reordered(items: Sequence[Any], places: Sequence[int]) -> list[Any]:
    """`places` may be of the first items only."""
    return (
        [*(items[place] for place in places), *items[len(places) :]]
        if len(items) >= len(places)
        else list(items)
    )


def _with_items(prompt: Prompt, name: str, change: Callable[[list[Any]], list[Any]]) -> Prompt:
    def changed(section: Contribution) -> Contribution:
        opening, *lines, closing = section.pieces
        return replace(section, pieces=(opening, *change(lines), closing))

    return replace(
        prompt, latest=tuple(changed(part) if part.name == name else part for part in prompt.latest)
    )


def _open_field(call: Call, ref: str) -> list[str]:
    fields = frame_at(call.persona, call.revision).fields.values()
    return [
        item(OPEN[field.address.dimension], excerpt(field.value, FOCUS_TOKENS))
        for field in fields
        if f"field:{field.revision}" == ref
    ]
