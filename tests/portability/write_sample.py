"""Writes the sample of the format's present version. Run it once, before that version's first release:

bin/test tests/portability/write_sample.py
"""

from pathlib import Path

from agent.portability.lines import VERSION
from tests.portability.moving import exported, live


def test_write_the_sample(idle_chat):
    live(idle_chat)
    assert idle_chat.faults() == []
    Path(__file__).with_name(f"version-{VERSION}.kairo").write_bytes(exported(idle_chat.persona))
