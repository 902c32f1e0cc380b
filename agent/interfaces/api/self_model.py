from django_filters import rest_framework as filters
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from agent.calls.receipts import receipt_holds
from agent.models import Artifact, Exposure
from kairo_core.api.views import PersonaMixin


class ArtifactSerializer(serializers.ModelSerializer[Artifact]):
    id = serializers.UUIDField(source="uid")
    turn = serializers.UUIDField(source="turn.uid")
    session = serializers.UUIDField(source="session.uid")
    content = serializers.DictField(
        help_text="`outcome`, `nodes`, `edges`, `branches`, `unavailable` and `left_out`."
    )

    class Meta:
        model = Artifact
        fields = ("id", "turn", "session", "shown", "depth", "content", "created_at")


class ArtifactFilter(filters.FilterSet):
    turn = filters.UUIDFilter("turn__uid")
    session = filters.UUIDFilter("session__uid")


class ArtifactList(PersonaMixin, ListAPIView[Artifact]):
    """How each turn was processed, newest first."""

    queryset = Artifact.objects.select_related("turn", "session")
    serializer_class = ArtifactSerializer
    filterset_class = ArtifactFilter
    ordering = ("-pk",)


class ExposureSerializer(serializers.ModelSerializer[Exposure]):
    artifact = serializers.UUIDField(source="artifact.uid")
    call = serializers.UUIDField(source="call.uid")
    turn = serializers.UUIDField(source="call.turn.uid")
    holds = serializers.SerializerMethodField(
        help_text="Whether the recorded prompt has these bytes. Null off the record, or if an erasure took some."
    )

    class Meta:
        model = Exposure
        fields = ("seq", "at", "artifact", "call", "turn", "digest", "message", "start", "end", "holds")

    def get_holds(self, receipt: Exposure) -> bool | None:
        return receipt_holds(receipt)


class ExposureFilter(filters.FilterSet):
    turn = filters.UUIDFilter("call__turn__uid")
    artifact = filters.UUIDFilter("artifact__uid")


class ExposureList(PersonaMixin, ListAPIView[Exposure]):
    """Receipts for artifacts in prompts. One shows that text was there, not that the model used it."""

    queryset = Exposure.objects.select_related("artifact", "call__turn")
    serializer_class = ExposureSerializer
    filterset_class = ExposureFilter
    ordering = ("-seq",)
