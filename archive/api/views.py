from collections.abc import Iterable
from itertools import islice
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from archive.literal import find
from archive.models import Entry
from archive.queries import Scope, newest, replay
from kairo_core.api.pagination import LIMIT, bad_cursor, limit_of, list_of, listed
from kairo_core.api.views import PersonaMixin, validated_query
from kairo_core.limits import QUERY_CHARS


class ArchiveEntrySerializer(serializers.ModelSerializer[Entry]):
    id = serializers.UUIDField(source="message", help_text="The message's id.")
    ts = serializers.DateTimeField(source="at")
    session_id = serializers.UUIDField(source="session")
    speaker = serializers.CharField()
    source_model = serializers.SerializerMethodField()
    atom_type = serializers.CharField()
    text = serializers.CharField(source="text.body")

    class Meta:
        model = Entry
        fields = ("id", "ts", "session_id", "speaker", "source_model", "atom_type", "text")

    def get_source_model(self, entry: Entry) -> str | None:
        return entry.source_model or None


class EntryQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(
        max_length=QUERY_CHARS,
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="Literal text, in any letter case.",
    )
    session = serializers.UUIDField(required=False)
    since = serializers.DateTimeField(required=False, help_text="Said at or after this date or time.")
    until = serializers.DateTimeField(required=False, help_text="Said before this date or time.")
    cursor = serializers.UUIDField(required=False, help_text="The `id` of the last entry of the page before.")


class EntryList(PersonaMixin, APIView):
    @extend_schema(parameters=[EntryQuerySerializer, LIMIT], responses=list_of(ArchiveEntrySerializer))
    def get(self, request: Request, slug: str) -> Response:
        """What was said, word for word. A `session` without `q` reads in order; all else is newest first."""
        limit = limit_of(request)
        found = list(self._entries(validated_query(request, EntryQuerySerializer), limit + 1))
        cursor = found[limit - 1].message if found[limit:] else None
        return listed(request, ArchiveEntrySerializer, found[:limit], cursor)

    def _entries(self, asked: dict[str, Any], count: int) -> Iterable[Entry]:
        scope = Scope(asked.get("session"), asked.get("since"), asked.get("until"))
        after = self._entry(asked["cursor"]) if "cursor" in asked else None
        if asked.get("q"):
            return islice(find(self.persona, asked["q"], scope, after), count)
        return (replay if scope.session else newest)(self.persona, scope, after)[:count]

    def _entry(self, message: UUID) -> Entry:
        if entry := Entry.objects.filter(persona=self.persona, message=message).first():
            return entry
        raise bad_cursor()
