from django.urls import path
from django_filters import rest_framework as filters
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from archive.models import Entry
from kairo_core.api.views import PersonaMixin


class EntrySerializer(serializers.ModelSerializer[Entry]):
    id = serializers.UUIDField(source="message", help_text="The message's id.")
    ts = serializers.DateTimeField(source="at")
    session_id = serializers.UUIDField(source="session")
    speaker = serializers.CharField()
    atom_type = serializers.CharField()
    text = serializers.CharField(source="text.body")

    class Meta:
        model = Entry
        fields = ("id", "ts", "session_id", "speaker", "source_model", "atom_type", "text")


class EntryFilter(filters.FilterSet):
    session = filters.UUIDFilter()


class EntryList(PersonaMixin, ListAPIView[Entry]):
    """What was said, word for word."""

    queryset = Entry.objects.readable()
    serializer_class = EntrySerializer
    filterset_class = EntryFilter
    ordering = ("position",)


urlpatterns = [path("personas/<slug:slug>/archive/", EntryList.as_view())]
