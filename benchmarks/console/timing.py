"""Times the dashboard and every list, as four viewers, before and after the tables grow."""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

from django.contrib import admin
from django.db import connection
from django.test import Client

from agent.maintenance.demo.actions import add_demo
from agent.models import Message
from agent.services.accounts.users import add_user
from benchmarks.console.growing import repeat
from frames.models import Delta
from kairo_core.console.columns import list_url

MOST_RATIO = 3


class Page(NamedTuple):
    viewer: str
    url: str


class Stage:
    """The staff user has one persona that grows first, and one that stays small. Another's then buries both."""

    def __init__(self) -> None:
        staff, chief = add_user("staff"), add_user("chief")
        staff.is_staff = chief.is_staff = chief.is_superuser = True
        self.clients = {}
        for name, user in (("superuser", chief), ("staff", staff)):
            user.save()
            self.clients[name] = Client(SERVER_NAME="localhost")
            self.clients[name].force_login(user)
        self.old, self.small, self.new = (
            add_demo(user, slug)[0] for user, slug in ((staff, "old"), (staff, "small"), (chief, "new"))
        )
        self.per_copy, self.copies = Delta.objects.filter(persona=self.old).count(), 0

    def grow(self, deltas: int) -> str:
        each = max(math.ceil((deltas - Delta.objects.count()) / self.per_copy / 2), 1)
        for persona in (self.old, self.new):
            repeat(persona, range(self.copies + 1, self.copies + 1 + each))
            self.copies += each
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum soon would
        return f"{Delta.objects.count():,} deltas and {Message.objects.count():,} messages"

    def times(self, clock: Callable[[], float], repeats: int) -> dict[Page, float]:
        """The best of several, in milliseconds."""
        lists = [list_url(model) for model in admin.site._registry if hasattr(model, "persona_id")]
        filters = {"superuser": ("", f"?persona={self.small.pk}"), "staff": ("", f"?persona={self.old.pk}")}
        pages = [
            Page(who, url + query) for url in ("/admin/", *lists) for who in filters for query in filters[who]
        ]
        self._time(pages[0], clock)
        rounds = [[self._time(page, clock) for page in pages] for _ in range(repeats)]
        return dict(zip(pages, map(min, zip(*rounds, strict=True)), strict=True))

    def _time(self, page: Page, clock: Callable[[], float]) -> float:
        began = clock()
        if (status := self.clients[page.viewer].get(page.url).status_code) != 200:
            raise SystemExit(f"{page.url} answered {status} to {page.viewer}.")
        return 1000 * (clock() - began)


def compare(deltas: int, clock: Callable[[], float], repeats: int) -> bool:
    stage, times = Stage(), []
    for size in (1000, deltas):
        print(f"Timing with {stage.grow(size)}", file=sys.stderr)
        times.append(stage.times(clock, repeats))
    small, large = times
    ratios = {page: large[page] / small[page] for page in small}
    worst = {page.url.partition("?")[0]: page for page in sorted(ratios, key=ratios.__getitem__)}
    print("| Page | Its worst viewer | Small, ms | Large, ms | Ratio |\n|---|---|--:|--:|--:|")
    for url, page in sorted(worst.items(), key=lambda pair: -ratios[pair[1]]):
        viewer = page.viewer + (", one persona" if "?" in page.url else "")
        print(f"| {url} | {viewer} | {small[page]:.0f} | {large[page]:.0f} | {ratios[page]:.2f} |")
    print(f"\nOf {len(ratios)} pages, the slowest took {max(large.values()):.0f} ms.")
    return max(ratios.values()) <= MOST_RATIO
