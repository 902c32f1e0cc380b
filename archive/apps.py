from django.apps import AppConfig
from django.db.models.signals import pre_delete


class ArchiveConfig(AppConfig):
    name = "archive"

    def ready(self) -> None:
        from archive.search_index import drop_tokens

        pre_delete.connect(drop_tokens, sender="kairo_core.Persona")
