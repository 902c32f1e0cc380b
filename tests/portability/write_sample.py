"""Writes the samples of the format's present version. Run it once, before that version's first release:

bin/test tests/portability/write_sample.py
"""

from pathlib import Path

from django.core.management import call_command

from agent.portability.lines import VERSION
from tests.portability.moving import exported, live


def test_write_the_sample(idle_chat):
    live(idle_chat)
    assert idle_chat.faults() == []
    Path(__file__).with_name(f"version-{VERSION}.kairo").write_bytes(exported(idle_chat.persona))


def test_write_the_demo(model, user):
    """It has rows in more tables."""
    call_command("demo", user=user.username)
    content = exported(user.personas.get(slug="demo"))
    Path(__file__).with_name(f"version-{VERSION}-demo.kairo").write_bytes(content)
