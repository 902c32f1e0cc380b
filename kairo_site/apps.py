from django.apps import AppConfig, apps
from django.db.models.signals import pre_migrate


class SiteConfig(AppConfig):
    name = "kairo_site"

    def ready(self) -> None:
        # Every process that can send a task must send it through this app's broker.
        import kairo_site.celery  # noqa: F401

        pre_migrate.connect(_back_up, apps.get_app_config("kairo_core"))


def _back_up(plan: object, **_signal: object) -> None:
    from kairo_site.backups.automatic import before_migrating  # Only a migration needs it.

    if plan:
        before_migrating()
