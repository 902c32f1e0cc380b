from django.apps import AppConfig
from django.db.models.signals import pre_delete


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from memory.search_index import drop_words

        pre_delete.connect(drop_words, sender="kairo_core.Persona")
