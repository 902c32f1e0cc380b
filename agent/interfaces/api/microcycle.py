from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.models import BackgroundFrame
from agent.services.microcycle.integrator import THRESHOLD
from agent.services.microcycle.steps import activations_of
from agent.services.microcycle.ticks import last_tick
from kairo_core.api.views import PersonaMixin


class MicrocycleSerializer(serializers.Serializer[object]):
    last_tick = serializers.DateTimeField(allow_null=True)
    threshold = serializers.FloatField()
    activations = serializers.DictField(child=serializers.FloatField())


class MicrocycleView(PersonaMixin, APIView):
    @extend_schema(responses=MicrocycleSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The persona's activations now."""
        found = {
            "last_tick": last_tick(),
            "threshold": THRESHOLD,
            "activations": activations_of(self.persona),
        }
        return Response(MicrocycleSerializer(found).data)


class BackgroundFrameSerializer(serializers.ModelSerializer[BackgroundFrame]):
    id = serializers.UUIDField(source="uid")
    levels = serializers.DictField(child=serializers.FloatField())
    inputs = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = BackgroundFrame
        fields = ("id", "at", "cause", "levels", "inputs", "revision", "event", "job")


class BackgroundFrameList(PersonaMixin, ListAPIView[BackgroundFrame]):
    """What came to the fore between turns, newest first."""

    queryset = BackgroundFrame.objects.all()
    serializer_class = BackgroundFrameSerializer
    filterset_fields = ("cause",)
    ordering = ("-pk",)
