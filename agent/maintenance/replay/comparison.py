"""Sends a recorded call again, beside itself with one part removed. It stores nothing, and runs no tool."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from agent.calls.binding import bind
from agent.llm.cancellation import Cancellation
from agent.llm.client import complete
from agent.llm.replies import ToolCall
from agent.maintenance.replay.ablation import Channel, recorded_prompt, without_channel, without_contribution
from agent.models import Call, Connection
from agent.prompts.parts import Prompt
from agent.prompts.profile import Profile
from kairo_core.errors import KairoError, Refused

MOST_TIMES = 10
RECORDED, WITHOUT = "recorded", "without"


@dataclass(frozen=True, slots=True)
class Replay:
    connection: Connection | None
    arms: dict[str, Prompt]
    times: int


@dataclass(frozen=True, slots=True)
class Answer:
    trial: int
    arm: str
    model: str = ""
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    total_ms: int | None = None
    error: str = ""


def prepare(call: Call, *, contribution: str = "", channel: str = "", times: int = 1) -> Replay:
    """Reads all that `answers` needs of the database."""
    if bool(contribution) == bool(channel):
        raise Refused("Name either one contribution or one channel to remove.")
    if not 1 <= times <= MOST_TIMES:
        raise Refused(f"A replay is sent from 1 to {MOST_TIMES} times.")
    prompt = recorded_prompt(call)
    without = (
        without_channel(call, prompt, Channel(channel))
        if channel
        else without_contribution(prompt, contribution)
    )
    return Replay(call.persona.settings.connection, {RECORDED: prompt, WITHOUT: without}, times)


def answers(replay: Replay, cancellation: Cancellation) -> Iterator[Answer]:
    """The arms take turns, so that a server's drift touches both alike. The first failure is the last answer."""
    for trial in range(1, replay.times + 1):
        for arm, prompt in replay.arms.items():
            try:
                binding = bind(replay.connection, cancellation)
                body = _for_model(prompt, binding.profile)
                reply = complete(binding.server, body, cancellation=cancellation)
            except KairoError as error:
                yield Answer(trial, arm, error=str(error))
                return
            yield Answer(trial, arm, binding.profile.model, reply.text, reply.tool_calls, reply.total_ms)


def _for_model(prompt: Prompt, profile: Profile) -> dict[str, Any]:
    """The recorded request, unless the persona has changed its model since."""
    if prompt.options.model == profile.model:
        return prompt.body()
    tools = prompt.options.tools if profile.tools else ()
    extra = {name: value for name, value in prompt.options.extra.items() if name == "response_format"}
    temperature = prompt.temperature if profile.takes_temperature else None
    return replace(
        prompt,
        options=profile.options(tools, shape=prompt.options.shape, extra=extra),
        temperature=temperature,
    ).body()
