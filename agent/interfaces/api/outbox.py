from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.interfaces.api.serializers import DeliverySerializer
from agent.models import Delivery
from agent.services.deliveries import recovery, worker
from kairo_core.api.views import PersonaMixin
from memory.models import FrameRecord


class DeliveryList(PersonaMixin, ListAPIView[Delivery]):
    """The outbox, newest first."""

    queryset = Delivery.objects.all()
    serializer_class = DeliverySerializer
    filterset_fields = ("status", "destination")
    ordering = ("-pk",)


class ReplayedDeliveriesSerializer(serializers.Serializer[Any]):
    replayed = serializers.IntegerField(help_text="Abandoned rows that are being tried again.")
    reconciled = serializers.ListField(
        child=serializers.IntegerField(), help_text="Revisions that had no history."
    )


class ReplayView(PersonaMixin, APIView):
    @extend_schema(request=None, responses=ReplayedDeliveriesSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Tries every abandoned row again, and sends frame history any commit that it lacks."""
        replayed = recovery.replay(self.owned(worker.abandoned()))
        return Response(
            ReplayedDeliveriesSerializer(
                {"replayed": replayed, "reconciled": recovery.reconcile(self.persona)}
            ).data
        )


class FrameRecordSerializer(serializers.ModelSerializer[FrameRecord]):
    class Meta:
        model = FrameRecord
        fields = ("revision", "committed_at", "changes")


class FrameHistory(PersonaMixin, ListAPIView[FrameRecord]):
    """Memory's history of the frame, newest first."""

    queryset = FrameRecord.objects.all()
    serializer_class = FrameRecordSerializer
    ordering = ("-revision",)
