from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kairo_core.api.pagination import MAX_LIMIT
from kairo_core.api.views import PersonaMixin
from kairo_core.limits import QUERY_CHARS, clean
from memory.models import Kind
from memory.recall import rank


class RecallQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=QUERY_CHARS, help_text="What to recall, in plain words.")
    limit = serializers.IntegerField(min_value=1, default=10, help_text=f"How many, at most {MAX_LIMIT}.")


class HitSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(Kind.choices)
    text = serializers.CharField(help_text="The memory's best passage.")
    score = serializers.FloatField(help_text="Comparable only within one response.")
    relevant = serializers.BooleanField(help_text="Whether it passes the cut-off that a turn applies.")
    said_at = serializers.DateTimeField()
    speaker = serializers.CharField(allow_blank=True)
    origin = serializers.CharField(allow_blank=True)
    external_id = serializers.CharField(allow_null=True, help_text="The imported message's own id.")
    session = serializers.UUIDField(source="thread", allow_null=True)


@extend_schema_serializer(many=False)
class RecallSerializer(serializers.Serializer[Any]):
    results = HitSerializer(source="hits", many=True)
    next = serializers.URLField(allow_null=True, help_text="Always null: a ranking has one page.")
    degraded = serializers.CharField(allow_blank=True, help_text="Why it ran on words alone, if it did.")


class RecallView(PersonaMixin, APIView):
    @extend_schema(
        operation_id="personas_recall", parameters=[RecallQuerySerializer], responses=RecallSerializer
    )
    def get(self, request: Request, slug: str) -> Response:
        """The ranking that a turn uses, before its relevance cut-off, best first."""
        persona = self.persona
        asked = RecallQuerySerializer(
            data={name: clean(text) for name, text in request.query_params.dict().items()}
        )
        asked.is_valid(raise_exception=True)
        limit = min(asked.validated_data["limit"], MAX_LIMIT)
        recall = rank(persona, asked.validated_data["q"], limit=limit, zone=timezone.get_current_timezone())
        return Response(RecallSerializer(recall).data)
