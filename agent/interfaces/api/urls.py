from django.urls import include, path
from rest_framework.routers import SimpleRouter

from agent.api import memories, messages, outbox, personas, sessions, status, turns

router = SimpleRouter(use_regex_path=False)
router.register("personas", personas.PersonaViewSet)
router.register("memories", memories.MemoryDecisions, "memory-decision")
router.register("suggestions", memories.SuggestionViewSet)
router.register("workspaces", sessions.WorkspaceViewSet)
router.register("sessions", sessions.SessionViewSet)
router.register("messages", messages.MessageViewSet)
router.register("turns", turns.TurnViewSet)

urlpatterns = [
    path("", include("agent.accounts.api")),
    path("sessions/<uuid:id>/turns/", turns.SessionTurns.as_view()),
    path("sessions/<uuid:id>/messages/", messages.SessionMessages.as_view()),
    path("personas/<slug:slug>/workspaces/", sessions.WorkspaceList.as_view()),
    path("personas/<slug:slug>/suggestions/", memories.SuggestionList.as_view()),
    path("personas/<slug:slug>/deliveries/", outbox.DeliveryList.as_view()),
    path("personas/<slug:slug>/deliveries/replay/", outbox.ReplayView.as_view()),
    path("personas/<slug:slug>/frame/history/", outbox.FrameHistory.as_view()),
    path("", include("agent.selfmodel.api")),
    path("", include("agent.microcycle.api")),
    path("", include("agent.background.api")),
    path("", include("agent.api.consolidation")),
    path("", include("agent.api.epochs")),
    path("status/", status.StatusView.as_view()),
    path("personas/<slug:slug>/frame/corrections/", personas.CorrectionView.as_view()),
    path("", include("agent.imports.urls")),
    path("", include("agent.connections.api")),
    path("", include("agent.erasure.api")),
    path("", include("agent.verify.api")),
    path("", include("agent.documents.api")),
    path("", include("agent.journal.api")),
    path("", include("agent.will.api")),
    path("", include("agent.toolservers.api")),
    path("", include("agent.portability.api")),
    path("", include("agent.doctor.api")),
    path("", include("agent.console.api")),
    *router.urls,
]
