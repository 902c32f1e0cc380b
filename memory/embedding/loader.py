"""Loads the configured embedder once in each process, in the background."""

import logging
import threading
import time

from django.conf import settings

from memory.embedding import files
from memory.embedding.model import Embedder, EmbedderUnavailable

logger = logging.getLogger(__name__)

RETRY_SECONDS = 120


class _Load:
    """One attempt to load an embedder."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.name = files.name_of(source)
        self.embedder: Embedder | None = None
        self.problem = f"The embedder {source} is still downloading."
        self.failed_at = float("inf")
        self.left_disk = threading.Event()  # it has ended, or turned to the network
        self.ended = threading.Event()
        threading.Thread(target=self._run, name="embedder", daemon=True).start()

    def _run(self) -> None:
        try:
            found = files.on_disk(self.source)
            if found is None:
                self.left_disk.set()
                found = files.download(self.source)
            self.embedder = Embedder(self.name, found)
        except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            self.problem = f"The embedder {self.source} could not be loaded: {cause.rstrip('.')}."
            self.failed_at = time.monotonic()
            logger.warning("%s Recall runs on words alone.", self.problem)
        finally:
            self.ended.set()
            self.left_disk.set()


_lock = threading.Lock()
_load: _Load | None = None


def _current() -> _Load:
    global _load  # noqa: PLW0603
    source = settings.KAIRO_EMBEDDER
    if not source:
        raise EmbedderUnavailable("No embedder is set.")
    with _lock:
        if _load is None or _load.source != source or time.monotonic() > _load.failed_at + RETRY_SECONDS:
            _load = _Load(source)
        return _load


def warm() -> None:
    """Starts loading the embedder, and downloading it if need be. Returns at once."""
    if settings.KAIRO_EMBEDDER:
        _current()


def embedder_name() -> str:
    """The label of current vectors, or "" with no embedder. It loads nothing."""
    source, load = settings.KAIRO_EMBEDDER, _load
    if load and load.source == source:
        return load.name
    return files.name_of(source) if source else ""


def loaded_embedder() -> Embedder | None:
    """The embedder, if it is ready. It neither loads nor waits."""
    load = _load
    return load.embedder if load and load.source == settings.KAIRO_EMBEDDER else None


def get_embedder(*, await_download: bool = False) -> Embedder:
    """The embedder, or `EmbedderUnavailable`. It always waits for a load from disk."""
    load = _current()
    (load.ended if await_download else load.left_disk).wait()
    if load.embedder is None:
        raise EmbedderUnavailable(load.problem)
    return load.embedder
