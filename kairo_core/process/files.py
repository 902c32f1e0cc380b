"""Writes a file that the user will rely on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from kairo_core.errors import Refused


@contextmanager
def whole_file(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    """The file is private, and takes its name only when all of it is on the disk."""
    if path.exists() and not path.is_file():
        raise Refused(f"{path} is not a file. Give the name of a file to write.")
    if path.exists() and not replace:
        raise Refused(f"{path} exists. Choose another name, or replace it with --force.")
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")
    with NamedTemporaryFile(dir=path.parent, prefix=".kairo-", suffix=".partial", delete=False) as file:
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
