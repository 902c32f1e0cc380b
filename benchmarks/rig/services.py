"""A private PostgreSQL and Redis, which may be crashed. Their programs are found through PATH."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
from redis import Redis, RedisError

from benchmarks.rig.waiting import eventually


def free_port() -> int:
    """Below the range that the system gives to clients, one of which could take it during a restart."""
    while True:
        port = 20_000 + int.from_bytes(os.urandom(2)) % 10_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise FileNotFoundError(f"{name} is not on PATH. docs/development.md says where to get it.")
    return found


class Postgres:
    """It has PostgreSQL's default of 100 connections."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self._as: dict[str, Any] = {"cwd": folder}
        folder.mkdir(mode=0o700)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        options = "--username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync"
        subprocess.run(
            [program("initdb"), *options.split(), "."], check=True, capture_output=True, **self._as
        )
        self.start()

    def start(self) -> None:
        # Without fsync a commit still outlives the server's crash, though not the machine's.
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen([program("postgres"), "-D", ".", *options], **quiet, **self._as)
        eventually(self._answers, "a service to start")

    def revive(self) -> None:
        """It gives up when it has no room to recover in."""
        eventually(lambda: self._answers() or self._process.poll() is not None, "PostgreSQL to recover")
        if self._process.poll() is not None:
            self.start()

    def crash(self) -> None:
        """An immediate shutdown: no checkpoint, and recovery from the log at the next start."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def _answers(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


class RedisServer:
    """It saves nothing, so a restart loses every queued task, group and cached value."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self) -> None:
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen([program("redis-server"), *options], stdout=subprocess.DEVNULL)
        eventually(self._answers, "a service to start")

    def crash(self) -> None:
        self._process.kill()
        self._process.wait()

    def _answers(self) -> bool:
        with suppress(RedisError), Redis.from_url(self.url) as redis:
            return bool(redis.ping())
        return False
