"""Runs the calls in a model's reply. A call that goes wrong gets an error result, and never fails the turn."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.utils import timezone

from agent.llm.errors import Cancelled
from agent.llm.replies import Reply, ToolCall
from agent.prompts.markers import defused, excerpt, marked
from agent.prompts.parts import Round
from agent.prompts.profile import Profile
from agent.services.tools import Result, Tool
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.rules.vocabulary import Support
from frames.store.candidates import HandleRefused
from kairo_core.errors import KairoError, Refused
from kairo_core.text.json_input import read_json

logger = logging.getLogger(__name__)

UNKNOWN = "an unknown tool"


def run_tools(running: RunningTurn, tools: Sequence[Tool], reply: Reply, profile: Profile) -> Round:
    by_name = {tool.name: tool for tool in tools}
    done = [_run(running, by_name, call, profile.budget("tool_result")) for call in reply.tool_calls]
    return Round(defused(reply.text), tuple(call for call, _ in done), tuple(result for _, result in done))


def take_results(running: RunningTurn, rounds: Sequence[Round], profile: Profile) -> list[Round]:
    """The client ran these calls. Only the last round is news: earlier turns observed the others."""
    taken, budget = [], profile.budget("tool_result")
    for done in rounds:
        calls, results = [], []
        for call, output in zip(done.calls, done.results, strict=True):
            tool, arguments = _already_run(call.name, output), {}
            with suppress(Refused):
                arguments = _arguments(call)
            calls.append(replace(call, arguments=json.dumps(arguments, ensure_ascii=False)))
            if done is rounds[-1]:
                results.append(_run(running, {tool.name: tool}, calls[-1], budget)[1])
            else:
                results.append(_read(running, tool, arguments, Result(output), budget))
        taken.append(Round(defused(done.text), tuple(calls), tuple(results)))
    return taken


def _already_run(name: str, output: str) -> Tool:
    """The operator knows nothing of a client's tools, and so has trusted none."""
    return Tool(name, "", {}, lambda *_: Result(output), evidence=Support.UNTRUSTED, outside=True)


def _run(running: RunningTurn, tools: dict[str, Tool], call: ToolCall, budget: int) -> tuple[ToolCall, str]:
    """The call as it may be replayed to the server, and its result as the model sees it."""
    if running.live.cancellation.cancelled:
        raise Cancelled
    tool, arguments = tools.get(call.name), {}
    name = tool.name if tool else UNKNOWN
    running.live.emit("tool", id=call.id, name=name, state="running")
    try:
        if tool is None:
            raise Refused(f"There is no such tool. There are: {', '.join(tools) or 'none'}.")
        arguments = _arguments(call)
        result = _attempt(running, tool, arguments)
        shown, measured = _read(running, tool, arguments, result, budget), tool.evidence is not None
    except Refused as error:
        # The model's mistake says nothing of the tool's reliability.
        result = Result(f"Error: {error}", worked=False)
        shown, measured = defused(excerpt(result.text, budget)), False
    seen = reducers.tool_result(running.handle, name, shown, worked=result.worked, measured=measured)
    running.decide(replace(seen, facts={**seen.facts, "refs": result.refs}))
    running.recalled += result.refs
    running.live.emit("tool", id=call.id, name=name, state="done" if result.worked else "failed")
    return replace(call, arguments=json.dumps(arguments, ensure_ascii=False)), shown


def _arguments(call: ToolCall) -> dict[str, Any]:
    arguments = read_json(call.arguments.strip() or "{}")
    if not isinstance(arguments, dict):
        raise Refused("The arguments must be one JSON object.")
    return arguments


def _read(running: RunningTurn, tool: Tool, arguments: dict[str, Any], result: Result, budget: int) -> str:
    """The result as the model sees it. Only that much of it can be quoted."""
    text = excerpt(result.text, budget)
    if tool.outside:
        running.has_read_outside_content()
    if tool.evidence and result.worked:
        written = " ".join(_words_in(arguments))
        running.witnesses.append(Witness(tool.evidence, text, f"tool:{tool.name}", timezone.now(), written))
    return marked("data", text) if tool.evidence or tool.outside else defused(text)


def _words_in(value: Any) -> Iterator[str]:
    """As the tool got them: in JSON, an escape would hide a line break or a quotation mark."""
    if isinstance(value, dict):
        yield from _words_in(list(value.values()))
        yield from value
    elif isinstance(value, list):
        for item in value:
            yield from _words_in(item)
    else:
        yield str(value)


def _attempt(running: RunningTurn, tool: Tool, arguments: dict[str, Any]) -> Result:
    try:
        result: Result = tool.call(running, arguments)
        return result
    except (Refused, Cancelled, HandleRefused):
        raise
    except KairoError as error:
        return Result(f"Error: {error}", worked=False)
    except Exception as error:
        # The boundary at which a tool fails open. Its result event records the failure.
        logger.error("The tool %s failed in turn %s: %s", tool.name, running.turn.uid, type(error).__name__)
        return Result(f"Error: the tool is unavailable ({type(error).__name__}).", worked=False)
