"""The tools that change memory. The persona and the owner decide, and an outside entity can only ask."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import BeforeValidator, Field

from agent.services.memories import decisions
from agent.services.tools import Arguments, Caller, To, tool
from kairo_core.errors import Refused
from memory import trust
from memory.models import Actor, Memory, Suggestion
from memory.privacy import GRANTS
from memory.records import actions, forgetting, sharing, suggestions, transfers
from memory.records.details import Name
from memory.records.drafts import Draft

TEXT_CHARS = 8000

# The recall tool shows an id as `memory:<id>`.
MemoryId = Annotated[UUID, BeforeValidator(lambda given: str(given).strip().removeprefix("memory:"))]


class One(Arguments):
    id: MemoryId

    def memory(self, caller: Caller) -> Memory:
        memory = caller.memories.filter(uid=self.id).first()
        if memory is None:
            raise Refused("There is no memory with that id.")
        return memory

    def own(self, caller: Caller) -> Memory:
        """Changing a copy must not be the persona's way round the evidence that its field needs."""
        if (memory := self.memory(caller)).in_frame and caller.by is Actor.PERSONA:
            raise Refused("That memory copies a field of your state. Use author_state.")
        return memory


class Keeping(Arguments):
    draft: Draft
    suggest: bool = False


class Evidenced(One):
    # Set from the quote that Kairo resolved, whatever the model gives.
    evidence: list[str] = Field(default_factory=list)


class Revising(One):
    text: str | None = None
    details: dict[str, Any] = Field(default_factory=dict, description="Those that change")


class Revision(Revising, Evidenced):
    text: str | None = Field(None, max_length=TEXT_CHARS)


class Protecting(One):
    protected: bool = True


class Doubt(One):
    confidence: float


class Use(One):
    worked: bool


class Grants(One):
    access_grants: list[Name] | None = None
    subject_ids: list[Name] | None = None
    consent_grants: list[Name] | None = None


class Passing(One):
    to: str = Field(max_length=64)


class Verdict(Arguments):
    id: UUID
    accept: bool


class SourceVerdict(Arguments):
    source: str = Field(min_length=1, max_length=200)
    domain: str = Field(trust.GENERAL, max_length=200)
    reliable: bool


@tool(Keeping, "Add a memory.", To.TEND_MEMORY)
def keep(caller: Caller, asked: Keeping) -> object:
    draft = asked.draft.model_copy(update={"origin": caller.origin})
    if asked.suggest:
        return suggestions.suggest(caller.persona, draft)
    return actions.record(caller.persona, draft, caller.by)


@tool(Revision, "Supersede a memory with new text or details, such as a goal's status.", To.TEND_MEMORY)
@tool(
    Revising,
    "Supersede a memory with new text or details, such as a goal's status. The old one is kept.",
    To.CLIENT,
    To.ENTITY,
)
def revise(caller: Caller, asked: Revising) -> object:
    memory = asked.own(caller)
    if isinstance(asked, Revision):
        return actions.revise(
            memory, caller.by, asked.text, asked.details, origin=caller.origin, evidence=asked.evidence
        )
    if asked.text is None and not asked.details:
        raise Refused("Give a new text, new details, or both.")
    if caller.entity:
        return suggestions.request_revision(memory, caller.entity, asked.text, asked.details)
    return decisions.revise_memory(memory, asked.text, asked.details)


@tool(Evidenced, "Raise your confidence in a memory that the user has just confirmed.", To.TEND_MEMORY)
@tool(One, "Raise the confidence in a memory that has been confirmed.", To.CLIENT)
def reinforce(caller: Caller, asked: One) -> object:
    evidence = asked.evidence if isinstance(asked, Evidenced) else []
    return actions.reinforce(asked.memory(caller), caller.by, evidence)


@tool(Doubt, "Lower your confidence in a memory.", To.TEND_MEMORY)
def doubt(caller: Caller, asked: Doubt) -> object:
    if asked.confidence > (memory := asked.memory(caller)).confidence:
        raise Refused(f"Its confidence is {memory.confidence:.2f}. Only evidence raises it: use reinforce.")
    return actions.set_confidence(memory, caller.by, asked.confidence)


@tool(Protecting, "Keep a memory from fading, or let it fade again.", To.CLIENT)
@tool(One, "Keep a memory from fading.", To.TEND_MEMORY)
def protect(caller: Caller, asked: One) -> object:
    protected = asked.protected if isinstance(asked, Protecting) else True
    return forgetting.protect(asked.memory(caller), caller.by, protected)


@tool(One, "Let a memory fade.", To.TEND_MEMORY)
def unprotect(caller: Caller, asked: One) -> object:
    return forgetting.protect(asked.memory(caller), caller.by, protected=False)


@tool(One, "Stop recalling a memory. It can be recovered.", To.TEND_MEMORY, To.CLIENT, To.ENTITY)
def forget(caller: Caller, asked: One) -> object:
    memory = asked.own(caller)
    if caller.entity:
        return suggestions.request_forgetting(memory, caller.entity)
    if caller.by is Actor.OWNER:
        return decisions.forget_memory(memory)
    return forgetting.forget(memory, caller.by)


@tool(One, "Bring back a memory that you forgot.", To.TEND_MEMORY)
@tool(One, "Bring back a forgotten memory.", To.CLIENT)
def recover(caller: Caller, asked: One) -> object:
    memory = asked.own(caller)
    if caller.by is Actor.OWNER:
        return decisions.recover_memory(memory)
    if memory.forgotten_by in (Actor.OWNER, Actor.SYSTEM):
        raise Refused("You did not forget that memory, and only the owner can recover it.")
    return forgetting.recover(memory, caller.by)


@tool(Use, "Count one use of a playbook.", To.TEND_MEMORY)
@tool(Use, "Count one use of a playbook, and whether it worked.", To.CLIENT)
def use_playbook(caller: Caller, asked: Use) -> object:
    return actions.record_use(asked.memory(caller), caller.by, worked=asked.worked)


@tool(
    Grants,
    "Name the outside entities that may read a memory, whom it is about, and who of those agreed.",
    To.TEND_MEMORY,
)
@tool(
    Grants,
    "Name the outside entities that may read a memory (* is everyone), whom it is about, and who of those "
    "agreed. A list replaces the earlier one. No entity reads it until every subject has agreed.",
    To.CLIENT,
)
def share(caller: Caller, asked: Grants) -> object:
    shared = sharing.share(asked.memory(caller), caller.by, **asked.model_dump(include=set(GRANTS)))
    return {"memory": shared, **{name: getattr(shared, name) for name in GRANTS}}


@tool(
    Passing,
    "Copy a belief or playbook to your owner's persona `to`. First share it with persona:<to>.",
    To.TEND_MEMORY,
)
def transfer(caller: Caller, asked: Passing) -> object:
    receiver = transfers.receiver_for(caller.persona, asked.to)
    (outcome,) = transfers.transfer([asked.memory(caller)], receiver, caller.by)
    if outcome.copy is None:
        raise Refused(outcome.reason)
    return outcome.copy


@tool(Verdict, "Accept or dismiss a suggestion.", To.TEND_MEMORY)
@tool(Verdict, "Accept or dismiss a suggestion. review_memory lists those that wait.", To.CLIENT)
def decide_suggestion(caller: Caller, asked: Verdict) -> object:
    suggestion = Suggestion.objects.filter(
        caller.sight.condition, persona=caller.persona, uid=asked.id
    ).first()
    if suggestion is None:
        raise Refused("There is no suggestion with that id.")
    if caller.by is Actor.OWNER:
        return decisions.decide_suggestion(suggestion, accept=asked.accept)
    if suggestion.decided_by == Actor.OWNER or (suggestion.target and suggestion.target.in_frame):
        raise Refused("That suggestion is for the owner to decide.")
    return suggestions.decide(suggestion, caller.by, accept=asked.accept)


@tool(
    SourceVerdict, "Note that a source proved reliable or not, which moves your trust in it.", To.TEND_MEMORY
)
def weigh_source(caller: Caller, asked: SourceVerdict) -> object:
    return trust.weigh(
        caller.persona, asked.source, asked.domain, caller.by, reliable=asked.reliable, ref=caller.origin
    )
