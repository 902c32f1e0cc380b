from typing import Any

from rest_framework import serializers as s

from frames.models import Delta, Event, Frame
from frames.rules.authority import AUTHORITY
from frames.rules.values import Field
from frames.rules.vocabulary import Dimension, Kind, Persistence, Source, Support
from kairo_core.models import choices


class FieldSerializer(s.Serializer[Field]):
    dimension = s.ChoiceField(choices(Dimension), source="address.dimension")
    key = s.CharField(source="address.key")
    value = s.CharField()
    persistence = s.ChoiceField(choices(Persistence), source="address.persistence")
    scope = s.CharField(source="address.scope")
    revision = s.IntegerField()
    source = s.ChoiceField(choices(Source), source="provenance.source")  # type: ignore[assignment]
    component = s.CharField(source="provenance.component")
    authority = s.IntegerField(source="provenance.authority")
    confidence = s.FloatField(source="provenance.confidence")
    causes = s.ListField(child=s.IntegerField(), source="provenance.causes", help_text="Events, by `seq`.")
    created_at = s.DateTimeField(source="provenance.created_at")
    base_revision = s.IntegerField(
        source="provenance.base_revision", help_text="The version that it replaced."
    )
    half_life = s.FloatField(source="provenance.half_life", allow_null=True, help_text="In seconds.")
    kind = s.ChoiceField(choices(Kind), source="provenance.kind", allow_null=True)
    support = s.ChoiceField(choices(Support), source="provenance.evidence.support", allow_null=True)
    quote = s.CharField(source="provenance.evidence.quote", allow_null=True)
    quoted_from = s.CharField(source="provenance.evidence.ref", allow_null=True)
    promotable = s.BooleanField(source="provenance.promotable")


class SnapshotSerializer(s.Serializer[Any]):
    subject = s.CharField(help_text="The persona's slug.")
    revision = s.IntegerField()
    committed_revision = s.IntegerField(help_text="Differs from `revision` for a provisional frame.")
    status = s.CharField(help_text="`empty`, `provisional`, `committed` or `remediated`.")
    candidate = s.UUIDField(allow_null=True)
    turn = s.UUIDField(allow_null=True)
    created_at = s.DateTimeField(allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "fields": FieldSerializer(many=True)}


class DifferenceSerializer(s.Serializer[Any]):
    dimension = s.ChoiceField(choices(Dimension), source="address.dimension")
    key = s.CharField(source="address.key")
    scope = s.CharField(source="address.scope")
    before = FieldSerializer(allow_null=True)
    after = FieldSerializer(allow_null=True)


class ComparisonSerializer(s.Serializer[Any]):
    changes = DifferenceSerializer(many=True)


class FrameSerializer(s.ModelSerializer[Frame]):
    status = s.CharField(source="candidate.status")
    turn = s.UUIDField(source="candidate.turn", allow_null=True)

    class Meta:
        model = Frame
        fields = ("revision", "previous", "status", "turn", "digest", "created_at")


class DeltaSerializer(s.ModelSerializer[Delta]):
    turn = s.UUIDField(source="candidate.turn", allow_null=True)
    key = s.CharField(source="key.body", allow_null=True)
    value = s.CharField(source="value.body", allow_null=True)
    quote = s.CharField(source="quote.body", allow_null=True)
    authority = s.SerializerMethodField()
    details = s.DictField()

    class Meta:
        model = Delta
        fields = (
            "seq", "at", "turn", "decision", "reason", "revision", "source", "authority",
            "dimension", "key", "scope", "value", "quote", "details",
        )  # fmt: skip

    def get_authority(self, delta: Delta) -> int | None:
        return AUTHORITY[Source(delta.source)] if delta.source else None


class EventSerializer(s.ModelSerializer[Event]):
    text = s.CharField(source="text.body", allow_null=True)
    details = s.DictField()

    class Meta:
        model = Event
        fields = ("seq", "at", "kind", "text", "details")
