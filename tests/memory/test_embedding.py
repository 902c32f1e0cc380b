import threading
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from memory.embedding import backlog, embed_pending, files, get_embedder, loader, pending_count, warm
from memory.models import Passage
from memory.recall import rank
from memory.tasks import embed_backlog


@pytest.fixture
def folder(embedder, tmp_path):
    """The same model as a local folder, which counts as another embedder."""
    found = files.on_disk(embedder.name)
    (tmp_path / "tokenizer.json").symlink_to(found.tokenizer)
    (tmp_path / "model.onnx").symlink_to(found.model)
    return str(tmp_path)


def test_the_newest_passages_are_embedded_first(persona, say, embedder, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 1)
    say("Older", "Newer")
    assert (embed_pending(), pending_count([persona])) == (1, 1)
    done = Passage.objects.get(embedder=embedder.name)
    assert done.memory.text == "Newer"
    assert np.allclose(done.vector, embedder.embed("Newer"), atol=1e-3)


def test_the_task_works_until_nothing_is_left(persona, say, embedder, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 2)
    say(*"abcde")
    embed_backlog()
    assert pending_count([persona]) == 0


def test_a_leased_passage_is_left_alone_until_the_lease_ends(persona, say, embedder):
    say("Hello")
    Passage.objects.update(leased_until=timezone.now() + timedelta(minutes=1))
    assert (embed_pending(), pending_count([persona])) == (0, 1)
    Passage.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    assert embed_pending() == 1


def test_nothing_is_pending_without_an_embedder(persona, say, no_embedder):
    say("Hello")
    assert (pending_count([persona]), embed_pending()) == (0, 0)


@pytest.mark.parametrize("size", [384, 8])
def test_another_embedders_vectors_are_never_used_and_get_replaced(persona, say, settings, folder, size):
    say("My dog is Biscuit")
    embed_pending()
    assert rank(persona, "what's my pet called?").hits
    Passage.objects.update(vector=Passage.objects.get().vector[:size])
    settings.KAIRO_EMBEDDER = folder
    recall = rank(persona, "what's my pet called?")
    assert (recall.hits, pending_count([persona])) == ([], 1)
    assert "still being embedded" in recall.degraded
    embed_backlog()
    assert rank(persona, "what's my pet called?").hits[0].text == "My dog is Biscuit"


def test_a_broken_embedder_is_named_and_loses_nothing(persona, say, settings, tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.onnx").write_text("not a model")
    settings.KAIRO_EMBEDDER = str(tmp_path)
    say("A tulip")
    embed_backlog()
    recall = rank(persona, "tulip")
    assert f"{tmp_path} could not be loaded" in recall.degraded
    assert (recall.hits[0].text, pending_count([persona])) == ("A tulip", 1)


def test_recall_does_not_wait_for_a_download(persona, say, settings, embedder, monkeypatch):
    found, arrived = files.on_disk(embedder.name), threading.Event()
    monkeypatch.setattr(files, "download", lambda source: arrived.wait() and found)
    settings.KAIRO_EMBEDDER = "example/slow"
    say("A tulip")
    warm()
    recall = rank(persona, "tulip")
    arrived.set()
    assert recall.hits
    assert "still downloading" in recall.degraded
    assert get_embedder(await_download=True).name == "example/slow"


def test_cached_files_need_no_download(embedder, monkeypatch):
    monkeypatch.setattr(loader, "_load", None)
    monkeypatch.delattr(files, "download")
    assert get_embedder() is not embedder
