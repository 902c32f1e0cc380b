"""Errors that are JSON under /api/ and /v1/, and plain text elsewhere."""

import sys

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from agent.interfaces.completions.errors import error_body
from kairo_core.errors import KairoError
from kairo_core.process.outages import outage_behind

RETRY_SECONDS = 5


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    if request.path.startswith("/v1/"):
        return JsonResponse(error_body(KairoError(detail), status), status=status)
    return HttpResponse(detail, status=status, content_type="text/plain; charset=utf-8")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return _error(request, 400, "Kairo does not answer to this host name. Add it to KAIRO_ALLOWED_HOSTS.")
    return _error(request, 400, "The request is malformed or too large.")


def forged(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Reload the page and try again. Behind a proxy, put the site's address in KAIRO_ORIGINS."
    return _error(request, 403, f"{reason} {advice}")


@csrf_exempt
def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _error(request, 404, "There is no such route. Routes end in a slash; /api/docs/ lists them.")
    return _error(request, 404, "There is no such page.")


def server_error(request: HttpRequest) -> HttpResponse:
    if outage := outage_behind(sys.exception()):
        response = _error(request, 503, f"{outage}. Try again shortly.")
        response["Retry-After"] = RETRY_SECONDS
        return response
    return _error(request, 500, "Kairo failed on this request. The server's log has the cause.")
