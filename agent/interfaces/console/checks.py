"""Verifying a persona's chain, and downloading the evidence report."""

from django.http import HttpRequest, HttpResponse

from agent.interfaces.console.pages import form_page, page, show, visible_persona
from agent.maintenance.evidence import as_json, evidence_report
from agent.maintenance.verify.verdict import verdict_on
from kairo_core.admin import chosen_personas, keys_of
from kairo_core.errors import Refused


@form_page
def verify(request: HttpRequest, pk: int) -> HttpResponse:
    persona, against = visible_persona(request, pk), request.POST.get("against", "").strip()
    verdict, error = None, ""
    if request.method == "POST":
        try:
            verdict = verdict_on(persona, against or None)
        except Refused as refusal:
            error = str(refusal)
    return show(request, "verify", "Verify", persona=persona, verdict=verdict, against=against, error=error)


@page
def evidence(request: HttpRequest) -> HttpResponse:
    report = as_json(evidence_report(keys_of(chosen_personas(request))))
    headers = {"Content-Disposition": 'attachment; filename="kairo-evidence.json"'}
    return HttpResponse(report, content_type="application/json", headers=headers)
