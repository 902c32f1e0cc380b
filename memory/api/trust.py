from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from kairo_core.api.views import PersonaMixin, validated_body
from memory import trust
from memory.api.serializers import TrustSerializer
from memory.models import Actor, Trust


class AssessmentSerializer(s.Serializer[Any]):
    source = s.CharField(max_length=200)  # type: ignore[assignment]
    domain = s.CharField(max_length=200, default=trust.GENERAL)
    score = s.FloatField(min_value=0, max_value=1, required=False, help_text="Sets the score.")
    reliable = s.BooleanField(required=False, help_text="One outcome, which moves the score.")
    ref = s.CharField(
        max_length=200, default="", help_text="The outcome's episode. The same one counts once."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("score" in attrs) == ("reliable" in attrs):
            raise s.ValidationError("Give either `score` or `reliable`.")
        return attrs


class TrustList(PersonaMixin, ListAPIView[Trust]):
    """How far the persona trusts each source."""

    queryset = Trust.objects.all()
    serializer_class = TrustSerializer
    filterset_fields = ("source", "domain")

    @extend_schema(request=AssessmentSerializer, responses=TrustSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Sets a source's score, or moves it by one outcome."""
        persona, asked = self.persona, validated_body(request, AssessmentSerializer)
        source, domain = asked["source"], asked["domain"]
        if "score" in asked:
            row = trust.assess(persona, source, domain, asked["score"], Actor.OWNER)
        else:
            row = trust.weigh(
                persona, source, domain, Actor.OWNER, reliable=asked["reliable"], ref=asked["ref"]
            )
        return Response(TrustSerializer(row).data)
