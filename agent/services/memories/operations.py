"""The decisions about memory that are open to the persona, by name. The outbox carries them out."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from kairo_core.dates.zones import zone_of
from kairo_core.errors import Refused
from kairo_core.models import Persona
from memory import trust
from memory.models import Actor, Memory, Suggestion
from memory.privacy import visible_to
from memory.records import actions, forgetting, sharing, suggestions, transfers
from memory.records.details import Name
from memory.records.drafts import Draft

BY = Actor.PERSONA
TEXT_CHARS = 8000

# The recall tool shows an id as `memory:<id>`.
MemoryId = Annotated[UUID, BeforeValidator(lambda given: str(given).strip().removeprefix("memory:"))]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


Given = TypeVar("Given", bound=Arguments)


@dataclass(frozen=True, slots=True)
class Context:
    persona: Persona
    # Names what the operation writes, so that replacing the turn can take it back.
    origin: str = ""

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.persona.owner)

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


@dataclass(frozen=True, slots=True)
class Operation:
    arguments: type[Arguments]
    run: Callable[[Context, Any], object]
    description: str


OPERATIONS: dict[str, Operation] = {}


def operation(arguments: type[Given]) -> Callable[[Callable[[Context, Given], object]], Operation]:
    """Registers a function under its name. Its docstring is what the persona is told."""

    def register(run: Callable[[Context, Given], object]) -> Operation:
        return OPERATIONS.setdefault(run.__name__, Operation(arguments, run, run.__doc__ or ""))

    return register


class One(Arguments):
    id: MemoryId

    def memory(self, context: Context) -> Memory:
        memory = visible_to(context.persona).filter(uid=self.id).first()
        if memory is None:
            raise Refused("There is no memory with that id.")
        return memory

    def own(self, context: Context) -> Memory:
        """Changing a copy must not be a way round the evidence that its field needs."""
        if (memory := self.memory(context)).in_frame:
            raise Refused("That memory copies a field of your state. Use author_state.")
        return memory


class Keeping(Arguments):
    draft: Draft
    suggest: bool = False


class Evidenced(One):
    # Set from the quote that Kairo resolved, whatever the model gives.
    evidence: list[str] = Field(default_factory=list)


class Revision(Evidenced):
    text: str | None = Field(None, max_length=TEXT_CHARS)
    details: dict[str, Any] = Field(default_factory=dict)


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


@operation(Keeping)
def keep(context: Context, asked: Keeping) -> object:
    """Add a memory."""
    if asked.suggest:
        return suggestions.suggest(context.persona, asked.draft)
    return actions.record(context.persona, asked.draft.model_copy(update={"origin": context.origin}), BY)


@operation(Revision)
def revise(context: Context, asked: Revision) -> object:
    """Supersede a memory with new text or details, such as a goal's status."""
    return actions.revise(
        asked.own(context), BY, asked.text, asked.details, origin=context.origin, evidence=asked.evidence
    )


@operation(Evidenced)
def reinforce(context: Context, asked: Evidenced) -> object:
    """Raise your confidence in a memory that the user has just confirmed."""
    return actions.reinforce(asked.memory(context), BY, asked.evidence)


@operation(Doubt)
def doubt(context: Context, asked: Doubt) -> object:
    """Lower your confidence in a memory."""
    if asked.confidence > (memory := asked.memory(context)).confidence:
        raise Refused(f"Its confidence is {memory.confidence:.2f}. Only evidence raises it: use reinforce.")
    return actions.set_confidence(memory, BY, asked.confidence)


@operation(One)
def protect(context: Context, asked: One) -> object:
    """Keep a memory from fading."""
    return forgetting.protect(asked.memory(context), BY)


@operation(One)
def unprotect(context: Context, asked: One) -> object:
    """Let a memory fade."""
    return forgetting.protect(asked.memory(context), BY, protected=False)


@operation(One)
def forget(context: Context, asked: One) -> object:
    """Stop recalling a memory. It can be recovered."""
    return forgetting.forget(asked.own(context), BY)


@operation(One)
def recover(context: Context, asked: One) -> object:
    """Bring back a memory that you forgot."""
    if (memory := asked.own(context)).forgotten_by in (Actor.OWNER, Actor.SYSTEM):
        raise Refused("You did not forget that memory, and only the owner can recover it.")
    return forgetting.recover(memory, BY)


@operation(Use)
def use_playbook(context: Context, asked: Use) -> object:
    """Count one use of a playbook."""
    return actions.record_use(asked.memory(context), BY, worked=asked.worked)


@operation(Grants)
def share(context: Context, asked: Grants) -> object:
    """Name the outside entities that may read a memory, whom it is about, and who of those agreed."""
    return sharing.share(asked.memory(context), BY, **asked.model_dump(exclude={"id"}))


@operation(Passing)
def transfer(context: Context, asked: Passing) -> object:
    """Copy a belief or playbook to your owner's persona `to`. First share it with persona:<to>."""
    receiver = transfers.receiver_for(context.persona, asked.to)
    (outcome,) = transfers.transfer([asked.memory(context)], receiver, BY)
    if outcome.copy is None:
        raise Refused(outcome.reason)
    return outcome.copy


@operation(Verdict)
def decide_suggestion(context: Context, asked: Verdict) -> object:
    """Accept or dismiss a suggestion."""
    suggestion = Suggestion.objects.filter(persona=context.persona, uid=asked.id).first()
    if suggestion is None:
        raise Refused("There is no suggestion with that id.")
    if suggestion.decided_by == Actor.OWNER or (suggestion.target and suggestion.target.in_frame):
        raise Refused("That suggestion is for the owner to decide.")
    return suggestions.decide(suggestion, BY, accept=asked.accept)


@operation(SourceVerdict)
def weigh_source(context: Context, asked: SourceVerdict) -> object:
    """Note that a source proved reliable or not, which moves your trust in it."""
    return trust.weigh(
        context.persona, asked.source, asked.domain, BY, reliable=asked.reliable, ref=context.origin
    )
