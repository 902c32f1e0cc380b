"""The records of a Kernle export, and the memory that each becomes."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, model_validator

from memory.models import Kind
from memory.records.drafts import CONFIDENCE


def _in_utc(moment: datetime) -> datetime:
    """Kernle keeps every time in UTC, also where it writes no zone."""
    if not 1900 < moment.year < 9000:
        raise ValueError("it is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _any_of(*names: str, **options: Any) -> Any:
    return Field(validation_alias=AliasChoices(*names), **options)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Share = Annotated[float, Field(ge=0, le=1)]
Id = Annotated[str, Field(max_length=100)]


class Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class Record(Shape):
    KIND: ClassVar[Kind]
    # The fields that no memory can hold, with what the user is told.
    UNKEPT: ClassVar[dict[str, str]] = {}

    id: Id = ""
    text: str
    created_at: Moment | None = _any_of("created_at", "captured_at", "timestamp", default=None)
    confidence: Share = CONFIDENCE
    source_type: str = ""
    source_entity: str = ""
    derived_from: list[str] = []
    source_episodes: list[str] = []
    times_accessed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    last_accessed: Moment | None = _any_of("last_accessed", "last_used", default=None)
    last_interaction: Moment | None = None
    is_protected: bool | None = None
    is_active: bool = True
    processed: bool = False
    supersedes: Id = ""
    superseded_by: Id = ""

    @property
    def words(self) -> str:
        return self.text

    @property
    def details(self) -> dict[str, Any]:
        return {}

    @property
    def unkept(self) -> list[str]:
        return [what for name, what in self.UNKEPT.items() if getattr(self, name)]


class Value(Record):
    KIND = Kind.VALUE
    text: str = _any_of("statement")
    name: str = ""
    priority: int = 50

    @property
    def details(self) -> dict[str, Any]:
        return {"name": self.name, "priority": self.priority}


class Belief(Record):
    KIND = Kind.BELIEF
    UNKEPT: ClassVar = {"type": "a belief's type"}
    text: str = _any_of("statement")
    type: Any = _any_of("type", "belief_type", default=None)
    times_reinforced: int = 0

    @property
    def details(self) -> dict[str, Any]:
        return {"reinforcements": self.times_reinforced}


class Goal(Record):
    KIND = Kind.GOAL
    text: str = _any_of("title")
    description: str = ""
    priority: str = "medium"
    status: str = "active"

    @property
    def details(self) -> dict[str, Any]:
        description = "" if self.description == self.text else self.description
        status = "abandoned" if self.status in ("archived", "cancelled") else self.status
        return {"description": description, "priority": self.priority, "status": status}


class Episode(Record):
    KIND = Kind.EPISODE
    text: str = _any_of("objective")
    outcome: str = ""
    outcome_type: str = "unknown"
    lessons: list[str] = []
    tags: list[str] = []
    valence: float = _any_of("emotional_valence", default=0)
    arousal: float = _any_of("emotional_arousal", default=0)
    emotional_tags: list[str] = []

    @property
    def details(self) -> dict[str, Any]:
        kept = self.model_dump(include={"outcome", "outcome_type", "lessons", "valence", "arousal"})
        return kept | {"tags": self.tags + self.emotional_tags}


class Note(Record):
    KIND = Kind.NOTE
    text: str = _any_of("content")
    type: str = _any_of("type", "note_type", default="fact")
    speaker: str = ""
    reason: str = ""
    tags: list[str] = []

    @property
    def details(self) -> dict[str, Any]:
        kind = self.type if self.type in ("decision", "insight", "quote") else "fact"
        # Kernle writes a decision's reason into its content too.
        return {"type": kind, "reason": "" if self.reason in self.text else self.reason, "tags": self.tags}


class Drive(Record):
    KIND = Kind.DRIVE
    text: str = _any_of("type", "drive_type")
    intensity: float = 0.5
    focus_areas: list[str] = []

    @property
    def details(self) -> dict[str, Any]:
        return {"name": self.text, "intensity": self.intensity, "focus": self.focus_areas}


class Relationship(Record):
    KIND = Kind.RELATIONSHIP
    UNKEPT: ClassVar = {"entity_type": "an entity's type", "relationship_type": "a relationship's type"}
    text: str = _any_of("notes", default="")
    entity_type: Any = None
    relationship_type: Any = None
    entity_name: str = Field(pattern=r"\S", max_length=200)
    sentiment: float = 0
    interaction_count: int = 1

    @property
    def words(self) -> str:
        return self.text.strip() or self.entity_name

    @property
    def details(self) -> dict[str, Any]:
        return {
            "entity": self.entity_name,
            "sentiment": self.sentiment,
            "interactions": self.interaction_count,
        }


class Raw(Record):
    KIND = Kind.RAW
    text: str = _any_of("blob", "content")
    confidence: Share = 1


class Narrative(Record):
    KIND = Kind.NARRATIVE
    text: str = _any_of("content")
    narrative_type: str = "identity"
    key_themes: list[str] = []
    unresolved_tensions: list[str] = []

    @property
    def details(self) -> dict[str, Any]:
        return {"type": self.narrative_type, "themes": self.key_themes, "tensions": self.unresolved_tensions}


class Playbook(Record):
    KIND = Kind.PLAYBOOK
    text: str = _any_of("name")
    description: str = ""
    UNKEPT: ClassVar = {"tags": "a playbook's tags", "mastery_level": "a playbook's mastery"}
    tags: Any = None
    mastery_level: Any = None
    trigger_conditions: list[str] = []
    steps: list[str | dict[str, Any]] = []
    failure_modes: list[str] = []
    recovery_steps: list[str] = []
    times_used: int = 0
    success_rate: float = 0

    @property
    def words(self) -> str:
        return f"{self.text}: {self.description}" if self.description else self.text

    @property
    def details(self) -> dict[str, Any]:
        return {
            "triggers": self.trigger_conditions,
            "steps": [
                step if isinstance(step, str) else ". ".join(str(part) for part in step.values() if part)
                for step in self.steps
            ],
            "failure_modes": self.failure_modes,
            "recovery": self.recovery_steps,
            "uses": self.times_used,
            "success_rate": self.success_rate,
        }


class Checkpoint(Record):
    KIND = Kind.CHECKPOINT
    text: str = _any_of("current_task")
    pending: list[str] = []
    context: str = ""

    @property
    def details(self) -> dict[str, Any]:
        return {"pending": self.pending, "context": self.context}


class Suggested(Shape):
    memory_type: str
    content: dict[str, Any]
    confidence: Share = CONFIDENCE
    source_raw_ids: list[str] = []
    status: str = "pending"
    created_at: Moment | None = None


class Score(Shape):
    score: Share


class Assessment(Shape):
    entity: str = Field(max_length=200)
    dimensions: dict[Annotated[str, Field(max_length=200)], Score] = {}
    authority: Any = None
    last_updated: Moment | None = None


class Stack(Shape):
    name: str = _any_of("stack_id", "agent_id")
    raw_entries: list[Raw] = []
    episodes: list[Episode] = []
    notes: list[Note] = []
    beliefs: list[Belief] = []
    goals: list[Goal] = []
    relationships: list[Relationship] = []
    drives: list[Drive] = []
    values: list[Value] = []
    self_narratives: list[Narrative] = []
    playbooks: list[Playbook] = []
    checkpoint: Checkpoint | None = None
    suggestions: list[Suggested] = []
    trust_assessments: list[Assessment] = []
    boot_config: dict[str, Any] = {}

    @property
    def records(self) -> list[Record]:
        return [
            *self.raw_entries, *self.episodes, *self.notes, *self.beliefs, *self.goals, *self.relationships,
            *self.drives, *self.values, *self.self_narratives, *self.playbooks, *filter(None, [self.checkpoint]),
            *(Note(content=f"{name}: {value}", tags=["boot"]) for name, value in self.boot_config.items()),
        ]  # fmt: skip
