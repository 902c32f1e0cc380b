from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.maintenance.verify.verdict import repair_transcripts, verdict_on
from kairo_core.api.views import PersonaMixin, validated_query


class NotedHeadSerializer(serializers.Serializer[Any]):
    against = serializers.CharField(required=False, help_text="A head that was noted earlier.")


class FaultSerializer(serializers.Serializer[Any]):
    where = serializers.CharField()
    what = serializers.CharField()


class VerdictSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField()
    head = serializers.CharField(help_text="Note it elsewhere, and give it as `against` later.")
    continues = serializers.BooleanField(allow_null=True, help_text="Whether the chain has the noted head.")
    faults = FaultSerializer(many=True, help_text="The first twenty.")


class RepairedSerializer(serializers.Serializer[Any]):
    repaired = serializers.IntegerField(help_text="Transcript files that were rebuilt.")


class Verify(PersonaMixin, APIView):
    @extend_schema(parameters=[NotedHeadSerializer], responses=VerdictSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Checks the chain, replays the ledger, and compares the transcript files."""
        persona, asked = self.persona, validated_query(request, NotedHeadSerializer)
        return Response(VerdictSerializer(verdict_on(persona, asked.get("against"))).data)


class Repair(PersonaMixin, APIView):
    @extend_schema(request=None, responses=RepairedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Rebuilds transcript files from their rows. 409 if those fail their own check."""
        return Response({"repaired": repair_transcripts(self.persona)})
