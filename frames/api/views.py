from typing import Any
from uuid import UUID

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frames.api.serializers import (
    ComparisonSerializer,
    DeltaSerializer,
    EventSerializer,
    FrameSerializer,
    SnapshotSerializer,
)
from frames.models import Delta, Event, Frame
from frames.store import committed
from frames.store.deltas import readable
from kairo_core.api.views import PersonaMixin, validated_query
from kairo_core.ledger import hashing


class RevisionQuery(serializers.Serializer[Any]):
    revision = serializers.IntegerField(
        min_value=0, required=False, help_text="By default the newest committed."
    )


class ComparisonQuery(serializers.Serializer[Any]):
    before = serializers.IntegerField(min_value=0)
    after = serializers.IntegerField(
        min_value=0, required=False, help_text="By default the newest committed."
    )


class FrameView(PersonaMixin, APIView):
    @extend_schema(parameters=[RevisionQuery], responses=SnapshotSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The frame, with the fields of every scope."""
        revision = validated_query(request, RevisionQuery).get("revision")
        return Response(SnapshotSerializer(committed.described(self.persona, revision)).data)


class ComparisonView(PersonaMixin, APIView):
    @extend_schema(parameters=[ComparisonQuery], responses=ComparisonSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The fields that differ between two revisions."""
        changes = committed.compare(self.persona, **validated_query(request, ComparisonQuery))
        return Response(ComparisonSerializer({"changes": changes}).data)


class FrameList(PersonaMixin, ListAPIView[Frame]):
    """The headers of the committed frames, newest first."""

    queryset = Frame.objects.select_related("candidate")
    serializer_class = FrameSerializer
    ordering = ("-revision",)


class ByTurn(filters.FilterSet):
    turn = filters.UUIDFilter(method="of_turn")

    def of_turn(self, rows: Any, _name: str, turn: UUID) -> Any:
        """By their places in the chain. Given a join, SQLite would walk all of it, to save sorting a few rows."""
        own = rows.model.objects.filter(candidate__uid=turn)
        return rows.filter(candidate__uid=turn, seq__in=own.values("seq"))


class DeltaFilter(ByTurn):
    key = filters.CharFilter(method="with_key")

    class Meta:
        model = Delta
        fields = ("decision", "dimension", "source", "reason")

    def with_key(self, deltas: Any, _name: str, key: str) -> Any:
        return deltas.filter(key__lookup=hashing.lookup(key))


class DeltaList(PersonaMixin, ListAPIView[Delta]):
    """The ledger of proposals and decisions, oldest first."""

    queryset = readable(Delta.objects.all())
    serializer_class = DeltaSerializer
    filterset_class = DeltaFilter
    ordering = ("seq",)


class EventFilter(ByTurn):
    class Meta:
        model = Event
        fields = ("kind",)


class EventList(PersonaMixin, ListAPIView[Event]):
    """The recorded causes, oldest first."""

    queryset = Event.objects.select_related("text")
    serializer_class = EventSerializer
    filterset_class = EventFilter
    ordering = ("seq",)
