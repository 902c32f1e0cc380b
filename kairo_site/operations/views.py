"""The routes that a load balancer and Prometheus ask."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from kairo_site.operations.readiness import database_answers, readiness


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    if not database_answers():
        return JsonResponse({"status": "the database is unreachable"}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    """Anyone may ask, so the cause of a failure goes only to the log."""
    checks = readiness()
    is_ready = all(checks.values())
    return JsonResponse({"ready": is_ready, "checks": checks}, status=200 if is_ready else 503)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """It has a secret of its own, because any API token would let the scraper read someone's dialogue."""
    if not settings.KAIRO_METRICS_TOKEN:
        return JsonResponse({"detail": "Metrics are off. Set KAIRO_METRICS_TOKEN."}, status=404)
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(secret.strip(), settings.KAIRO_METRICS_TOKEN):
        refusal = {"detail": "Send KAIRO_METRICS_TOKEN as a bearer token."}
        return JsonResponse(refusal, status=401, headers={"WWW-Authenticate": "Bearer"})

    from kairo_site.operations.metrics import exposition  # Most installations never load Prometheus's client.

    return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
