from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.services.will.actions import end_direction, propose_direction
from agent.services.will.rules import AIM_CHARS, ENDINGS, Direction, Move, Status, directions_in
from frames.rules.judge import KEY_CHARS
from frames.rules.vocabulary import Source
from frames.store.committed import frame_at
from kairo_core.api.pagination import list_of, listed
from kairo_core.api.views import PersonaMixin, validated_body
from kairo_core.models import choices


class DirectionSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=KEY_CHARS)
    aim = serializers.CharField(max_length=AIM_CHARS)
    status = serializers.ChoiceField(choices(Status), read_only=True)
    changed_at = serializers.DateTimeField(source="field.provenance.created_at", read_only=True)
    changed_by = serializers.SerializerMethodField(help_text="`owner` or `persona`.")
    revision = serializers.IntegerField(source="field.revision", read_only=True)

    def get_changed_by(self, direction: Direction) -> str:
        return "owner" if direction.field.provenance.source is Source.SYSTEM else "persona"


class DirectionEndingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=KEY_CHARS, trim_whitespace=False)
    move = serializers.ChoiceField([move.value for move in ENDINGS])


class Directions(PersonaMixin, APIView):
    @extend_schema(responses=list_of(DirectionSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The open directions and the last few that ended, the most recently changed first."""
        directions = directions_in(frame_at(self.persona).fields)
        return listed(request, DirectionSerializer, directions)

    @extend_schema(request=DirectionSerializer, responses={201: DirectionSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Proposes a direction. The persona may adopt or decline it in a later turn."""
        direction = propose_direction(self.persona, **validated_body(request, DirectionSerializer))
        return Response(DirectionSerializer(direction).data, status.HTTP_201_CREATED)


class EndDirection(PersonaMixin, APIView):
    @extend_schema(request=DirectionEndingSerializer, responses=DirectionSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Fulfils, suspends or abandons a direction."""
        persona, asked = self.persona, validated_body(request, DirectionEndingSerializer)
        return Response(DirectionSerializer(end_direction(persona, asked["key"], Move(asked["move"]))).data)
