"""Which built-in tools a model is offered. State and will never add one."""

from agent.prompts.profile import ROOMY_WINDOW, Profile
from agent.tools.authoring import author_state, working_note
from agent.tools.base import Tool
from agent.tools.journalling import journal
from agent.tools.reading import read_documents
from agent.tools.remembering import remember
from agent.tools.searching import recall, search_archive
from agent.tools.tending import review_memory, tend_memory
from agent.tools.willing import will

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
