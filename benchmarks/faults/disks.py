"""Two ways to leave Kairo no room to write."""

import os
import resource
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.rig.deployment import Deployment

TMPFS_SIZE = "1g"


@contextmanager
def tmpfs_on(folder: Path) -> Iterator[None]:
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={TMPFS_SIZE},mode=755", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder: Path) -> Iterator[None]:
    """Takes all the space of the tmpfs, which holds the home and PostgreSQL's data."""
    assert folder.is_mount()
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        for size in (2**24, 2**12):
            with suppress(OSError):
                while True:
                    os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, size)
    try:
        yield
    finally:
        ballast.unlink()


@contextmanager
def size_limited(kairo: Deployment) -> Iterator[None]:
    """Makes every write of Kairo's processes to a file fail. It needs no privilege, and spares PostgreSQL."""
    _limit_file_size(kairo, 0)
    try:
        yield
    finally:
        _limit_file_size(kairo, resource.getrlimit(resource.RLIMIT_FSIZE)[0])


def _limit_file_size(kairo: Deployment, most: int) -> None:
    for process in kairo.processes:
        for pid in (process.pid, *process.children()):
            with suppress(ProcessLookupError):
                resource.prlimit(
                    pid, resource.RLIMIT_FSIZE, (most, resource.getrlimit(resource.RLIMIT_FSIZE)[1])
                )
