from django.apps import AppConfig, apps
from django.db.models.signals import pre_migrate

from kairo_core.erasure.backups import fresh_backup_wanted


class SiteConfig(AppConfig):
    name = "kairo_site"

    def ready(self) -> None:
        # Every process that can send a task must send it through this app's broker.
        import kairo_site.celery  # noqa: F401

        pre_migrate.connect(_back_up, apps.get_app_config("kairo_core"))
        fresh_backup_wanted.connect(_back_up_afresh)


def _back_up(plan: object, **_signal: object) -> None:
    from kairo_site.backups.automatic import before_migrating  # Only a migration needs it.

    if plan:
        before_migrating()


def _back_up_afresh(**_signal: object) -> None:
    from kairo_site.backups.automatic import after_erasing  # Only an erasure needs it.

    after_erasing()
