import random
from datetime import UTC, datetime, timedelta
from itertools import combinations, count
from uuid import uuid4

from frames.rules import channels, reliability
from frames.rules.channels import View
from frames.rules.values import Address, Field, Place, Provenance
from frames.rules.vocabulary import Dimension, Kind, Source
from tests.model_server import authors, calls, says

NOW = datetime(2026, 1, 15, 12, tzinfo=UTC)
PLACE = Place(uuid4())
HERE = f"session:{PLACE.session}"

_revisions = count(1)


def field(dimension, key, value="set", *, scope="global", source=Source.PRESENT_USER_EVENT, age=0, **more):
    provenance = Provenance(source, "test", NOW - timedelta(seconds=age), **more)
    return Field(Address(Dimension(dimension), key, scope), value, provenance, next(_revisions))


def view(*fields):
    return View.of({made.address: made for made in fields}, PLACE, NOW)


def ranked(frame, scores):
    return channels.rank_memories(frame, list(scores), str, scores.get)


def ordered(frame, *tools):
    return channels.order_tools(frame, tools, str, str)


def test_the_projection_has_twelve_of_a_dimension_by_authority_then_recency_then_key():
    weak = field("attention", "weak", source=Source.MODEL_REASONING)
    strong = field("attention", "strong", source=Source.SYSTEM, age=500)
    old = field("attention", "a-old", age=100)
    tied = [field("attention", f"tied {letter}") for letter in "abcdefghij"]
    assert channels.project(view(weak, old, *tied[::-1], strong)) == [strong, *tied, old]


def test_a_narrow_scope_shadows_a_wide_one_and_active_memories_are_not_shown():
    narrow = field("beliefs", "home", "Porto", scope=HERE)
    frame = view(narrow, field("beliefs", "home", "Oslo"), field("active_memories", "memory:1"))
    assert channels.project(frame) == [narrow]


def test_no_channel_sees_a_field_of_another_session_or_one_that_has_decayed():
    frame = view(
        field("attention", "gardens", scope=f"session:{uuid4()}"),
        field("attention", "garden", age=4000, half_life=1000),
        field("affect", "valence", "0.9", scope=f"workspace:{uuid4()}"),
    )
    assert channels.project(frame) == []
    assert (
        ranked(frame, {"trains": 1, "gardens": 1})
        == ordered(frame, "trains", "gardens")
        == ["trains", "gardens"]
    )
    assert channels.rank_focus(frame, ["trains", "gardens"], str) == ["trains", "gardens"]
    assert channels.temperature(frame) == channels.BASE_TEMPERATURE


def test_nearness_of_scores_does_not_depend_on_where_their_zero_is():
    frame = view(field("attention", "gardens"))
    for zero in (-40, -1, 0, 0.05, 40):
        assert ranked(frame, {"trains": zero, "gardens": zero - 0.1}) == ["gardens", "trains"]
        assert ranked(frame, {"trains": zero, "gardens": zero - 0.3}) == ["trains", "gardens"]


def test_no_amount_of_attention_lifts_a_memory_past_a_clearly_better_one():
    chance, topics = random.Random(0), [f"topic{number}" for number in range(30)]
    for _ in range(100):
        frame = view(*(field("attention", topic) for topic in chance.sample(topics, 20)))
        scores = {
            " ".join(chance.sample(topics, chance.randint(1, 30))): chance.uniform(-1, 1) for _ in range(8)
        }
        order = ranked(frame, scores)
        assert sorted(order) == sorted(scores)
        assert all(
            scores[later] - scores[earlier] < channels.NEAR_EQUAL for earlier, later in combinations(order, 2)
        )


def test_a_goal_pulls_a_memory_but_the_task_that_every_turn_has_does_not():
    task = field("goals", "foreground task", "answer the user", scope="turn")
    goal = field("goals", "hobby", "grow tomatoes", scope="turn", kind=Kind.GOAL)
    scores = {"trains": 1, "the user manual": 1, "tomatoes": 1}
    assert ranked(view(task, goal), scores) == ["tomatoes", "trains", "the user manual"]


def test_attention_and_then_reliability_order_the_tools_and_add_none():
    failing = field("actions", reliability.key_of("mail"), str(reliability.Record(0, 4)))
    attention = [field("attention", "mail"), field("attention", "shell")]
    assert ordered(view(), "mail", "maps", "notes") == ["mail", "maps", "notes"]
    assert ordered(view(failing), "mail", "maps", "notes") == ["maps", "notes", "mail"]
    assert ordered(view(failing, *attention), "maps", "mail", "notes") == ["mail", "maps", "notes"]


def test_a_goal_brings_a_related_question_into_focus_but_not_itself():
    frame = view(field("goals", "trip", "visit Lisbon"))
    candidates = ["mend the bike", "visit Lisbon", "is Lisbon hilly"]
    assert channels.rank_focus(frame, candidates, str) == ["is Lisbon hilly", "mend the bike", "visit Lisbon"]


def test_affect_moves_the_temperature_within_its_bound():
    levels = ("-1", "-0.5", "0", "0.5", "1")
    frames = [
        view(field("affect", "valence", v), field("affect", "arousal", a)) for v in levels for a in levels
    ]
    temperatures = [channels.temperature(frame) for frame in frames]
    assert (min(temperatures), max(temperatures)) == (0.5, 0.7)


def test_the_trace_shows_what_each_channel_did_to_the_request(idle_chat):
    chat, session = idle_chat, idle_chat.session()
    goal = authors("goal", "trip", "plan the Lisbon trip")
    chat.say("Hello.", goal, calls("working_note", kind="attend", topic="trip"), says("Hi."), session=session)
    call = chat.trace(chat.say("What wonderful, lovely news!", session=session))["calls"][0]
    moved, request = call["channels"], chat.model.requests[-1]
    parts = {part["name"]: part for part in call["contributions"]}
    assert moved["projection"] == len(parts["state"]["provenance"]) > 0
    assert moved["memories"] == []
    assert moved["tools"] == [tool["function"]["name"] for tool in request["tools"]]
    assert moved["focus"] == parts["focus"]["provenance"]
    assert "Lisbon" in parts["focus"]["text"]
    assert moved["temperature"] == request["temperature"] > channels.BASE_TEMPERATURE
