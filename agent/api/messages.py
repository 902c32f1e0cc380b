from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from agent.models import Message, Session
from agent.sessions.reading import Said, page_ending_at
from agent.sessions.switching import activate_message
from kairo_core.api.pagination import MAX_LIMIT, limit_of
from kairo_core.api.views import OwnedMixin, validated_query


class MessageSerializer(s.Serializer[Said]):
    id = s.UUIDField(source="message.uid")
    parent_id = s.UUIDField(source="parent", allow_null=True)
    sibling_ids = s.ListField(
        source="siblings", child=s.UUIDField(), help_text="Its versions, oldest first, itself among them."
    )
    role = s.CharField(source="message.role")
    speaker = s.CharField(source="message.speaker")
    text = s.CharField(source="words", help_text="Empty once off-record words have expired.")
    partial = s.BooleanField(source="message.partial")  # type: ignore[assignment]
    model = s.CharField(source="message.model")
    turn_id = s.UUIDField(source="turn.uid", allow_null=True, help_text="The turn that gave this answer.")
    at = s.DateTimeField(source="message.at")


class MessagePageSerializer(s.Serializer[Any]):
    results = MessageSerializer(many=True)
    next = s.URLField(allow_null=True)


class MessageQuerySerializer(s.Serializer[Any]):
    before = s.UUIDField(required=False, help_text="Gives what leads up to this message, on its branch.")
    limit = s.IntegerField(required=False, min_value=1, help_text=f"How many results, at most {MAX_LIMIT}.")


class SessionMessages(OwnedMixin, APIView):
    @extend_schema(parameters=[MessageQuerySerializer], responses=MessagePageSerializer)
    def get(self, request: Request, **route: Any) -> Response:
        """The active branch, newest first."""
        session = get_object_or_404(self.owned(Session.objects.select_related("persona")), uid=route["id"])
        before = validated_query(request, MessageQuerySerializer).get("before")
        end = get_object_or_404(session.messages.all(), uid=before).parent if before else session.leaf
        page, url = page_ending_at(session, end, limit_of(request)), request.build_absolute_uri()
        older = replace_query_param(url, "before", page[0].message.uid) if page and page[0].parent else None
        return Response(MessagePageSerializer({"results": page[::-1], "next": older}).data)


class ActivateMessage(OwnedMixin, APIView):
    @extend_schema(request=None, responses=MessageSerializer)
    def post(self, request: Request, **route: Any) -> Response:
        """Moves the session to the newest branch through this message, and gives that branch's last message."""
        messages = self.owned(
            Message.objects.filter(session__deleted_at=None).select_related("session__persona")
        )
        session = activate_message(get_object_or_404(messages, uid=route["id"]))
        return Response(MessageSerializer(page_ending_at(session, session.leaf, 1)[0]).data)
