from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.peers.process import Contender, installed, running

NAME = "Kernle 0.15.0"


def kernle(folder: Path) -> AbstractContextManager[Contender]:
    """Kernle with its stack in `folder`, on SQLite and with no syncing."""
    return running(
        "benchmarks.peers.kernle.driver",
        python=installed("kernle", ["kernle==0.15.0"]),
        env={"KERNLE_DATA_DIR": str(folder), "KERNLE_AUTO_SYNC": "false"},
    )
