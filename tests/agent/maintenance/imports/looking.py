"""What an import left in each store."""

from contextlib import ExitStack

from agent.maintenance.imports.found import Conversation, Fate
from agent.maintenance.imports.streams.export import Export
from agent.maintenance.imports.streams.files import contents_of
from agent.maintenance.verify.verdict import verdict_on
from agent.models import Session
from agent.sessions.branches import path_to
from archive.models import Entry
from memory.models import Memory


def read(path):
    """The conversations and the failures, with no database."""
    with ExitStack() as stack:
        found = list(Export(contents_of(path, path.name, stack)))
    conversations = [each for each in found if isinstance(each, Conversation)]
    return conversations, [each for each in found if getattr(each, "outcome", None) is Fate.FAILED]


def texts(conversations):
    return [node.text for conversation in conversations for node in conversation.nodes if node.text]


def branch():
    session = Session.objects.get()
    rows = session.messages.values_list("pk", "parent_id", "text__body")
    return [text for _, _, text in path_to(session.leaf_id, rows)]


def replaced():
    return {entry.text.body for entry in Entry.objects.readable() if entry.atom_type == "replaced"}


def remembered():
    return set(Memory.objects.filter(replaced=False).values_list("text", flat=True))


def faults(persona):
    return [str(fault) for fault in verdict_on(persona).faults]
