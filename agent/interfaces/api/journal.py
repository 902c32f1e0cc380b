from typing import Any
from uuid import uuid4

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from agent.services.journal import entries_of, pull
from frames.rules.channels import View
from frames.rules.values import Place
from frames.store.committed import frame_at
from kairo_core.api.pagination import limit_of, listed
from kairo_core.api.views import PersonaMixin, validated_body, validated_query
from kairo_core.limits import QUERY_CHARS
from memory.models import Actor, Kind, Memory
from memory.records.actions import record
from memory.records.drafts import Draft


class JournalEntrySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="uid", read_only=True, help_text="It is a memory's id.")
    text = serializers.CharField()
    written_at = serializers.DateTimeField(source="said_at", read_only=True)
    written_by = serializers.CharField(source="created_by", read_only=True, help_text="`persona` or `owner`.")
    prompted_by = serializers.CharField(
        source="details.prompted_by",
        read_only=True,
        help_text="The key of the direction that led to it, if any.",
    )


class JournalQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, max_length=QUERY_CHARS)


class Journal(PersonaMixin, generics.ListAPIView[Memory]):
    queryset = Memory.objects.all()
    serializer_class = JournalEntrySerializer
    ordering = ("-said_at", "-pk")

    def owned(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return entries_of(self.persona)

    @extend_schema(parameters=[JournalQuerySerializer])
    def get(self, request: Request, *args: Any, **route: Any) -> Response:
        """The entries, newest first. With `q`, those that match, best first."""
        if not (query := validated_query(request, JournalQuerySerializer)["q"]):
            return self.list(request)
        in_a_new_session = View.of(frame_at(self.persona).fields, Place(uuid4()), timezone.now())
        entries = pull(self.persona, query, limit_of(request), in_a_new_session)
        return listed(request, JournalEntrySerializer, entries)

    @extend_schema(responses={201: JournalEntrySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Adds an entry, marked as the owner's."""
        persona, text = self.persona, validated_body(request, JournalEntrySerializer)["text"]
        entry = record(persona, Draft(kind=Kind.JOURNAL, text=text), Actor.OWNER).memory
        return Response(JournalEntrySerializer(entry).data, status.HTTP_201_CREATED)
