"""The profile. An entry is a memory, so `memories/<id>/revise/` edits it and `recover/` brings it back."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kairo_core.api.views import PersonaMixin, validated_body
from memory.api.memories import MemoryRoutes, respond
from memory.api.serializers import MemorySerializer
from memory.currency import Currency
from memory.models import Lasting
from memory.profile.actions import add_entry, remove_entry
from memory.profile.entries import entries_of


class ProfileEntrySerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    lasting = serializers.ChoiceField(Lasting.choices, default=Lasting.NEED)


class ProfileSerializer(serializers.Serializer[Any]):
    results = MemorySerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="Always null: the profile comes whole.")


class ProfileView(PersonaMixin, APIView):
    @extend_schema(responses=ProfileSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What the user has said always holds, oldest first."""
        memories = [entry.memory for entry in entries_of(self.persona, Currency.of(self.persona))]
        return Response(ProfileSerializer({"results": memories, "next": None}).data)

    @extend_schema(request=ProfileEntrySerializer, responses={201: MemorySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Adds an entry. For words that are there already, it sets `lasting`."""
        persona, asked = self.persona, validated_body(request, ProfileEntrySerializer)
        entry = add_entry(persona, asked["text"], Lasting(asked["lasting"]))
        return respond(entry, code=status.HTTP_201_CREATED)


class ProfileDecisions(MemoryRoutes):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def remove(self, request: Request, **_route: Any) -> Response:
        """Takes an entry out of the profile. Unlike `forget/`, it leaves the message that said it in memory."""
        return respond(remove_entry(self.get_object()))
