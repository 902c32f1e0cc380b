import stat
import subprocess
import sys

import openai

from agent.llm.embedded.process import PACKAGE_ROOT
from tests.agent.llm.embedded.calls import client, ready
from tests.waiting import wait_for

HOLDER = """
import pathlib, sys, threading
from agent.llm.embedded.runtime import EmbeddedModel
model = EmbeddedModel(sys.argv[1], window=None, threads=1, tools=None, share_file=pathlib.Path(sys.argv[2]))
model.start()
print(model.wait(threading.Event()).key, flush=True)
sys.stdin.read()
"""


def answers(served):
    try:
        return bool(client(served).models.list().data)
    except openai.APIConnectionError:
        return False


def test_a_second_process_uses_the_holder_until_it_is_killed(embedded, tiny_gguf, tmp_path):
    path, share_file = tiny_gguf(), tmp_path / "model.json"
    command = [sys.executable, "-c", HOLDER, path, share_file]
    with subprocess.Popen(command, cwd=PACKAGE_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        key = holder.stdout.readline().decode().strip()
        model = embedded(path)
        theirs = ready(model)
        assert theirs.key == key
        assert answers(theirs)
        assert stat.S_IMODE(share_file.stat().st_mode) == 0o600
        holder.kill()
    own = ready(model)
    assert own.key != key
    assert answers(own)
    wait_for(lambda: own.url == theirs.url or not answers(theirs))


def test_a_file_without_a_live_holder_is_not_believed(embedded, tiny_gguf, tmp_path):
    model, share_file = embedded(tiny_gguf()), tmp_path / "model.json"
    old = ready(model)
    stale = share_file.read_bytes()
    model.stop()
    assert not share_file.exists()
    share_file.write_bytes(stale)
    assert ready(model).key != old.key


def test_another_choice_gets_its_own_server_and_nobody_else_stops_the_holder(embedded, tiny_gguf):
    path = tiny_gguf()
    held = ready(embedded(path))
    other, follower = embedded(tiny_gguf("other")), embedded(path)
    assert ready(other).name == "other"
    assert ready(follower) == held
    other.stop()
    follower.stop()
    assert ready(embedded(path)) == held
    assert answers(held)
