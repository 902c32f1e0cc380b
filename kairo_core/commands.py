"""The base of Kairo's own commands."""

from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from kairo_core.errors import KairoError, Refused
from kairo_core.models import Persona

DEFAULT_PERSONA = "kairo"
# A log gets a line now and then, and a terminal a bar that moves.
LOGGED_SECONDS, SHOWN_SECONDS = 5.0, 0.2


class KairoCommand(BaseCommand):
    """Finds a prepared home when it starts, and turns a `KairoError` into one line and exit status 1."""

    requires_system_checks = ()
    needs_prepared_home = True
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except KairoError as error:
            raise CommandError(str(error)) from error

    def bar(self, doing: str, **options: Any) -> Any:
        """Shows progress on standard error, once the work has taken a moment."""
        from tqdm import tqdm  # It is slow to import, and most commands are quick.

        seconds = SHOWN_SECONDS if self.stderr.isatty() else LOGGED_SECONDS
        return tqdm(desc=doing, file=self.stderr._out, mininterval=seconds, miniters=0, delay=0.5, **options)


def add_persona_arguments(parser: CommandParser) -> None:
    parser.add_argument("--user", metavar="NAME", help="whose persona; by default the owner's")
    parser.add_argument("--persona", metavar="SLUG", help=f"which persona; by default {DEFAULT_PERSONA}")


def chosen_user(name: str | None) -> User:
    """The named user, or else the owner, or else the only user."""
    if name is not None:
        if user := User.objects.filter(username=name).first():
            return user
        raise Refused(f"There is no user {name!r}. Make one with `kairo adduser`.")
    users = list(User.objects.order_by("-is_superuser", "pk")[:2])
    if len(users) == 1 or (users and users[0].is_superuser):
        return users[0]
    raise Refused("Say whose persona with --user." if users else "There is no user yet. Run `kairo serve`.")


def chosen_persona(options: dict[str, Any]) -> Persona:
    user = chosen_user(options["user"])
    owned = {persona.slug: persona for persona in Persona.objects.filter(owner=user)}
    slug = options["persona"] or (next(iter(owned)) if len(owned) == 1 else DEFAULT_PERSONA)
    if slug not in owned:
        raise Refused(f"{user} has no persona {slug!r}. They have: {', '.join(sorted(owned)) or 'none'}.")
    return owned[slug]
