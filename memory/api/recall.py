from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kairo_core.api.pagination import LIMIT, limit_of
from kairo_core.api.permissions import grant_of
from kairo_core.api.views import PersonaMixin, validated_query
from kairo_core.limits import QUERY_CHARS
from memory.models import Kind
from memory.recall.granted import recall_for

USUAL_HITS = 10


class RecallQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=QUERY_CHARS, help_text="What to recall, in plain words.")


class RecallHitSerializer(serializers.Serializer[Any]):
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


class RecallSerializer(serializers.Serializer[Any]):
    results = RecallHitSerializer(source="hits", many=True)
    next = serializers.URLField(allow_null=True, help_text="Always null: a ranking has one page.")
    degraded = serializers.CharField(allow_blank=True, help_text="Why it ran on words alone, if it did.")


class RecallView(PersonaMixin, APIView):
    open_to_entities = True

    @extend_schema(parameters=[RecallQuerySerializer, LIMIT], responses=RecallSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The ranking that a turn uses, before its relevance cut-off, best first."""
        persona, entity = self.persona, grant_of(request).entity
        asked = validated_query(request, RecallQuerySerializer)
        recall = recall_for(persona, entity, asked["q"], limit_of(request, USUAL_HITS))
        return Response(RecallSerializer(recall).data)
