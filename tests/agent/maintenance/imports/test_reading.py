import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.maintenance.imports.formats.times import time_of
from agent.maintenance.imports.found import Unreadable
from agent.maintenance.imports.streams import values
from kairo_core import limits
from kairo_core.errors import OverLimit
from tests.agent.maintenance.imports.exports import (
    MAY_2023,
    PAIR,
    RETRIED,
    chatgpt,
    claude,
    jsonl,
    line,
    openwebui,
    zipped,
)
from tests.agent.maintenance.imports.looking import read, texts

SAID = [text for *_, text in PAIR]
seeded = settings(
    derandomize=True, max_examples=150, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_unicode_with_windows_line_ends_reads_alike(file_of, encoding):
    item = json.dumps(chatgpt([("q", None, "user", "東京 🐧")]), indent=1, ensure_ascii=False)
    conversations, failures = read(file_of(f"\n\n{item}\n\n".replace("\n", "\r\n").encode(encoding)))
    assert (texts(conversations), failures) == (["東京 🐧"], [])


def test_a_legacy_encoding_is_named_and_never_guessed(file_of):
    written = jsonl(line("plain")) + json.dumps(line("café"), ensure_ascii=False)
    conversations, [failure] = read(file_of(written.encode("cp1252")))
    assert texts(conversations) == ["plain"]
    assert "UTF-8" in failure.reason
    assert failure.place.endswith("line 2")


@pytest.mark.parametrize(
    "files",
    [
        {"conversations.json": [chatgpt()], "user.json": {"id": 1}, "chat.html": "<p>"},
        {"Export/conversations.json": [chatgpt()], "__MACOSX/Export/._conversations.json": b"\0\5"},
        {"Online Activity/Conversations-part-1.zip": zipped({"conversations-000.json": [chatgpt()]})},
        {"renamed.json": [openwebui()], "file-AbCdEfGh12345678Zz-notes.jsonl": "{"},
    ],
)
def test_only_the_conversation_files_of_a_zip_or_folder_are_read(file_of, tmp_path, files):
    for name, content in files.items():
        file_of(content, f"unpacked/{name}")
    for path in (file_of(zipped(files), "export.zip"), tmp_path / "unpacked"):
        conversations, failures = read(path)
        assert (texts(conversations), failures) == (SAID, [])


def test_a_shard_that_the_manifest_lists_is_missed_by_name(file_of):
    shards = ["conversations-000.json", "conversations-001.json"]
    manifest = {"logical_files": {"conversations.json": {"files": shards}}}
    conversations, [failure] = read(
        file_of(zipped({"export_manifest.json": manifest, shards[0]: [chatgpt()]}))
    )
    assert texts(conversations) == SAID
    assert failure.place.endswith(shards[1])


def test_the_unpacked_size_is_refused_before_anything_is_read(file_of, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 1000)
    with pytest.raises(OverLimit, match="unpacked JSON"):
        read(file_of(zipped({"inner.zip": zipped({"conversations.json": " " * 1001})})))


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        ('{"title": "No mapping"}', "not a conversation"),
        ('{"mapping": null}', "`mapping`"),
        ('{"mapping": {"a": "}]\\" ", oops}}', "not valid JSON"),
        ('{"mapping": ' + "[" * 63 + "]" * 63 + "}", "64 levels"),
        ('{"mapping": ' + "[" * 20_000 + "]" * 20_000 + "}", "64 levels"),
        ('{"id": ' + "9" * 5000 + "}", "not valid JSON"),
    ],
    ids=range(6),
)
def test_a_broken_item_costs_only_itself(file_of, broken, reason):
    conversations, [failure] = read(file_of(f"[{json.dumps(claude())}, {broken}, {json.dumps(openwebui())}]"))
    assert texts(conversations) == SAID * 2
    assert reason in failure.reason


def test_a_conversation_too_large_to_hold_costs_only_itself(file_of, monkeypatch):
    monkeypatch.setattr(values, "CHUNK_BYTES", 100)
    monkeypatch.setattr(values, "ITEM_CHARS", 2000)
    conversations, [failure] = read(file_of([chatgpt(title="x" * 5000), claude()]))
    assert (texts(conversations), failure.reason) == (SAID, values.TOO_LARGE)


def test_a_message_over_the_limit_is_named_and_the_rest_kept(file_of):
    conversations, [failure] = read(file_of(chatgpt([*PAIR, ("z", "a", "user", "x" * 1_000_001)])))
    assert texts(conversations) == SAID
    assert "1,000,000 characters" in failure.reason


def test_a_file_cut_anywhere_keeps_what_came_before_and_says_so(file_of):
    first = f"[{json.dumps(claude())}"
    whole = f"{first}, {json.dumps(chatgpt())}"
    for end in range(len(first), len(whole)):
        conversations, failures = read(file_of(whole[:end]))
        assert (texts(conversations), [failure.reason for failure in failures]) == (SAID, [values.CUT_SHORT])


def test_a_torn_line_costs_only_itself(file_of):
    conversations, [failure] = read(file_of(jsonl(line("one")) + '{"ts": "20\n\n' + jsonl(line("two"))))
    assert (texts(conversations), failure.place) == (["one", "two"], "export.json, line 2")


@pytest.mark.parametrize(
    "written",
    [
        MAY_2023,
        MAY_2023 * 1000,
        f"{MAY_2023}",
        "2023-05-24T19:00:00+09:00",
        "2023-05-24 10:00:00",
        "2023/5/24 10:00 UTC",
    ],
)
def test_times_are_read_in_any_plain_form(written):
    assert time_of(written) == datetime(2023, 5, 24, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["01/02/2024", "1.2.24", 45_000, 20240102, True, [1], float("nan"), 1e300]
)
def test_an_unclear_time_is_never_guessed(written):
    with pytest.raises(Unreadable, match="ambiguous"):
        time_of(written)


def test_chatgpt_keeps_only_dialogue_and_its_order(file_of):
    spoken = {"content_type": "audio_transcription", "text": "Aloud."}
    voice = {"content_type": "multimodal_text", "parts": [{"content_type": "audio_asset_pointer"}, spoken]}
    cited = 'See \ue200entity\ue202["city","Oslo",0]\ue201.\ue200cite\ue202turn0search1\ue201'
    export = chatgpt(
        [
            ("1", None, "user", "", {"content": voice}),
            ("2", "1", "assistant", "", {"content": {"content_type": "thoughts", "parts": ["Hm."]}}),
            ("3", "2", "assistant", "search()", {"recipient": "web"}),
            ("4", "3", "tool", "A result."),
            ("5", "4", "user", "Hidden.", {"metadata": {"is_visually_hidden_from_conversation": True}}),
            ("6", "5", "assistant", cited, {"create_time": MAY_2023 - 9, "metadata": None}),
        ],
        current_node=None,
    )
    export["mapping"] = dict(reversed(export["mapping"].items()))
    [conversation], _ = read(file_of(export))
    assert texts([conversation]) == ["Aloud.", "See Oslo."]
    assert all(node.active for node in conversation.nodes)


@pytest.mark.parametrize("export", [chatgpt, claude, openwebui])
def test_the_case_of_keywords_and_the_order_of_keys_change_nothing(file_of, export):
    written = json.dumps(export([*PAIR, ("0", "q", "assistant", "Later.")]), sort_keys=True)
    written = written.replace(': "text"', ': " Text"').replace('"assistant"', '"Assistant"')
    assert texts(read(file_of(written))[0]) == [*SAID, "Later."]


def test_a_loop_of_parents_ends(file_of):
    conversations, _ = read(file_of(chatgpt([("q", "a", "user", "One."), ("a", "q", "assistant", "Two.")])))
    assert texts(conversations) == ["One.", "Two."]


def test_claude_takes_text_blocks_and_falls_back_on_list_order(file_of):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."}]
    export = claude(
        [
            ("1", None, "user", "", {"content": [], "text": "Old?", "parent_message_uuid": None}),
            (
                "2",
                None,
                "assistant",
                "",
                {"content": blocks, "text": "Hm. Yes.", "parent_message_uuid": None},
            ),
        ]
    )
    [conversation], _ = read(file_of(export))
    assert [(node.text, node.parent) for node in conversation.nodes] == [("Old?", None), ("Yes.", "1")]


def test_open_webui_drops_workings_in_either_of_its_forms(file_of):
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"type": "output_text", "text": "42"}]}]
    export = openwebui(
        [
            ("1", None, "assistant", '<details type="reasoning" done="true">\nHm.</details>\n41'),
            ("2", "1", "assistant", "Hm. 42", {"output": output}),
        ]
    )
    assert texts(read(file_of([export, export["chat"]]))[0]) == ["41", "42"] * 2


@seeded
@given(st.lists(anything, max_size=5), st.integers(4, 40), st.booleans())
def test_items_are_the_same_wherever_the_chunks_end(monkeypatch, items, chunk, escaped):
    monkeypatch.setattr(values, "CHUNK_BYTES", chunk)
    written = json.dumps(items, ensure_ascii=escaped).encode()
    assert [item.value for item in values.Values(io.BytesIO(written))] == items


@seeded
@given(st.sampled_from([chatgpt, claude, openwebui, lambda _: line("Hi.")]), anything, st.randoms())
def test_any_value_in_any_field_spares_the_next_conversation(file_of, build, value, random):
    place = export = build(RETRIED)
    while True:
        key = random.choice(list(place) if isinstance(place, dict) else range(len(place)))
        if not (place[key] and isinstance(place[key], dict | list)) or random.random() < 0.2:
            break
        place = place[key]
    place[key] = value
    conversations, _ = read(file_of([export, claude(uuid="next", name="Next")]))
    assert texts(each for each in conversations if each.title == "Next") == SAID


@seeded
@given(st.booleans(), st.integers(0, 2000), st.binary(min_size=1, max_size=6))
def test_damaged_bytes_give_only_storable_text(file_of, packed, place, damage):
    whole = zipped({"conversations.json": [chatgpt()]}) if packed else json.dumps([chatgpt()]).encode()
    place %= len(whole)
    conversations, _ = read(file_of(whole[:place] + damage + whole[place + len(damage) :]))
    assert all(text == limits.clean(text) for text in texts(conversations))
