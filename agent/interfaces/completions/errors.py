"""Errors in OpenAI's shape."""

from typing import Any

from rest_framework import status
from rest_framework.exceptions import APIException, NotFound

TYPES = {
    status.HTTP_401_UNAUTHORIZED: ("authentication_error", "invalid_api_key"),
    status.HTTP_403_FORBIDDEN: ("permission_error", None),
    status.HTTP_429_TOO_MANY_REQUESTS: ("rate_limit_error", "rate_limit_exceeded"),
}


class NoSuchModel(NotFound):
    code = "model_not_found"


class Unanswered(APIException):
    """The model's call or the turn failed. The turn is stored, so the client must not simply try again."""

    status_code = status.HTTP_502_BAD_GATEWAY
    code = "turn_failed"


def error_body(error: Exception, status_code: int = Unanswered.status_code) -> dict[str, Any]:
    usual = "server_error" if status.is_server_error(status_code) else "invalid_request_error"
    kind, code = TYPES.get(status_code, (usual, getattr(error, "code", None)))
    parameter = getattr(error, "parameter", None) or None
    return {"error": {"message": str(error), "type": kind, "param": parameter, "code": code}}
