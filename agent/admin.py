"""Django looks here. Importing each module registers its lists."""

from agent.interfaces.admin import (  # noqa: F401
    accounts,
    completions,
    conversations,
    doctor,
    documents,
    erasure,
    frames,
    imports,
    jobs,
    journal,
    memories,
    microcycle,
    self_model,
    toolservers,
    will,
)
