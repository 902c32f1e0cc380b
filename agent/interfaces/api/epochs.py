from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework import serializers as s
from rest_framework.decorators import action
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.interfaces.api.consolidation import CitedSerializer, ScaffoldSerializer
from agent.services.consolidation.requests import close_epoch
from agent.services.memories.operations import TEXT_CHARS
from kairo_core.api.views import OwnedMixin, PersonaMixin, validated_body
from kairo_core.dates.zones import zone_of
from memory.consolidation import epochs
from memory.consolidation.shifts import belief_shift
from memory.models import Actor, Epoch

EPOCHS = Epoch.objects.select_related("persona__owner__account")


class EpochSerializer(s.ModelSerializer[Epoch]):
    id = s.UUIDField(source="uid", read_only=True)
    reason = s.CharField(max_length=TEXT_CHARS, required=False, allow_blank=True, help_text="What began it.")
    declared_by = s.CharField(read_only=True)
    closed_by = s.CharField(read_only=True)
    summary = s.SerializerMethodField()

    class Meta:
        model = Epoch
        fields = (
            "id", "number", "name", "reason", "declared_by", "started_at",
            "closed_by", "ended_at", "summary", "snapshot",
        )  # fmt: skip
        read_only_fields = ("number", "ended_at", "snapshot")

    def get_summary(self, epoch: Epoch) -> str | None:
        summary = epochs.summary_of(epoch, zone_of(epoch.persona.owner))
        return summary.text if summary else None


class EpochList(PersonaMixin, ListAPIView[Epoch]):
    """The declared eras of a persona's life, oldest first. At most one is open."""

    queryset = EPOCHS
    serializer_class = EpochSerializer
    ordering = ("number",)

    @extend_schema(responses={201: EpochSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Declares an epoch."""
        epoch = epochs.declare(self.persona, by=Actor.OWNER, **validated_body(request, EpochSerializer))
        return Response(EpochSerializer(epoch).data, status.HTTP_201_CREATED)


class EpochClosingSerializer(s.Serializer[Any]):
    summary = s.CharField(
        max_length=TEXT_CHARS,
        default="",
        allow_blank=True,
        help_text="Without it, the bound model writes one.",
    )


class ClosedEpochSerializer(s.Serializer[Any]):
    epoch = EpochSerializer()
    review = ScaffoldSerializer()


class EpochViewSet(OwnedMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Epoch]):
    """A declared era of a persona's life."""

    queryset = EPOCHS
    serializer_class = EpochSerializer

    @extend_schema(request=EpochClosingSerializer, responses=ClosedEpochSerializer)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, **_route: Any) -> Response:
        """Ends the epoch, and gives what there is to think about."""
        epoch = close_epoch(self.get_object(), Actor.OWNER, **validated_body(request, EpochClosingSerializer))
        review = epochs.review(epoch, zone_of(epoch.persona.owner))
        return Response(ClosedEpochSerializer({"epoch": epoch, "review": review}).data)

    @extend_schema(responses=ScaffoldSerializer)
    @action(detail=True)
    def review(self, request: Request, **_route: Any) -> Response:
        """The epoch's records, beliefs that could become values, emerging drives and faint memories."""
        epoch = self.get_object()
        return Response(ScaffoldSerializer(epochs.review(epoch, zone_of(epoch.persona.owner))).data)


class EpochBoundarySerializer(s.Serializer[Any]):
    suggested = s.BooleanField(source="suggests_a_boundary")
    since = s.DateTimeField()
    changed = s.IntegerField(help_text="Beliefs superseded or forgotten since then.")
    held = s.IntegerField()
    given_up = CitedSerializer(many=True)


class BoundaryView(PersonaMixin, APIView):
    @extend_schema(responses=EpochBoundarySerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Whether beliefs have shifted enough to suggest a new epoch."""
        return Response(EpochBoundarySerializer(belief_shift(self.persona)).data)
