"""Fields that mean the same in every route."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from rest_framework import serializers

# A client's clock may run ahead. Any further, and its words would outrank what is really said later.
CLOCK_SKEW = timedelta(minutes=5)
EARLIEST_YEAR = 1000


class ErrorField(serializers.CharField):
    """Why something failed. Null if it has not."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_null": True, "read_only": True, **options})

    def to_representation(self, value: str) -> Any:
        return value or None


class PastField(serializers.DateTimeField):
    """When something was said."""

    def to_internal_value(self, value: Any) -> datetime:
        at = super().to_internal_value(value)
        if at > timezone.now() + CLOCK_SKEW:
            raise serializers.ValidationError("That is in the future.")
        if at.year < EARLIEST_YEAR:
            raise serializers.ValidationError("That is too long ago.")
        return at
