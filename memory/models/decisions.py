"""Who decided what about a memory, what waits for a decision, and whom the persona trusts."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from kairo_core.models import Addressed, PersonaRow
from memory.models.choices import Actor
from memory.models.records import Memory


class Change(PersonaRow):
    """One decision about a memory, after its creation. It holds no words."""

    class Action(models.TextChoices):
        REINFORCED = "reinforced"
        SUPERSEDED = "superseded"
        RESTORED = "restored"
        UPDATED = "updated"
        PROTECTED = "protected"
        UNPROTECTED = "unprotected"
        FORGOTTEN = "forgotten"
        RECOVERED = "recovered"
        SHARED = "shared"

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="changes")
    action = models.CharField(max_length=16, choices=Action)
    by = models.CharField(max_length=8, choices=Actor)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.action} by the {self.by}"


class Step(PersonaRow):
    """What one of an answer's decisions did to one row."""

    class Table(models.TextChoices):
        MEMORY = "memory"
        SUGGESTION = "suggestion"
        EPOCH = "epoch"
        TRUST = "trust"

    answer = models.CharField(max_length=64, help_text="A reference such as message:<id>.")
    table = models.CharField(max_length=16, choices=Table)
    row = models.UUIDField()
    before = models.JSONField(null=True, blank=True, help_text="Empty if it added the row.")
    after = models.JSONField(blank=True)
    undone = models.BooleanField(default=False, help_text="Its answer has left the screen.")

    class Meta:
        indexes = (models.Index(fields=("persona", "answer"), name="step_by_answer"),)

    def __str__(self) -> str:
        return f"step on a {self.table}"


class Suggestion(Addressed, PersonaRow):
    """A change to memory that waits for the persona or the owner."""

    class Action(models.TextChoices):
        ADD = "add"
        REVISE = "revise"
        FORGET = "forget"

    class Status(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        DISMISSED = "dismissed"

    action = models.CharField(max_length=8, choices=Action, default=Action.ADD)
    target = models.ForeignKey(Memory, models.CASCADE, null=True, blank=True, related_name="+")
    draft = models.JSONField(default=dict, blank=True, help_text="The memory that accepting it would write.")
    fingerprint = models.BigIntegerField(editable=False)
    enclosure = models.UUIDField(null=True, blank=True, help_text="The private workspace that it stays in.")
    advice = models.TextField(blank=True)
    source_entity = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    decided_by = models.CharField(max_length=8, choices=Actor, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    outcome = models.ForeignKey(Memory, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = (
            models.Index(fields=("persona", "fingerprint"), name="suggestion_by_fingerprint"),
            models.Index(fields=("persona",), condition=Q(status="pending"), name="suggestion_pending"),
        )

    def __str__(self) -> str:
        return f"{self.action} {self.draft.get('kind', '')}".strip()


class Trust(Addressed, PersonaRow):
    """How far the persona trusts one source in one domain."""

    source = models.CharField(max_length=200)
    domain = models.CharField(max_length=200, default="general")
    score = models.FloatField(help_text="As it was last assessed. It drifts toward neutral from then on.")
    assessed_at = models.DateTimeField(default=timezone.now)
    assessed_by = models.CharField(max_length=8, choices=Actor, default=Actor.SYSTEM)
    evidence = models.JSONField(default=list, blank=True, help_text="The latest outcomes that moved it.")

    class Meta:
        verbose_name = "trust assessment"
        constraints = (models.UniqueConstraint(fields=("persona", "source", "domain"), name="one_trust"),)

    def __str__(self) -> str:
        return f"{self.source} on {self.domain}"


class Reader(PersonaRow):
    """An outside entity, or `*`, that may read a memory. It is derived from the memory's grants."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="readers")
    entity = models.CharField(max_length=200)

    class Meta:
        indexes = (models.Index(fields=("persona", "entity"), name="reader_by_entity"),)

    def __str__(self) -> str:
        return self.entity


class FrameRecord(PersonaRow):
    """Memory's history of the frame: a committed revision, and what it changed. Reading it restores nothing."""

    revision = models.PositiveBigIntegerField()
    committed_at = models.DateTimeField()
    changes = models.JSONField(
        help_text="For each dimension, the revisions of the fields `added` and `ended`."
    )

    class Meta:
        constraints = (models.UniqueConstraint(fields=("persona", "revision"), name="one_record_per_frame"),)

    def __str__(self) -> str:
        return f"frame {self.revision}"
