from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.context.gate.questions import asking_in
from agent.context.gate.topics import topic_of
from benchmarks.gate.batches import BATCHES, labelled

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2024, 3, 1, 23, 55, tzinfo=UTC)  # Saturday 2 March there


@pytest.mark.parametrize("batch", BATCHES, ids=lambda path: path.stem)
def test_the_gate_keeps_its_scores_without_a_database(batch):
    questions, chat = labelled(batch)
    assert sum(map(bool, map(asking_in, questions))) >= 0.9 * len(questions) > 0
    assert sum(map(bool, map(asking_in, chat))) <= 0.02 * len(chat)


def test_a_question_at_either_end_of_a_long_message_is_read():
    filler, question = "The build is slow. " * 50_000, "What did I say about the roof? "
    for message in (filler + question, question + filler):
        assert topic_of(asking_in(message), NOW, TOKYO).words == ("roof",)


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("yesterday", "2024-03-01", "2024-03-02"),
        ("the day before yesterday", "2024-02-29", "2024-03-01"),
        ("this morning", "2024-03-02", "2024-03-03"),
        ("tuesday", "2024-02-27", "2024-02-28"),
        ("last weekend", "2024-02-24", "2024-02-26"),
        ("last week", "2024-02-19", "2024-02-26"),
        ("two days ago", "2024-02-29", "2024-03-01"),
        ("a few days ago", "2024-02-25", "2024-03-02"),
        ("in the past 3 days", "2024-02-28", "2024-03-03"),
        ("last March", "2023-03-01", "2023-04-01"),
        ("since January", "2024-01-01", "2024-03-03"),
        ("on May 7th, 2023", "2023-05-07", "2023-05-08"),
        ("on 2023-05-07", "2023-05-07", "2023-05-08"),
        ("in 2022", "2022-01-01", "2023-01-01"),
    ],
)
def test_a_named_time_is_read_in_the_users_zone_and_is_no_topic(words, since, until):
    topic = topic_of(asking_in(f"What did I say about the roof {words}?"), NOW, TOKYO)
    assert (topic.time.since.date(), topic.time.until.date()) == tuple(
        map(date.fromisoformat, (since, until))
    )
    assert (topic.words, topic.time.since.tzinfo) == (("roof",), TOKYO)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.text(max_size=20), st.sampled_from(["", "999 years ago", "on 31 February", "in 2024-99-99", "a.b"]))
def test_any_topic_can_be_read(text, time):
    assert topic_of(asking_in(f"what did I say about {text} {time}"), NOW, TOKYO).role == "user"
