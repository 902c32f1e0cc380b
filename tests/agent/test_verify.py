from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from agent.models import Call, Message
from archive.transcripts import path_of
from frames.models import Delta, FieldVersion, Frame
from kairo_core.ledger import ledger
from kairo_core.models import AppendOnly, Text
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
