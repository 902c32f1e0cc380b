import asyncio
import json
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

from django.http import HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.interfaces.api import event_stream
from agent.llm.cancellation import Cancellation
from agent.maintenance.evidence import evidence_report
from agent.maintenance.replay import comparison
from agent.maintenance.replay.ablation import Channel
from agent.models import Call
from kairo_core.api.fields import ErrorField
from kairo_core.api.views import OwnedMixin, PersonaMixin, validated_body
from kairo_core.db.connections import release_connection


class CallReplaySerializer(serializers.Serializer[Any]):
    contribution = serializers.CharField(required=False, help_text="The name of the one to remove.")
    channel = serializers.ChoiceField([each.value for each in Channel], required=False, help_text="Or this.")
    times = serializers.IntegerField(min_value=1, max_value=comparison.MOST_TIMES, default=1)


class UnrunToolCallSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    arguments = serializers.CharField()


class ReplayedAnswerSerializer(serializers.Serializer[Any]):
    trial = serializers.IntegerField()
    arm = serializers.ChoiceField([comparison.RECORDED, comparison.WITHOUT])
    model = serializers.CharField()
    text = serializers.CharField()
    tool_calls = UnrunToolCallSerializer(many=True, help_text="None of them was run.")
    total_ms = serializers.IntegerField(allow_null=True)
    error = ErrorField(help_text="An answer that has one is the last.")


class ReplayedCallSerializer(serializers.Serializer[Any]):
    answers = ReplayedAnswerSerializer(many=True)


class CallReplay(OwnedMixin, APIView):
    renderer_classes = (JSONRenderer, event_stream.EventStreamRenderer)
    throttle_scope = "turns"

    @extend_schema(
        request=CallReplaySerializer,
        responses={
            (200, JSONRenderer.media_type): ReplayedCallSerializer,
            (200, event_stream.EventStreamRenderer.media_type): event_stream.EVENT,
        },
    )
    def post(self, request: Request, id: UUID) -> HttpResponseBase:  # noqa: A002
        """Sends a recorded call again, as it was and with one part removed. It changes nothing."""
        call = get_object_or_404(self.owned(Call.objects.all()), uid=id)
        replay = comparison.prepare(call, **validated_body(request, CallReplaySerializer))
        if isinstance(request.accepted_renderer, event_stream.EventStreamRenderer):
            return answer_stream(replay)
        release_connection()
        answers = list(comparison.answers(replay, Cancellation()))
        return Response(ReplayedCallSerializer({"answers": answers}).data)


class Evidence(PersonaMixin, APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """Counts, effective flags, compiler figures and source hashes, which are safe to publish."""
        return Response(evidence_report([self.persona.pk]))


def answer_stream(replay: comparison.Replay) -> StreamingHttpResponse:
    return event_stream.stream_response(_events(replay))


async def _events(replay: comparison.Replay) -> AsyncIterator[str]:
    """A client that leaves stops the model."""
    cancellation, pool = Cancellation(), ThreadPoolExecutor(1, thread_name_prefix="replay")
    answers = comparison.answers(replay, cancellation)
    try:
        while True:
            coming = asyncio.wrap_future(pool.submit(next, answers, None))
            while not (await asyncio.wait([coming], timeout=event_stream.KEEP_ALIVE_SECONDS))[0]:
                yield event_stream.WAITING
            if (answer := coming.result()) is None:
                break
            yield f"event: answer\ndata: {json.dumps(ReplayedAnswerSerializer(answer).data)}\n\n"
        yield "event: ended\ndata: {}\n\n"
    finally:
        cancellation.cancel()
        pool.shutdown(wait=False)
