import pytest
from django.db import OperationalError

from frames.rules import bounds
from frames.store import settlement
from kairo_core.ledger import book
from tests.chatting import in_threads
from tests.model_server import Pause, authors, says_slowly


@pytest.fixture
def chat(idle_chat):
    yield idle_chat
    assert idle_chat.faults() == []


def settle_at_once(chat, keys):
    """Every turn has begun on the same frame, and authored its field, before any may end."""
    pauses = [Pause() for _ in keys]
    started = [
        chat.start(f"Turn {n}.", authors("goal", key, f"value {n}"), says_slowly("Done", pause))
        for n, (key, pause) in enumerate(zip(keys, pauses, strict=True))
    ]
    for pause in pauses:
        pause.wait_reached()
    for pause in pauses:
        pause.release()
    turns = [future.result() for future in started]
    assert {turn["status"] for turn in turns} == {"accepted"}
    frames = chat.rows("~/frames/")
    assert [frame["previous"] for frame in frames] == [*(frame["revision"] for frame in frames[1:]), 0]
    assert len(frames) == len(keys)


def test_sixteen_sessions_with_their_own_keys_all_keep_them(chat):
    settle_at_once(chat, [str(n) for n in range(16)])
    assert set(chat.fields("goals")) == {str(n) for n in range(16)}


def test_of_sixteen_sessions_with_one_key_the_latest_cause_wins(chat):
    settle_at_once(chat, ["k"] * 16)
    written = chat.deltas(key="k", decision="applied")
    assert chat.fields("goals")["k"]["value"] == written[-1]["value"]
    losers = [row["value"] for row in chat.deltas(key="k", decision="conflict")]
    assert sorted(losers) == sorted(row["value"] for row in written[:-1])


def test_racing_commits_never_store_a_frame_past_its_cap(chat, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_DURABLE", 4)
    settle_at_once(chat, [str(n) for n in range(16)])
    frames = [chat.frame(revision=frame["revision"])["fields"] for frame in chat.rows("~/frames/")]
    assert [sum(field["dimension"] == "goals" for field in fields) for fields in frames] == [
        *[4] * 13,
        3,
        2,
        1,
    ]
    assert len(chat.deltas(reason="durable_cap")) == 12


def test_sixteen_corrections_at_once_all_stand(chat):
    def correct(n):
        return chat.post("~/frame/corrections/", dimension="goals", key=str(n), value="v", reason="Wrong.")

    assert len({frame["revision"] for frame in in_threads(correct, range(16))}) == 16
    assert len(chat.fields("goals")) == 16


@pytest.mark.parametrize(("failures", "status", "goals"), [(2, "accepted", {"k"}), (3, "failed", set())])
def test_a_failed_commit_is_retried_a_bounded_number_of_times(chat, monkeypatch, failures, status, goals):
    commit, left = settlement.commit, [OperationalError("database is locked")] * failures

    def failing(*args):
        frame = commit(*args)
        if left:
            raise left.pop()
        return frame

    monkeypatch.setattr(book, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(settlement, "commit", failing)
    turn = chat.say("Hello.", authors("goal", "k", "v"))
    assert (turn["status"], set(chat.fields("goals"))) == (status, goals)
    assert sum(row["decision"] in ("committed", "discarded") for row in chat.deltas(turn)) == 1
