from contextlib import suppress
from typing import Any
from uuid import UUID

from django.utils import timezone
from rest_framework import serializers as s

from kairo_core.api.fields import PastField
from memory import trust
from memory.models import Change, Kind, Memory, Source, Suggestion, Trust
from memory.privacy import PRIVATE_DETAILS
from memory.records.forgetting import salience


class ReferenceField(s.CharField):
    """A bare id names a memory."""

    def to_internal_value(self, data: Any) -> str:
        given = super().to_internal_value(data)
        with suppress(ValueError):
            return f"memory:{UUID(given.removeprefix('memory:'))}"
        return given


def names(child: type[s.CharField] = s.CharField, **options: Any) -> s.ListField:
    return s.ListField(child=child(max_length=200), max_length=200, required=False, **options)


class SharedMemorySerializer(s.ModelSerializer[Memory]):
    """What an outside entity sees of a memory. Its sources and its past may be private."""

    hidden: tuple[str, ...] = PRIVATE_DETAILS

    id = s.UUIDField(source="uid")
    forgotten = s.SerializerMethodField()
    details = s.SerializerMethodField()

    class Meta:
        model = Memory
        fields: tuple[str, ...] = (
            "id", "kind", "text", "details", "forgotten", "protected", "confidence", "said_at",
            "source_entity", "advice",
        )  # fmt: skip

    def get_forgotten(self, memory: Memory) -> bool:
        return memory.forgotten_at is not None

    def get_details(self, memory: Memory) -> dict[str, Any]:
        return {name: value for name, value in memory.details.items() if name not in self.hidden}


class MemorySerializer(SharedMemorySerializer):
    hidden = ()

    superseded_by = s.SerializerMethodField()
    epoch = s.UUIDField(source="epoch.uid", allow_null=True)
    session = s.UUIDField(source="thread", allow_null=True)
    salience = s.SerializerMethodField()

    class Meta(SharedMemorySerializer.Meta):
        fields = (
            *SharedMemorySerializer.Meta.fields,
            "salience", "confirmed_at", "stored_at", "epoch", "created_by", "source_type", "derived_from",
            "source_episodes", "confidence_history", "subject_ids", "access_grants", "consent_grants",
            "forgotten_at", "forgotten_by", "superseded_at", "superseded_by", "replaced", "in_frame",
            "times_accessed", "last_accessed_at", "origin", "session", "speaker", "lasting",
        )  # fmt: skip

    def get_superseded_by(self, memory: Memory) -> UUID | None:
        """A memory that stands again still names the replaced answer's, in case that comes back."""
        return memory.superseded_by.uid if memory.superseded_at and memory.superseded_by else None

    def get_salience(self, memory: Memory) -> float:
        return round(salience(memory, timezone.now()), 4)


def serializer_for(entity: str) -> type[SharedMemorySerializer]:
    return SharedMemorySerializer if entity else MemorySerializer


class GrantsSerializer(s.Serializer[Any]):
    subject_ids = names(help_text="Whom it is about.")
    access_grants = names(help_text="The outside entities that may read it, or `*`.")
    consent_grants = names(help_text="The subjects who agreed to that.")


class DraftSerializer(GrantsSerializer):
    kind = s.ChoiceField(Kind.choices)
    text = s.CharField(trim_whitespace=False)
    details = s.DictField(required=False, help_text="Those of its kind, as `memory-kinds/` lists them.")
    said_at = PastField(required=False)
    confidence = s.FloatField(min_value=0, max_value=1, required=False)
    protected = s.BooleanField(required=False, help_text="By default, what its kind has.")
    source_type = s.ChoiceField([Source.EXPERIENCE, Source.TOLD, Source.INFERENCE], required=False)
    source_entity = s.CharField(max_length=200, allow_blank=True, required=False)
    derived_from = names(ReferenceField, help_text="Ids of memories, or references such as `message:<id>`.")
    source_episodes = names(ReferenceField)


class RevisionSerializer(s.Serializer[Any]):
    text = s.CharField(trim_whitespace=False, required=False)
    details = s.DictField(required=False, help_text="Those that change.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise s.ValidationError("Give a new text, new details, or both.")
        return attrs


class ChangeSerializer(s.ModelSerializer[Change]):
    class Meta:
        model = Change
        fields = ("action", "by", "at")


class LineageLinkSerializer(s.Serializer[Any]):
    child = s.CharField()
    source = s.CharField()  # type: ignore[assignment]


class LineageSerializer(s.Serializer[Any]):
    memories = MemorySerializer(
        many=True, help_text="The memory itself, and then its sources, nearest first."
    )
    links = LineageLinkSerializer(many=True)
    loose = s.ListField(child=s.CharField(), help_text="References that lead to no memory.")
    complete = s.BooleanField()


class SuggestionSerializer(s.ModelSerializer[Suggestion]):
    id = s.UUIDField(source="uid")
    target = s.UUIDField(source="target.uid", allow_null=True)
    outcome = s.UUIDField(source="outcome.uid", allow_null=True)

    class Meta:
        model = Suggestion
        fields = (
            "id", "action", "target", "draft", "advice", "source_entity", "status", "decided_by", "decided_at",
            "outcome", "created_at",
        )  # fmt: skip


class TrustSerializer(s.ModelSerializer[Trust]):
    score = s.SerializerMethodField(help_text="As it is now, after any drift.")

    class Meta:
        model = Trust
        fields = ("source", "domain", "score", "assessed_at", "assessed_by", "evidence")

    def get_score(self, row: Trust) -> float:
        return round(trust.present_score(row), 4)
