from datetime import datetime
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kairo_core.api.pagination import LIMIT, limit_of, list_of, listed
from kairo_core.api.permissions import grant_of
from kairo_core.api.views import PersonaMixin, validated_query
from kairo_core.dates.zones import zone_of
from kairo_core.db.batches import batched
from memory.api.serializers import MemorySerializer
from memory.currency import Currency
from memory.loading.load import DEFAULT_BUDGET, load
from memory.loading.priority import score
from memory.models import Memory
from memory.privacy import visible_to
from memory.records.details import parse
from memory.records.forgetting import candidates

LARGEST_BUDGET = 200_000


class LoadQuery(s.Serializer[Any]):
    budget = s.IntegerField(
        min_value=1, max_value=LARGEST_BUDGET, default=DEFAULT_BUDGET, help_text="In tokens."
    )
    explain = s.BooleanField(default=False, help_text="Gives the parts of each item's priority.")


class LoadedScoreSerializer(s.Serializer[Any]):
    type_weight = s.FloatField()
    record_factors = s.FloatField()
    recency = s.FloatField()
    access = s.FloatField()
    confidence = s.FloatField()
    emotion = s.FloatField()


class LoadedItemSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    kind = s.CharField()
    text = s.CharField(help_text="Its line in the text.")
    priority = s.FloatField()
    tokens = s.IntegerField()
    score = LoadedScoreSerializer(required=False)


class LoadedSerializer(s.Serializer[Any]):
    text = s.CharField()
    tokens = s.IntegerField()
    items = LoadedItemSerializer(many=True)
    echoes = LoadedItemSerializer(many=True, help_text="What just missed the cut, in a few words each.")


class LoadView(PersonaMixin, APIView):
    open_to_entities = True

    @extend_schema(parameters=[LoadQuery], responses=LoadedSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The memories that matter most, within a budget."""
        memories = visible_to(self.persona, grant_of(request).entity)
        asked, now = validated_query(request, LoadQuery), timezone.now()
        currency = Currency.of(self.persona, discreet=bool(grant_of(request).entity))
        loaded = LoadedSerializer(
            load(memories, asked["budget"], now, zone_of(self.persona.owner), currency)
        ).data
        if asked["explain"]:
            _add_scores([*loaded["items"], *loaded["echoes"]], now)
        return Response(loaded)


def _add_scores(items: list[dict[str, Any]], now: datetime) -> None:
    by_id = {item["id"]: item for item in items}
    for ids in batched(by_id):
        for memory in Memory.objects.filter(uid__in=ids):
            parts = score(memory, parse(memory.kind, memory.details), now)
            by_id[str(memory.uid)]["score"] = LoadedScoreSerializer(parts).data


class FadingMemorySerializer(MemorySerializer):
    """A memory that is a candidate for forgetting."""


class FadingView(PersonaMixin, APIView):
    @extend_schema(parameters=[LIMIT], responses=list_of(FadingMemorySerializer))
    def get(self, request: Request, slug: str) -> Response:
        """Candidates for forgetting, faintest first. Nothing is forgotten until someone decides."""
        faintest = candidates(visible_to(self.persona), limit_of(request))
        return listed(request, FadingMemorySerializer, [fading.memory for fading in faintest])
