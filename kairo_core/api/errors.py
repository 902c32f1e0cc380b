from typing import Any

from rest_framework import status
from rest_framework.response import Response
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
        return Response(error.fields, status=status.HTTP_400_BAD_REQUEST)
    for kind, code in STATUSES:
        if isinstance(error, kind):
            return Response({"detail": str(error)}, status=code)
    return exception_handler(error, context)
