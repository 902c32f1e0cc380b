"""Which built-in tools a model is offered. State and will never add one."""

from agent.context.tools.base import Tool
from agent.context.tools.documents import read_documents
from agent.context.tools.journal import journal
from agent.context.tools.memory_edits import review_memory, tend_memory
from agent.context.tools.remember import remember
from agent.context.tools.search import recall, search_archive
from agent.context.tools.state import author_state, working_note
from agent.context.tools.will import will
from agent.prompts.profile import ROOMY_WINDOW, Profile

BUILT_IN = (
    author_state,
    remember,
    recall,
    search_archive,
    working_note,
    review_memory,
    tend_memory,
    read_documents,
    journal,
    will,
)


def tools_for(profile: Profile) -> list[Tool]:
    if not profile.tools:
        return []
    roomy = profile.window >= ROOMY_WINDOW and not profile.compact
    return [tool for tool in BUILT_IN if roomy or tool.essential]
