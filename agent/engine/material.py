"""Observes the request, and gathers the material of a turn's prompts."""

from agent.context.sources.archive import consult_archive
from agent.context.sources.documents import consult_documents
from agent.context.sources.journal import journal_if_asked
from agent.context.sources.recall import recall_memories, recall_standing
from agent.context.sources.self_model import exposure_for
from agent.context.tools.base import Tool
from agent.engine.client_tools import instructions_of, offered, with_what_was_lent
from agent.prompts.compiler import history_budget
from agent.prompts.contract import compile_contract
from agent.prompts.history import load_history
from agent.prompts.parts import Stored
from agent.prompts.profile import Profile
from agent.prompts.request import Material
from agent.turn_state.running_turn import RunningTurn
from kairo_core.dates.zones import zone_of


def gather(running: RunningTurn, profile: Profile, tools: list[Tool]) -> Material:
    persona, text = running.persona, running.question.text
    zone = zone_of(persona.owner)
    contract = compile_contract(persona.name, persona.settings, profile, running.session.keeping)
    standing, held = recall_standing(running, profile)
    standing = (*standing, *instructions_of(running.client, profile))
    all_tools = offered(running.client, tools, profile)
    budget = history_budget(
        profile, (*contract.contributions, *standing), [tool.schema for tool in all_tools]
    )
    running.history = load_history(running.session, running.question, budget, running.fence)
    consulted = consult_archive(running, zone, profile.budget("archive"))
    memories = recall_memories(running, zone, consulted, held)
    excerpts = consulted.contribution(profile.budget("archive"), beside_memories=bool(running.recalled))
    extras = (
        excerpts,
        journal_if_asked(running, zone, profile),
        consult_documents(running, profile),
        exposure_for(running.session, running.words, profile),
    )
    material = Material(
        contract=contract,
        question=Stored(running.words, text.number, bytes(text.digest)),
        zone=zone,
        standing=standing,
        history=running.history.said,
        dropped_tokens=running.history.dropped_tokens,
        memories=memories,
        extras=list(filter(None, extras)),
        tools=all_tools,
    )
    return with_what_was_lent(running, material, profile)
