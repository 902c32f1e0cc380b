"""One of Kairo's processes, which can be killed and started again."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread

from tests.kairo_site.installation import ROOT

GREETINGS = {"web": "Ctrl-C", "worker": " ready.", "beat": "beat: Starting"}


class Process:
    """Its output is read through a pipe, so that a full disk loses none of it."""

    def __init__(self, name: str, command: Sequence[str], env: Mapping[str, str], port: int = 0) -> None:
        self.name, self.role, self.port = name, name.rstrip("0123456789"), port
        self.log: list[str] = []
        self._command, self._env = command, env
        self.start()

    def start(self) -> None:
        self._popen = subprocess.Popen(
            self._command,
            cwd=ROOT,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self._first_line = len(self.log)
        Thread(target=self._read, args=(self._popen,), daemon=True).start()

    def _read(self, popen: subprocess.Popen[str]) -> None:
        assert popen.stdout
        with popen.stdout as lines:
            for line in lines:
                self.log.append(line)

    @property
    def pid(self) -> int:
        return self._popen.pid

    @property
    def has_exited(self) -> bool:
        return self._popen.poll() is not None

    def children(self) -> list[int]:
        """It reads Linux's /proc."""
        with suppress(FileNotFoundError):
            return [
                int(pid) for pid in Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
            ]
        return []

    def is_up(self) -> bool:
        if self.has_exited:
            raise RuntimeError(f"{self.name} has exited:\n{''.join(self.log[-30:])}")
        return any(GREETINGS[self.role] in line for line in self.log[self._first_line :])

    def kill(self) -> None:
        """`kill -9`, with its children."""
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self._popen.wait()

    def cpu_seconds(self) -> float:
        """Of all its threads, and of its children."""
        stats = (Path(f"/proc/{pid}/stat").read_text() for pid in (self.pid, *self.children()))
        ticks = (int(field) for stat in stats for field in stat.rpartition(")")[2].split()[11:13])
        return sum(ticks) / os.sysconf("SC_CLK_TCK")

    def status(self, name: str) -> int:
        """A number from /proc, such as VmRSS in kB, or Threads."""
        lines = dict(line.split(":", 1) for line in Path(f"/proc/{self.pid}/status").read_text().splitlines())
        return int(lines[name].split()[0])
