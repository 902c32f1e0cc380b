"""Observes the request, and gathers the material of a turn's prompts."""

from agent.accounts.models import zone_of
from agent.gate.consulting import consult_archive
from agent.prompts.compiler import history_budget
from agent.prompts.contract import compile_contract
from agent.prompts.history import load_history
from agent.prompts.parts import Stored
from agent.prompts.profile import Profile
from agent.prompts.request import Material, Recalled
from agent.tools.base import Tool
from agent.turns.recalling import recall_memories
from agent.turns.running import RunningTurn
from frames.rules.channels import View
from frames.rules.vocabulary import Dimension

OPEN = {Dimension.GOALS: "goal", Dimension.UNCERTAINTIES: "question"}


def gather(running: RunningTurn, profile: Profile, tools: list[Tool]) -> Material:
    persona, text = running.persona, running.question.text
    zone = zone_of(persona.owner)
    contract = compile_contract(persona.name, persona.settings, profile, running.session.keeping)
    budget = history_budget(profile, contract.contributions, [tool.schema for tool in tools])
    running.history = load_history(running.session, running.question, budget)
    consulted = consult_archive(running, zone, profile.budget("archive"))
    memories = recall_memories(running, zone, consulted)
    excerpts = consulted.contribution(profile.budget("archive"), beside_memories=bool(memories))
    return Material(
        contract=contract,
        question=Stored(running.words, text.number, bytes(text.digest)),
        zone=zone,
        history=running.history.said,
        dropped_tokens=running.history.dropped_tokens,
        memories=memories,
        extras=[excerpts] if excerpts else [],
        tools=tools,
    )


def focus_candidates(view: View) -> list[Recalled]:
    """The open goals and questions that outlast the request, newest first."""
    lasting = (f for f in view.fields if f.address.dimension in OPEN and not f.address.ends_with_turn)
    return [
        Recalled(f"field:{field.revision}", OPEN[field.address.dimension], field.value)
        for field in sorted(lasting, key=lambda field: -field.revision)
    ]
