from datetime import UTC, date, datetime
from statistics import mean
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.context.gate.questions import Asking, asking_in
from agent.context.gate.topics import topic_of
from benchmarks.reading.labelled import HELD_OUT, labelled
from kairo_core.dates.periods import named_time
from tests.memory.conftest import embedder, no_embedder  # noqa: F401

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2024, 3, 1, 23, 55, tzinfo=UTC)  # Saturday 2 March there


@pytest.mark.parametrize(
    ("reader", "found", "tripped"), [("embedder", 0.9, 0.05), ("no_embedder", 0.75, 0.06)]
)
def test_the_gate_keeps_its_scores_without_a_database(request, reader, found, tripped):
    request.getfixturevalue(reader)
    trips = {"asks": [], "other": []}
    for text, label in labelled(HELD_OUT, "asking"):
        trips[label].append(asking_in(text) is not None)
    assert mean(trips["asks"]) >= found
    assert mean(trips["other"]) <= tripped


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("Worüber haben wir gestern gesprochen?", "2024-03-01"),
        ("¿Qué te dije la semana pasada?", "2024-02-19"),
        ("Что я говорил 3 дня назад?", "2024-02-28"),
        ("我们前天聊了什么？", "2024-02-29"),
        ("Qu'ai-je dit en janvier ?", "2024-01-01"),
    ],
)
def test_a_time_is_read_in_other_languages(words, day):
    assert named_time(words, NOW, TOKYO, about_the_past=True).since.date() == date.fromisoformat(day)


def test_a_name_that_is_a_month_elsewhere_is_no_time():
    assert named_time("What would Marco or Julio like?", NOW, TOKYO) is None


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
    assert "say" not in topic_of(Asking(f"what did I say about {text} {time}", ""), NOW, TOKYO).words
