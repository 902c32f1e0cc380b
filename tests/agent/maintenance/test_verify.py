from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from agent.maintenance.verify.verdict import verdict_on
from agent.models import Call, Exposure, Message, Session, Turn
from archive.models import Entry, Transcript
from archive.transcripts import path_of
from frames.models import Candidate, Delta, FieldVersion, Frame
from kairo_core.ledger.book import ledger
from kairo_core.models import AppendOnly, Text
from memory.models import Memory
from tests.model_server import authors, says


def verify(*arguments):
    out = StringIO()
    call_command("verify", *arguments, stdout=out)
    return out.getvalue()


def remove(row):
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {row._meta.db_table} WHERE {row._meta.pk.column} = %s", [row.pk])


@pytest.fixture
def history(chat):
    chat.say("I keep bees.", authors("belief", "hobby", "bees", "I keep bees"), says("Sweet."))
    chat.settle()
    return chat


def test_an_untouched_persona_verifies_and_continues_from_a_noted_head(history):
    head = verify().split()[-1]
    history.say("And hens.")
    assert "continues from the noted head" in verify("--against", head)
    with pytest.raises(CommandError, match="No chain has the noted head"):
        verify("--against", head[:-1] + ("0" if head[-1] != "0" else "1"))
    with pytest.raises(CommandError, match="A head is"):
        verify("--against", "yesterday")


def test_an_altered_row_is_named(history):
    delta = Delta.objects.get(dimension="beliefs")
    Delta.objects.filter(pk=delta.pk).update(source="system")
    with pytest.raises(CommandError, match=f"delta {delta.seq} was altered"):
        verify()


def test_a_removed_row_is_named(history):
    delta = Delta.objects.filter(dimension="attention").first()
    remove(delta)
    with pytest.raises(CommandError, match=f"row {delta.seq} was removed"):
        verify()


def test_reordered_rows_are_named(history):
    first, second = Delta.objects.filter(dimension="attention").order_by("seq")[:2]
    for row, seq in ((first, 10**6), (second, first.seq), (first, second.seq)):
        Delta.objects.filter(pk=row.pk).update(seq=seq)
    with pytest.raises(CommandError, match=f"delta {first.seq} was altered or moved"):
        verify()


def test_altered_words_are_named(history):
    text = Message.objects.earliest("seq").text
    Text.objects.filter(pk=text.pk).update(body="I keep wasps.")
    with pytest.raises(CommandError, match=f"text {text.number} was altered"):
        verify()


def test_a_swapped_prompt_part_is_named(history):
    call = Call.objects.earliest("seq")
    part, other = Text.objects.get(number=call.details["options"]), Message.objects.earliest("seq").text
    Text.objects.filter(pk=part.pk).update(body=other.body, salt=other.salt, digest=other.digest)
    with pytest.raises(CommandError, match=f"call {call.seq} no longer has the prompt"):
        verify()


@pytest.mark.parametrize(
    "tamper",
    [
        lambda: remove(FieldVersion.objects.get(delta__dimension="beliefs")),
        lambda: FieldVersion.objects.update(until=10**6),
        lambda: Frame.objects.update(digest="0" * 32),
    ],
)
def test_a_frame_that_the_ledger_does_not_give_is_named(history, tamper):
    tamper()
    with pytest.raises(CommandError, match="frame"):
        verify()


def test_a_rewritten_text_passes_only_with_its_receipt(history):
    text = Delta.objects.get(dimension="beliefs").value
    with ledger(history.persona) as book:
        receipt = book.rewrite({text: "[erased]"})
    assert "ok" in verify()
    assert history.fields("beliefs")["hobby"]["value"] == "[erased]"
    remove(receipt)
    with pytest.raises(CommandError):
        verify()


def test_a_damaged_transcript_is_named_and_repaired(history):
    path = path_of(history.persona, Message.objects.first().session.uid)
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"Sweet", b"Sour!"))
    with pytest.raises(CommandError, match="line 2 of"):
        verify()
    verify("--repair")
    assert path.read_bytes() == whole


def test_code_cannot_save_or_delete_a_ledger_row(history):
    for change in (Message.objects.first().save, Message.objects.first().delete):
        with pytest.raises(AppendOnly):
            change()


def test_columns_outside_the_chain_are_held_to_it(history):
    history.say("How did you decide that?", session=str(Session.objects.get().uid))
    history.say("And hens.")
    history.settle()
    turn, other = Turn.objects.earliest("pk"), Turn.objects.latest("pk")
    turns, sessions = Turn.objects.filter(pk=turn.pk), Session.everything.filter(pk=turn.session_id)
    forged = Message(
        persona=turn.persona, seq=10**6, hash=b"", session=turn.session, role="user", text=turn.question.text
    )
    tamperings = [
        ("another status", lambda: turns.update(status="failed")),
        ("another question or answer", lambda: turns.update(question=other.question)),
        ("another question or answer", lambda: turns.update(answer=None)),
        ("does not end at a message of its own", lambda: sessions.update(leaf=other.answer)),
        ("marked as deleted", lambda: sessions.update(deleted_at=turn.ended_at)),
        ("marked as off the record", lambda: sessions.update(temporary=True)),
        (
            "is not the copy of message",
            lambda: Memory.objects.filter(kind="raw").update(text="I keep wasps."),
        ),
        ("the ledger says committed", lambda: Candidate.objects.update(status="remediated")),
        ("another header", lambda: Frame.objects.update(previous=0)),
        ("not marked as its receipts say", lambda: Text.objects.filter(number=1).update(erased=True)),
        ("added behind the chain's head", lambda: Message.objects.bulk_create([forged])),
        ("names bytes that its prompt does not have", lambda: Exposure.objects.update(start=1)),
        ("malformed", lambda: Call.objects.update(detail="{")),
    ]
    assert history.faults() == []
    for expected, tamper in tamperings:
        with transaction.atomic():
            tamper()
            assert any(expected in str(fault) for fault in verdict_on(turn.persona).faults), expected
            transaction.set_rollback(True)


def test_the_route_names_a_lost_transcript_and_repairs_it(history):
    noted = history.get("~/verify/")["head"]
    Transcript.objects.all().delete()
    path_of(history.persona, Session.objects.get().uid).unlink()
    assert history.get("~/verify/")["faults"][0]["where"].startswith("line 1 of")
    assert history.post("~/verify/repair/") == {"repaired": 1}
    assert history.get("~/verify/", against=noted) == {
        "ok": True,
        "head": noted,
        "continues": True,
        "faults": [],
    }
    assert history.get("~/verify/", against=f"1:{'0' * 64}")["ok"] is False
    assert history.api.get(history.url("~/verify/"), {"against": "x"}).status_code == 400


def transcript_of(chat):
    return path_of(chat.persona, Session.objects.get().uid)


def alter_text():
    Text.objects.filter(body="I keep bees.").update(body="I keep wasps.")


TAMPERINGS = {
    "a text": alter_text,
    "a text marked as erased": lambda: Text.objects.filter(body="I keep bees.").update(body="", erased=True),
    "a speaker": lambda: Entry.objects.filter(text__body="I keep bees.").update(role="assistant"),
    "a removed entry": lambda: remove(Entry.objects.get(text__body="I keep bees.")),
}
tampered = pytest.mark.parametrize("tamper", TAMPERINGS.values(), ids=TAMPERINGS)


@tampered
def test_repair_copies_nothing_from_a_ledger_that_fails_its_check(history, tamper):
    true = transcript_of(history).read_bytes()
    tamper()
    with pytest.raises(CommandError):
        verify("--repair")
    refusal = history.api.post(history.url("~/verify/repair/"))
    assert (refusal.status_code, "only true copy" in refusal.text) == (409, True)
    assert "--repair" not in str(history.faults())
    assert transcript_of(history).read_bytes() == true


def test_repair_copies_nothing_from_a_chain_without_the_noted_head(history):
    transcript_of(history).write_text("What was really said.")
    with pytest.raises(CommandError):
        verify("--repair", "--against", f"1:{'0' * 64}")
    assert transcript_of(history).read_text() == "What was really said."


@tampered
@pytest.mark.parametrize("occasion", ["a torn file", "a regeneration", "an erasure"])
def test_no_other_rewrite_loses_a_line_that_a_faulty_ledger_disputes(history, tamper, occasion):
    path, session = transcript_of(history), Session.objects.get().uid
    later = history.say("The hive is XK-4471.", says("Noted."), session=session)
    history.settle()
    true = path.read_bytes().splitlines()[0]
    tamper()
    if occasion == "a torn file":
        path.write_bytes(path.read_bytes()[:-9])
        history.say("And hens.", session=session)
    elif occasion == "a regeneration":
        history.post(f"turns/{later['id']}/regenerate/")
    else:
        history.post("~/erase/", text="XK-4471")
    history.settle()
    assert true in path.read_bytes().splitlines()
    now = path.read_text()
    assert ("wasps" in now, "Noted." in now, "XK-4471" in now) == (False, True, occasion != "an erasure")
