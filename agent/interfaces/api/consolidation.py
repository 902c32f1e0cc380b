"""Reflection, processing, summaries and narratives."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agent.interfaces.api.jobs import JobSerializer, accepted
from agent.models import Job
from agent.services.consolidation import requests
from agent.services.memories.operations import TEXT_CHARS
from kairo_core.api.pagination import list_of, listed
from kairo_core.api.views import PersonaMixin, validated_body, validated_query
from kairo_core.dates.zones import zone_of
from memory.api.serializers import MemorySerializer
from memory.consolidation import scaffolds, summaries
from memory.consolidation.narratives import NARRATIVES
from memory.consolidation.periods import MONTHS, Period
from memory.consolidation.summaries import Span


class CitedSerializer(s.Serializer[Any]):
    id = s.UUIDField(source="uid")
    kind = s.CharField()
    text = s.CharField(source="full_text")
    said_at = s.DateTimeField()


class ScaffoldSectionSerializer(s.Serializer[Any]):
    name = s.CharField(help_text=f"One of: {', '.join(scaffolds.SECTIONS)}.")
    heading = s.CharField()
    memories = CitedSerializer(many=True)


class ScaffoldSerializer(s.Serializer[Any]):
    title = s.CharField()
    figures = s.DictField(child=s.JSONField())
    themes = s.ListField(child=s.CharField())
    sections = ScaffoldSectionSerializer(many=True)
    questions = s.ListField(child=s.CharField())


class PromoteView(PersonaMixin, APIView):
    @extend_schema(responses=ScaffoldSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """A scaffold for reflection, built with no model."""
        return Response(ScaffoldSerializer(scaffolds.promote(self.persona)).data)


class ProcessView(PersonaMixin, APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Has the bound model read the messages that wait, apart from imported ones."""
        return accepted(requests.request_processing(self.persona))


class EstimateSerializer(s.Serializer[Any]):
    model = s.CharField()
    messages = s.IntegerField()
    episodes = s.IntegerField()
    chats = s.IntegerField(help_text="Those that would get a summary.")
    calls = s.IntegerField()
    prompt_tokens = s.IntegerField()
    completion_tokens = s.IntegerField()
    days = s.IntegerField(help_text="At the persona's daily cap.")


class AgreementSerializer(s.Serializer[Any]):
    messages = s.IntegerField(
        min_value=0, help_text="From the estimate. If more wait now, the answer is 409."
    )


class ImportedView(PersonaMixin, APIView):
    @extend_schema(responses=EstimateSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What it would cost to have the bound model read the imported history."""
        return Response(EstimateSerializer(requests.estimate_imported(self.persona)).data)

    @extend_schema(request=AgreementSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Agrees to the estimate. It covers nothing that is imported later."""
        return accepted(
            requests.request_imported(self.persona, **validated_body(request, AgreementSerializer))
        )


class PeriodSerializer(s.Serializer[Any]):
    scope = s.CharField()
    start = s.DateField()
    end = s.DateField()


class NamedPeriodSerializer(s.Serializer[Any]):
    scope = s.ChoiceField(list(MONTHS))
    day = s.DateField(help_text="Any day in the period.")


class NewSummarySerializer(NamedPeriodSerializer):
    text = s.CharField(
        max_length=TEXT_CHARS, required=False, help_text="Without it, the bound model writes one."
    )


class DueSummariesView(PersonaMixin, APIView):
    @extend_schema(responses=list_of(PeriodSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The periods that have ended, hold something, and have no summary."""
        due = summaries.due(self.persona, zone_of(self.persona.owner))
        return listed(request, PeriodSerializer, due)


class SummaryScaffoldView(PersonaMixin, APIView):
    @extend_schema(parameters=[NamedPeriodSerializer], responses=ScaffoldSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """A period's figures, themes, lower summaries and strongest records."""
        persona, asked = self.persona, validated_query(request, NamedPeriodSerializer)
        span = Span(persona, Period.around(**asked), zone_of(persona.owner))
        return Response(ScaffoldSerializer(summaries.scaffold_of(span)).data)


class SummariesView(PersonaMixin, APIView):
    @extend_schema(request=NewSummarySerializer, responses={201: MemorySerializer, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Keeps a summary of a period, in place of any earlier one."""
        persona, asked = self.persona, validated_body(request, NewSummarySerializer)
        period = Period.around(asked["scope"], asked["day"])
        summary = requests.request_summary(persona, period, asked.get("text", ""))
        if isinstance(summary, Job):
            return accepted(summary)
        return Response(MemorySerializer(summary).data, status.HTTP_201_CREATED)


class NewNarrativeSerializer(s.Serializer[Any]):
    narrative = s.ChoiceField(list(NARRATIVES), default="identity")


class NarrativeScaffoldView(PersonaMixin, APIView):
    @extend_schema(responses=ScaffoldSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Material for a self-narrative."""
        return Response(ScaffoldSerializer(scaffolds.narrative_scaffold(self.persona)).data)


class NarrativesView(PersonaMixin, APIView):
    @extend_schema(request=NewNarrativeSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Has the bound model write a self-narrative. Unless reflection is `auto`, it waits as a suggestion."""
        persona, asked = self.persona, validated_body(request, NewNarrativeSerializer)
        return accepted(requests.request_narrative(persona, asked["narrative"]))
