"""Filters that refuse what they cannot read, and that read it as a request's body would."""

from typing import Any, ClassVar

from django import forms
from django_filters import filters
from rest_framework import serializers


class _SerializedField(forms.Field):
    shape: ClassVar[Any]

    def to_python(self, value: Any) -> Any:
        try:
            return self.shape().run_validation(value) if value else None
        except serializers.ValidationError as error:
            raise forms.ValidationError(list(error.detail)) from None


class _Flag(_SerializedField):
    shape = serializers.BooleanField


class _Moment(_SerializedField):
    shape = serializers.DateTimeField


class FlagFilter(filters.BooleanFilter):
    """django-filter's own ignores `?forgotten=never`, and gives every row."""

    field_class = _Flag


class MomentFilter(filters.IsoDateTimeFilter):
    """django-filter's own lets through a time that overflows in UTC."""

    field_class = _Moment
