from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from kairo_core.dates.periods import period_in
from kairo_core.errors import OverLimit
from kairo_core.models import Persona
from memory.embedding import embed_pending
from memory.models import Kind, Memory
from memory.recall import Exclusion, catalogue, rank
from memory.search_index import announce, index, next_version

BOILER = "My boiler is a Vitodens 100."


@pytest.fixture(params=["embedder", "no_embedder"])
def either(request):
    request.getfixturevalue(request.param)


def brought(persona, query, **options):
    embed_pending()
    return [hit.text for hit in rank(persona, query, **options).hits if hit.relevant]


def write(persona, kind, text):
    with transaction.atomic():
        version = next_version(persona.pk)
        index(persona.pk, [Memory.objects.create(persona=persona, kind=kind, text=text)], version)


def test_a_fact_is_found_in_a_store_of_two_messages(persona, say, either):
    say(BOILER, "Noted.")
    assert brought(persona, "Which boiler do I have?")[0] == BOILER


def test_a_fact_is_found_among_thousands_with_only_some_embedded(persona, say, either):
    say(BOILER, "Noted.")
    say(*(f"I have {number} tulips in bed {number % 7}." for number in range(2000)))
    assert brought(persona, "Which boiler do I have?")[0] == BOILER


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("My dog is Biscuit", "what's my pet called?"),
        ("My name is Ana.", "What's my name?"),
        ("I just moved to Porto.", "Where do I live?"),
    ],
)
def test_a_fact_is_found_by_its_meaning(persona, say, embedder, fact, question):
    say(BOILER, "Noted.")
    say(fact, "Lovely.")
    assert brought(persona, question)[0] == fact


@pytest.mark.parametrize(
    "message", ["Hello!", "thanks, that's great", "How do black holes form?", "???", "the"]
)
def test_greetings_and_unrelated_chat_bring_nothing(persona, say, either, message):
    say("Hello!", "Hello, how are you?", BOILER, "Thanks, that's great to know.")
    assert brought(persona, message) == []


def test_earlier_askings_do_not_bury_the_fact(persona, say, either):
    say(BOILER, "Noted.")
    for _ in range(80):
        say("Which boiler do I have?")
    while embed_pending():
        pass
    assert brought(persona, "Which boiler do I have?")[0] == BOILER


def test_i_means_the_user_and_you_the_assistant(persona, say, either):
    say("Green is the best colour.", "Blue is the best colour.")
    assert brought(persona, "Do you remember which colour I think is best?")[0].startswith("Green")
    assert brought(persona, "Which colour did you tell me was best?")[0].startswith("Blue")


def test_a_name_means_that_speaker(persona, say, either):
    say("I play the cello.", "I play the oboe.", speakers=("Ana", "Rui Costa"))
    assert brought(persona, "What does Rui play?")[0] == "I play the oboe."
    assert brought(persona, "what does ana play?")[0] == "I play the cello."


@pytest.fixture(params=["no embedder", "nothing embedded", "only others embedded", "embedded"])
def just_said(request, persona, say):
    """Whether a message brings a fact, at each stage of the fact's wait for its vector."""
    request.getfixturevalue("no_embedder" if request.param == "no embedder" else "embedder")

    def brings(fact, message):
        if request.param == "only others embedded":
            say("The train leaves at noon.", "Tulips like sun.", "I play the cello.")
            embed_pending()
        say(fact)
        if request.param == "embedded":
            embed_pending()
        return fact in [hit.text for hit in rank(persona, message).hits if hit.relevant]

    return brings


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        (BOILER, "Which boiler do I have?"),
        (BOILER, "Remember that my boiler is now a Worcester."),
        (BOILER, "We replaced the boiler with a Worcester Bosch Greenstar last week"),
        ("I work at Siemens as a welder.", "I no longer work there, I joined Bosch."),
        ("我下周要去东京出差", "我什么时候去东京？"),
    ],
)
def test_a_question_or_an_update_brings_the_fact_with_or_without_its_vector(just_said, fact, message):
    assert just_said(fact, message)


@pytest.mark.parametrize(
    ("fact", "message"),
    [(BOILER, "Remember that my sister is now in Leeds."), ("我下周要去东京出差", "黑洞是怎么形成的？")],
)
def test_being_an_update_or_in_the_same_script_is_not_enough(just_said, fact, message):
    assert not just_said(fact, message)


def test_a_long_message_gives_one_hit_with_its_best_passage(persona, say, either):
    filler = "The weather stayed mild all week. " * 60
    say(f"{filler}The boiler serial is ZX-48213-Q7. {filler}")
    [passage] = brought(persona, "boiler serial 48213")
    assert "ZX-48213-Q7" in passage
    assert len(passage) < len(filler)


def test_a_note_competes_with_messages_and_a_journal_does_not(persona, say, either):
    say("Boilers are dull.", "Boilers need a service each year.", "So boilers cost money.", "They do.")
    write(persona, Kind.NOTE, "The user's boiler is a Vitodens 100.")
    write(persona, Kind.JOURNAL, "Which boiler? I have a Vitodens in mind.")
    found = brought(persona, "Which boiler do I have?")
    assert "The user's boiler is a Vitodens 100." in found[:2]
    assert not any("in mind" in text for text in found)


@pytest.mark.parametrize("column", ["forgotten_at", "superseded_at"])
def test_forgotten_and_superseded_memories_are_left_out(persona, say, either, column):
    say(BOILER)
    assert brought(persona, "boiler")
    Memory.objects.update(**{column: timezone.now()})
    announce(Memory.objects.all(), next_version(persona.pk))
    assert rank(persona, "boiler").hits == []


def test_what_the_prompt_holds_is_left_out(persona, say, no_embedder):
    first, *_ = say("tulip one", "tulip two", "tulip three")
    held = Exclusion(first.thread, 2)
    assert sorted(brought(persona, "tulip", exclude=held)) == ["tulip one", "tulip two"]
    assert brought(persona, "tulip", only=Memory.objects.filter(position=2)) == ["tulip three"]


def test_age_breaks_ties_but_does_not_beat_a_better_match(persona, say, either):
    say(BOILER, at=timezone.now() - timedelta(days=7300))
    say("I live in Oslo.", at=timezone.now() - timedelta(days=1))
    say("I live in Oslo.", at=timezone.now() - timedelta(days=900))
    say("My neighbour's boiler is noisy.")
    assert brought(persona, "Is my boiler a Vitodens?")[0] == BOILER
    newer, older = rank(persona, "Oslo", limit=2).hits
    assert newer.said_at > older.said_at


def test_each_persona_recalls_only_its_own_even_when_the_cache_is_full(persona, say, either, monkeypatch):
    monkeypatch.setattr(catalogue, "CACHE_BYTES", 0)
    other = Persona.objects.create(owner=persona.owner, slug="other", name="Other")
    say(BOILER)
    say("My boiler is a Baxi.", to=other)
    assert [brought(each, "boiler") for each in (persona, other)] == [[BOILER], ["My boiler is a Baxi."]]
    assert len(catalogue._catalogues) == 1


def test_a_catalogue_kept_up_to_date_ranks_like_a_fresh_one(persona, say, either):
    for number in range(12):
        say(f"Tulip bed {number}?", "Tulips like sun. " * 9 * number or "No")
        brought(persona, "tulip sun")
    now = timezone.now()
    kept = rank(persona, "tulip sun", now=now)
    catalogue._catalogues.clear()
    assert [hit.score for hit in rank(persona, "tulip sun", now=now).hits] == pytest.approx(
        [hit.score for hit in kept.hits], abs=1e-3
    )


def test_recall_makes_a_few_queries_and_writes_nothing(persona, say, either):
    say(BOILER)
    brought(persona, "boiler")
    with CaptureQueriesContext(connection) as queries:
        rank(persona, "boiler")
    assert len(queries) <= 5
    assert all(query["sql"].lstrip().startswith("SELECT") for query in queries)


def test_without_an_embedder_recall_says_so(persona, no_embedder):
    assert "words alone" in rank(persona, "boiler").degraded


def test_a_query_may_have_two_thousand_characters(persona, say, either):
    say(BOILER)
    query = " ".join(f"w{number}" for number in range(600))[:1993] + " boiler"
    assert rank(persona, query).hits[0].text == BOILER
    with pytest.raises(OverLimit, match="2,000"):
        rank(persona, query + "s")


@pytest.mark.parametrize(
    ("text", "start", "days"),
    [
        ("yesterday", (2024, 3, 1), 1),
        ("on 7th May, 2023", (2023, 5, 7), 1),
        ("on 2023-05-07", (2023, 5, 7), 1),
        ("in May", (2023, 5, 1), 31),
        ("October 2021", (2021, 10, 1), 31),
        ("last week", (2024, 2, 19), 7),
        ("two months ago", (2024, 1, 1), 31),
        ("on Tuesday", (2024, 2, 27), 1),
    ],
)
def test_a_named_time_is_read_in_the_users_zone(text, start, days):
    tokyo = ZoneInfo("Asia/Tokyo")
    begins = datetime(*start, tzinfo=tokyo).timestamp()
    assert period_in(text, datetime(2024, 3, 1, 23, 55, tzinfo=UTC), tokyo) == (
        begins,
        begins + days * 86_400,
    )


@pytest.mark.parametrize("text", ["May I ask?", "31 February 2023", "2023-13-45"])
def test_what_names_no_time_gives_no_period(text):
    assert period_in(text, timezone.now(), UTC) is None


def test_a_named_month_lifts_what_was_said_then(persona, say, either):
    for month, dish in enumerate(["soup", "pasta", "curry"], 1):
        say(f"I cooked {dish}.", at=datetime(2024, 3 * month, 9, tzinfo=UTC))
    assert brought(persona, "What did I cook in March 2024?")[0] == "I cooked soup."
