from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "kairo_site"

    def ready(self) -> None:
        # Every process that can send a task must send it through this app's broker.
        import kairo_site.celery  # noqa: F401
