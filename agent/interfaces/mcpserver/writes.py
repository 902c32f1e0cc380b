"""The services that change memory, as the owner. An outside entity signs what it adds, and asks for the rest."""

from typing import Any
from uuid import UUID

from pydantic import Field

from agent.interfaces.mcpserver.services import Answer, Borrower, service
from agent.services.consolidation import requests
from agent.services.memories import decisions
from agent.services.memories.operations import Arguments, Grants, One, Use, Verdict
from agent.services.memories.reflection import Closing, Declaration
from kairo_core.errors import Conflict, Refused
from memory.api.serializers import SharedMemorySerializer
from memory.consolidation import epochs
from memory.models import Actor, Kind, Memory, Suggestion
from memory.privacy import visible_to
from memory.records import actions, forgetting, sharing, suggestions
from memory.records.drafts import Draft


class Remembering(Arguments):
    text: str
    kind: Kind = Kind.NOTE
    details: dict[str, Any] = Field(
        default_factory=dict,
        description='Those of its kind. With {"attribute": "home city"}, a note replaces the older one on that.',
    )


class Checkpointing(Arguments):
    task: str
    pending: list[str] = Field(default_factory=list, description="What is left to do")
    context: str = ""


class Revising(One):
    text: str | None = None
    details: dict[str, Any] = Field(default_factory=dict, description="Those that change")


class Protecting(One):
    protected: bool = True


@service(Remembering, writes=True, open_to_entities=True)
def remember(borrower: Borrower, asked: Remembering) -> Answer:
    """Add a memory, or reinforce the one that says the same."""
    return _add(borrower, Draft(kind=asked.kind, text=asked.text, details=asked.details))


@service(Checkpointing, writes=True, open_to_entities=True)
def checkpoint(borrower: Borrower, asked: Checkpointing) -> Answer:
    """Save where the work stands, in place of the last checkpoint. The next load begins with it."""
    details = {"pending": asked.pending, "context": asked.context}
    return _add(borrower, Draft(kind=Kind.CHECKPOINT, text=asked.task, details=details))


@service(Revising, writes=True, open_to_entities=True)
def revise(borrower: Borrower, asked: Revising) -> Answer:
    """Supersede a memory with new text or details, such as a goal's status. The old one is kept."""
    memory = _memory(borrower, asked.id)
    if asked.text is None and not asked.details:
        raise Refused("Give a new text, new details, or both.")
    if borrower.entity:
        return _told(suggestions.request_revision(memory, borrower.entity, asked.text, asked.details))
    return _told(decisions.revise_memory(memory, asked.text, asked.details))


@service(One, writes=True, open_to_entities=True)
def forget(borrower: Borrower, asked: One) -> Answer:
    """Stop recalling a memory. It can be recovered."""
    memory = _memory(borrower, asked.id)
    if borrower.entity:
        return _told(suggestions.request_forgetting(memory, borrower.entity))
    return _told(decisions.forget_memory(memory))


@service(One, writes=True)
def recover(borrower: Borrower, asked: One) -> Answer:
    """Bring back a forgotten memory."""
    return _told(decisions.recover_memory(_memory(borrower, asked.id)))


@service(Protecting, writes=True)
def protect(borrower: Borrower, asked: Protecting) -> Answer:
    """Keep a memory from fading, or let it fade again."""
    return _told(forgetting.protect(_memory(borrower, asked.id), Actor.OWNER, asked.protected))


@service(One, writes=True)
def reinforce(borrower: Borrower, asked: One) -> Answer:
    """Raise the confidence in a memory that has been confirmed."""
    return _told(actions.reinforce(_memory(borrower, asked.id), Actor.OWNER))


@service(Use, writes=True)
def use_playbook(borrower: Borrower, asked: Use) -> Answer:
    """Count one use of a playbook, and whether it worked."""
    return _told(actions.record_use(_memory(borrower, asked.id), Actor.OWNER, worked=asked.worked))


@service(Grants, writes=True)
def share(borrower: Borrower, asked: Grants) -> Answer:
    """Name the outside entities that may read a memory, in place of the earlier ones. * is everyone."""
    shared = sharing.share(_memory(borrower, asked.id), Actor.OWNER, access_grants=asked.access_grants)
    return {**_told(shared), "access_grants": shared.access_grants}


@service(Verdict, writes=True)
def decide_suggestion(borrower: Borrower, asked: Verdict) -> Answer:
    """Accept or dismiss a suggestion. review_memory lists those that wait."""
    suggestion = Suggestion.objects.filter(persona=borrower.persona, uid=asked.id).first()
    if suggestion is None:
        raise Refused("There is no suggestion with that id.")
    return _told(decisions.decide_suggestion(suggestion, accept=asked.accept))


@service(Declaration, writes=True)
def declare_epoch(borrower: Borrower, asked: Declaration) -> Answer:
    """Begin a new era of the persona's life."""
    epoch = epochs.declare(borrower.persona, asked.name, Actor.OWNER, asked.reason)
    return {"epoch": {"id": str(epoch.uid), "name": epoch.name}}


@service(Closing, writes=True)
def close_epoch(borrower: Borrower, asked: Closing) -> Answer:
    """End the open epoch."""
    if (epoch := epochs.open_epoch(borrower.persona)) is None:
        raise Conflict("No epoch is open.")
    requests.close_epoch(epoch, Actor.OWNER, asked.summary)
    return {"epoch": {"id": str(epoch.uid), "name": epoch.name}}


def _add(borrower: Borrower, draft: Draft) -> Answer:
    if borrower.entity:
        return _told(suggestions.contribute(borrower.persona, borrower.entity, draft))
    return _told(actions.record(borrower.persona, draft, Actor.OWNER).memory)


def _memory(borrower: Borrower, uid: UUID) -> Memory:
    memory = visible_to(borrower.persona, borrower.entity).filter(uid=uid).first()
    if memory is None:
        raise Refused("There is no memory with that id.")
    return memory


def _told(result: Memory | Suggestion) -> dict[str, Any]:
    if isinstance(result, Memory):
        return {"memory": SharedMemorySerializer(result).data}
    return {"suggestion": {"id": str(result.uid), "status": result.status, "advice": result.advice}}
