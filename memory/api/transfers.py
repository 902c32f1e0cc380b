from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kairo_core.api.views import PersonaMixin, validated_body
from kairo_core.db.batches import BATCH
from kairo_core.errors import Invalid
from memory.models import Actor, Memory
from memory.records.transfers import receiver_for, transfer


class TransferSerializer(serializers.Serializer[Any]):
    to = serializers.SlugField(max_length=64, help_text="Another of your personas.")
    memories = serializers.ListField(child=serializers.UUIDField(), min_length=1, max_length=BATCH)
    grant = serializers.BooleanField(default=False, help_text="First lets that persona read each.")


class TransferredSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="memory.uid")
    copy = serializers.UUIDField(source="copy.uid", allow_null=True, help_text="Null if it was withheld.")
    reason = serializers.CharField(help_text="Why it was withheld.")


class TransferOutcomeSerializer(serializers.Serializer[Any]):
    memories = TransferredSerializer(many=True)


class TransferView(PersonaMixin, APIView):
    account_wide = True

    @extend_schema(request=TransferSerializer, responses=TransferOutcomeSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Copies beliefs and playbooks to another persona, as far as privacy allows."""
        giver, asked = self.persona, validated_body(request, TransferSerializer)
        wanted = Memory.objects.filter(persona=giver, uid__in=asked["memories"]).select_related("persona")
        found = {memory.uid: memory for memory in wanted}
        if missing := [uid for uid in asked["memories"] if uid not in found]:
            raise Invalid({"memories": [f"{slug} has no memory {missing[0]}."]})
        chosen = [found[uid] for uid in dict.fromkeys(asked["memories"])]
        outcomes = transfer(chosen, receiver_for(giver, asked["to"]), Actor.OWNER, grant=asked["grant"])
        return Response(TransferOutcomeSerializer({"memories": outcomes}).data)
