"""Finds an embedder's files, in a folder or on the model hub."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

TOKENIZER = "tokenizer.json"
MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # int8 first


@dataclass(frozen=True)
class Files:
    tokenizer: Path
    model: Path


def name_of(source: str) -> str:
    """What vectors are labelled with. A folder's name changes with its model file, as its vectors would."""
    folder = Path(source).expanduser()
    if not folder.is_dir() or not (files := on_disk(source)):
        return source[-200:]
    stat = files.model.stat()
    return f"{folder.name[:150]}@{zlib.crc32(f'{stat.st_size} {stat.st_mtime_ns}'.encode()):08x}"


def on_disk(source: str) -> Files | None:
    """The files, if they can be had without the network."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return _gather(lambda name: folder / name if (folder / name).is_file() else None)
    return _gather(partial(_cached, source))


def download(source: str) -> Files:
    files = None if Path(source).expanduser().is_dir() else _gather(partial(_fetched, source))
    if files is None:
        raise FileNotFoundError(f"it needs {TOKENIZER} and one of {', '.join(MODELS)}")
    return files


def _gather(find: Callable[[str], Path | None]) -> Files | None:
    tokenizer = find(TOKENIZER)
    model = next(filter(None, map(find, MODELS)), None) if tokenizer else None
    return Files(tokenizer, model) if tokenizer and model else None


def _cached(repo: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repo, name)
    return Path(path) if isinstance(path, str) else None


def _fetched(repo: str, name: str) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(repo, name))
    except RemoteEntryNotFoundError:
        return None
