from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "kairo_core"
    verbose_name = "Personas and ledgers"
