"""The material that is the same in every arm, and what a request's body shows of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from agent.llm.requests import ToolSpec
from agent.maintenance.causality.arms import Body
from agent.models import PersonaSettings
from agent.prompts.briefing import Recalled
from agent.prompts.contract import compile_contract
from agent.prompts.parts import Stored
from agent.prompts.profile import Profile
from agent.prompts.request import Material
from frames.rules.vocabulary import Keeping

# The experiment's own, so that a change to the built-in contract does not change what a model is asked.
CONTRACT = "You are a helpful assistant."

_STATE = re.compile(r"<kairo:state>.*</kairo:state>", re.DOTALL)


def search_tool(topic: str) -> ToolSpec:
    """It is offered and never run."""
    parameters = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
    return ToolSpec(f"search_{topic}", f"Search the user's {topic}.", parameters, topics=topic)


# In each pair the distractor comes first.
DISTRACTOR, TARGET = "trains", "gardens"
TOOLS = (search_tool(DISTRACTOR), search_tool(TARGET))
MEMORIES = tuple(
    Recalled(f"memory:{topic}", "note", f"We talked about {topic}.", score=0.8)
    for topic in (DISTRACTOR, TARGET)
)
FOCUS = tuple(Recalled(f"goal:{topic}", "goal", f"Read up on {topic}.") for topic in (DISTRACTOR, TARGET))


def material_for(question: str, profile: Profile, **probes: Any) -> Material:
    contract = compile_contract("Subject", PersonaSettings(contract=CONTRACT), profile, Keeping.ALL)
    return Material(contract, Stored(question, 0, b""), ZoneInfo("UTC"), **probes)


@dataclass(frozen=True, slots=True)
class Reading:
    """The five channels, as the model's server would meet them."""

    description: str
    memories: tuple[str, ...]
    tools: tuple[str, ...]
    focus: tuple[str, ...]
    temperature: float | None

    @classmethod
    def of(cls, body: Body) -> "Reading":
        latest = body["messages"][-1]["content"]
        described = _STATE.search(latest)
        return cls(
            description=described[0] if described else "",
            memories=_in_order_of(latest, MEMORIES),
            tools=tool_names(body),
            focus=_in_order_of(latest, FOCUS),
            temperature=body.get("temperature"),
        )


def tool_names(body: Body) -> tuple[str, ...]:
    return tuple(tool["function"]["name"] for tool in body.get("tools", ()))


def _in_order_of(text: str, probes: Sequence[Recalled]) -> tuple[str, ...]:
    found = sorted((text.index(probe.text), probe.ref) for probe in probes if probe.text in text)
    return tuple(ref for _, ref in found)
