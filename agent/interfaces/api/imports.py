from pathlib import Path
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from agent.maintenance.imports.actions import queue_upload, refuse_off_record
from agent.maintenance.imports.offers import accept_offer, dismiss_offer
from agent.maintenance.imports.uploads import UploadParser
from agent.models.imports import COUNTS, Import, Offer
from kairo_core.api.fields import ErrorField
from kairo_core.api.views import OwnedMixin, PersonaMixin, validated_body


class ImportReasonSerializer(serializers.Serializer[Any]):
    outcome = serializers.CharField(help_text="`skipped`, `failed` or `conflicting`.")
    reason = serializers.CharField()
    count = serializers.IntegerField()
    places = serializers.ListField(child=serializers.CharField(), help_text="The first few.")


class ImportSerializer(serializers.ModelSerializer[Import]):
    id = serializers.UUIDField(source="uid")
    persona = serializers.SlugField(source="persona.slug")
    error = ErrorField()
    reasons = ImportReasonSerializer(many=True)

    class Meta:
        model = Import
        fields = (
            "id", "persona", "name", "status", "error", "read_bytes", "total_bytes", *COUNTS, "reasons",
            "created_at", "ended_at",
        )  # fmt: skip


class ImportUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A zip, a JSON export or a JSONL transcript.")

    def validate_file(self, file: Any) -> Any:
        if len(self.initial_data.getlist("file")) > 1:
            raise serializers.ValidationError("Send one file at a time, or zip them.")
        return file


class OfferSerializer(serializers.ModelSerializer[Offer]):
    id = serializers.UUIDField(source="uid")
    text = serializers.CharField(source="text.body")

    class Meta:
        model = Offer
        fields = ("id", "kind", "text", "said_at", "status")


class Imports(PersonaMixin, generics.ListAPIView[Import]):
    """Imports of chats, newest first."""

    queryset = Import.objects.select_related("persona")
    serializer_class = ImportSerializer
    parser_classes = (UploadParser,)
    ordering = ("-pk",)

    @extend_schema(request=ImportUploadSerializer, responses={202: ImportSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Queues an export for import."""
        refuse_off_record(self.persona)
        file = validated_body(request, ImportUploadSerializer)["file"]
        row = queue_upload(self.persona, file.name, Path(file.temporary_file_path()))
        return Response(ImportSerializer(row).data, status.HTTP_202_ACCEPTED)


class ImportDetail(OwnedMixin, generics.RetrieveAPIView[Import]):
    """An import, with its progress and its counts."""

    queryset = Import.objects.select_related("persona")
    serializer_class = ImportSerializer


class Offers(OwnedMixin, generics.ListAPIView[Offer]):
    """The custom instructions and saved memories that an import found."""

    queryset = Offer.objects.select_related("text")
    serializer_class = OfferSerializer
    filterset_fields = ("status", "kind")

    def owned(self, rows: Any) -> Any:
        found_by = generics.get_object_or_404(super().owned(Import.objects.all()), uid=self.kwargs["id"])
        return rows.filter(found_by=found_by)


class _Decision(OwnedMixin, generics.GenericAPIView[Offer]):
    queryset = Offer.objects.select_related("text", "persona")
    serializer_class = OfferSerializer


class AcceptOffer(_Decision):
    @extend_schema(request=None)
    def post(self, request: Request, **route: Any) -> Response:
        """Adds an instruction to the persona, or keeps a saved memory as a note."""
        return Response(OfferSerializer(accept_offer(self.get_object())).data)


class DismissOffer(_Decision):
    @extend_schema(request=None)
    def post(self, request: Request, **route: Any) -> Response:
        """Turns it down. It can still be accepted later."""
        return Response(OfferSerializer(dismiss_offer(self.get_object())).data)
