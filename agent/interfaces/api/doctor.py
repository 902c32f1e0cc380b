from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.maintenance.doctor.checkups import check_up, keep_checkup
from agent.maintenance.doctor.installation import State, check_installation
from agent.models.doctor import Checkup
from kairo_core.api.permissions import Operator
from kairo_core.api.views import PersonaMixin
from kairo_core.findings import MOST_CASES
from kairo_core.models import choices


class FindingSerializer(serializers.Serializer[Any]):
    check = serializers.CharField()
    title = serializers.CharField()
    advice = serializers.CharField()
    count = serializers.IntegerField()
    cases = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text=f"The first {MOST_CASES}. Each is one reference, or two that belong together.",
    )


class CoherenceSerializer(serializers.Serializer[Any]):
    figure = serializers.FloatField()
    parts = serializers.DictField(child=serializers.FloatField())


class CheckupSerializer(serializers.Serializer[Checkup]):
    created_at = serializers.DateTimeField()
    coherence = CoherenceSerializer()
    findings = FindingSerializer(many=True)


class InstallationCheckSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    state = serializers.ChoiceField(choices(State))
    detail = serializers.CharField()


class InstallationSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField(help_text="Whether nothing is broken.")
    installation = InstallationCheckSerializer(many=True)


class Installation(APIView):
    permission_classes = (Operator,)

    @extend_schema(operation_id="installation_doctor_get", responses=InstallationSerializer)
    def get(self, request: Request) -> Response:
        """Checks the database, Redis, the models, the embedder and the microcycle. For the operator only."""
        checks = list(check_installation())
        sound = all(check.state is not State.BROKEN for check in checks)
        return Response(InstallationSerializer({"ok": sound, "installation": checks}).data)


class Doctor(PersonaMixin, APIView):
    @extend_schema(responses=CheckupSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Examines the persona now, and keeps nothing."""
        return Response(CheckupSerializer(check_up(self.persona)).data)


class Checkups(PersonaMixin, generics.ListAPIView[Checkup]):
    """The reports that were kept, newest first."""

    queryset = Checkup.objects.all()
    serializer_class = CheckupSerializer
    ordering = ("-pk",)

    @extend_schema(request=None, responses={201: CheckupSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Examines the persona now, and keeps the report."""
        return Response(CheckupSerializer(keep_checkup(self.persona)).data, status.HTTP_201_CREATED)
