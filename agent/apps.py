from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class AgentConfig(AppConfig):
    name = "agent"

    def ready(self) -> None:
        from agent.sessions.titles import summary_changed

        # Memory knows nothing of sessions, and a title must go in the transaction that withdraws its summary.
        post_save.connect(summary_changed, sender="memory.Memory")
        post_delete.connect(summary_changed, sender="memory.Memory")
