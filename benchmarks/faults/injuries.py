"""The faults. A supervisor restarts what is killed, and an outage lasts for its `with` block."""

import os
import random
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.faults import disks
from benchmarks.faults.model import FickleModel
from benchmarks.rig.deployment import Deployment
from benchmarks.rig.services import Postgres, RedisServer
from benchmarks.rig.waiting import eventually

Kill = Callable[[], None]
Outage = Callable[[], AbstractContextManager[None]]


class Injuries:
    def __init__(self, kairo: Deployment, model: FickleModel, chance: random.Random) -> None:
        self.kairo, self.model, self.chance = kairo, model, chance
        # Root may write to any folder, so the archive is a link, which can be turned to a plain file.
        self.archive = kairo.home / "archive"
        self.transcripts = self.archive.with_name("transcripts")
        self.transcripts.mkdir(mode=0o700)
        self.archive.symlink_to(self.transcripts)

    def kills(self) -> dict[str, Kill]:
        roles = dict.fromkeys(process.role for process in self.kairo.processes)
        kills: dict[str, Kill] = {f"kill {role}": partial(self.kill, role) for role in roles}
        return kills | ({"kill a worker's child": self.kill_child} if self.kairo.is_cluster else {})

    def outages(self) -> dict[str, Outage]:
        outages: dict[str, Outage] = {
            "unwritable archive": self.unwritable_archive,
            "full disk": self.full_disk,
            "model hangs": partial(self.troubled_model, "hang"),
            "model answers 429": partial(self.troubled_model, 429),
            "model answers 504": partial(self.troubled_model, 504),
        }
        if self.kairo.is_cluster:
            outages["restart Redis"] = partial(self.crashed, self.kairo.redis)
            outages["restart PostgreSQL"] = partial(self.crashed, self.kairo.postgres)
        return outages

    def kill(self, role: str) -> None:
        victim = self.chance.choice([process for process in self.kairo.processes if process.role == role])
        eventually(victim.is_up, f"{victim.name} to start")
        victim.kill()
        victim.start()

    def kill_child(self) -> None:
        """As the kernel does when memory runs out. Celery replaces it."""
        worker = self.chance.choice([process for process in self.kairo.processes if process.role == "worker"])
        eventually(worker.is_up, f"{worker.name} to start")
        os.kill(self.chance.choice(eventually(worker.children, "a worker's children")), signal.SIGKILL)

    @contextmanager
    def crashed(self, service: Postgres | RedisServer) -> Iterator[None]:
        service.crash()
        try:
            yield
        finally:
            service.start()

    @contextmanager
    def unwritable_archive(self) -> Iterator[None]:
        self._turn_archive_to(self.archive.with_name("secret_key"))
        try:
            yield
        finally:
            self._turn_archive_to(self.transcripts)

    def _turn_archive_to(self, target: Path) -> None:
        (link := self.archive.with_name("next")).symlink_to(target)
        link.replace(self.archive)

    @contextmanager
    def full_disk(self) -> Iterator[None]:
        on_tmpfs = self.kairo.folder.is_mount()
        with disks.filled(self.kairo.folder) if on_tmpfs else disks.size_limited(self.kairo):
            yield
        if self.kairo.is_cluster:
            self.kairo.postgres.revive()

    @contextmanager
    def troubled_model(self, trouble: int | str) -> Iterator[None]:
        self.model.trouble, before = trouble, self.model.troubled
        try:
            yield
            eventually(lambda: self.model.troubled > before, "a call to the model")
        finally:
            self.model.trouble = None
