from collections.abc import Mapping
from typing import Any

from rest_framework import status
from rest_framework.response import Response
from rest_framework.serializers import ValidationError, as_serializer_error
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from kairo_core.errors import Conflict, Invalid, KairoError, OverLimit, Refused

STATUSES = (
    (OverLimit, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE),
    (Refused, status.HTTP_400_BAD_REQUEST),
    (Conflict, status.HTTP_409_CONFLICT),
    (KairoError, status.HTTP_503_SERVICE_UNAVAILABLE),
)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Invalid):
        return _invalid(error.fields)
    if isinstance(error, ValidationError):
        return _invalid(as_serializer_error(error))
    for kind, code in STATUSES:
        if isinstance(error, kind):
            return Response({"detail": str(error)}, status=code)
    return exception_handler(error, context)


def _invalid(fields: Mapping[str, Any]) -> Response:
    """What belongs to no one field is the `detail`."""
    body = dict(fields)
    if general := body.pop(api_settings.NON_FIELD_ERRORS_KEY, None):
        body["detail"] = " ".join(general)
    return Response(body, status=status.HTTP_400_BAD_REQUEST)
