from django.contrib import admin

from agent.calls.receipts import receipt_holds
from agent.interfaces.admin.turn_search import TurnSearch
from agent.interfaces.console.pages import url_of
from agent.models import Artifact, Exposure
from kairo_core.admin import LedgerAdmin


@admin.register(Artifact)
class ArtifactAdmin(TurnSearch):
    list_display = ("created_at", "persona", "turn", "depth", "shown")

    def pages_of(self, row: Artifact) -> dict[str, str]:
        return {"Graph": url_of("artifact", row.pk)}


@admin.register(Exposure)
class ExposureAdmin(TurnSearch, LedgerAdmin):
    turn_lookup = "call__turn__uid"
    list_display = ("seq", "persona", "at", "artifact", "call", "holds")
    readonly_fields = ("holds", "chain_hash")
    # Checking a receipt reads its whole prompt.
    list_per_page = 10
    list_before_template = "console/caveat.html"

    @admin.display(boolean=True)
    def holds(self, receipt: Exposure) -> bool | None:
        return receipt_holds(receipt)

    def pages_of(self, row: Exposure) -> dict[str, str]:
        return {"Graph": url_of("artifact", row.artifact_id), "Prompt": url_of("call", row.call_id)}
