"""The decisions about a memory that may reach the frame."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from agent.services.memories import decisions
from kairo_core.api.views import OwnedMixin, PersonaMixin, validated_body
from memory.api.memories import MemoryRoutes, respond
from memory.api.serializers import MemorySerializer, RevisionSerializer, SuggestionSerializer
from memory.models import Suggestion
from memory.records.suggestions import request_forgetting, request_revision

DONE_OR_ASKED = {200: MemorySerializer, 202: SuggestionSerializer}
SUGGESTIONS = Suggestion.objects.select_related("target", "outcome")


class MemoryDecisions(MemoryRoutes):
    """An outside entity's request is not carried out. It waits as a suggestion, with the trust layer's advice."""

    @extend_schema(request=None, responses=DONE_OR_ASKED)
    @action(detail=True, methods=["post"], open_to_entities=True)
    def forget(self, request: Request, **_route: Any) -> Response:
        """Sets a tombstone, on the raw messages that it quotes too. Forgetting a field's copy retracts the field."""
        memory = self.get_object()
        return respond(
            request_forgetting(memory, self.entity) if self.entity else decisions.forget_memory(memory)
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def recover(self, request: Request, **_route: Any) -> Response:
        """Lifts the tombstone."""
        return respond(decisions.recover_memory(self.get_object()))

    @extend_schema(request=RevisionSerializer, responses=DONE_OR_ASKED)
    @action(detail=True, methods=["post"], open_to_entities=True)
    def revise(self, request: Request, **_route: Any) -> Response:
        """Gives the memory that supersedes this one. This one is kept."""
        memory, asked = self.get_object(), validated_body(request, RevisionSerializer)
        if self.entity:
            return respond(request_revision(memory, self.entity, **asked))
        return respond(decisions.revise_memory(memory, **asked))


class SuggestionList(PersonaMixin, ListAPIView[Suggestion]):
    """Changes to memory that were proposed by consolidation or by an outside entity."""

    queryset = SUGGESTIONS
    serializer_class = SuggestionSerializer
    filterset_fields = ("status", "action")


class SuggestionViewSet(OwnedMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Suggestion]):
    """A proposed change to memory."""

    queryset = SUGGESTIONS
    serializer_class = SuggestionSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, **_route: Any) -> Response:
        """Carries it out."""
        return Response(
            SuggestionSerializer(decisions.decide_suggestion(self.get_object(), accept=True)).data
        )

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, **_route: Any) -> Response:
        """Turns it down."""
        return Response(
            SuggestionSerializer(decisions.decide_suggestion(self.get_object(), accept=False)).data
        )
