import socket
import stat

import pytest

from tests.waiting import PATIENCE


def test_help_lists_kairos_commands_before_djangos(kairo):
    own, djangos = kairo.run("--help").split("Django's commands:")
    assert own.index("serve") < own.index("token")
    assert "makemigrations" in djangos
    assert "makemigrations" not in own


def test_two_commands_can_prepare_one_empty_home_at_once(kairo):
    both = [kairo.start("token", name, "--create") for name in ("ada", "bob")]
    for process in both:
        out, errors = process.communicate(timeout=PATIENCE)
        assert (process.returncode, errors) == (0, "")
        assert out.startswith("kairo_")
    assert stat.S_IMODE(kairo.home.stat().st_mode) == 0o700
    assert stat.S_IMODE((kairo.home / "secret_key").stat().st_mode) == 0o600


def test_a_wrong_value_in_the_env_file_is_named(kairo):
    kairo.home.mkdir()
    (kairo.home / ".env").write_text("KAIRO_REFLECTION=sometimes\n")
    assert kairo.refusal("link") == "kairo: KAIRO_REFLECTION must be on or off, not 'sometimes'.\n"


def test_a_home_that_cannot_be_made_is_named(kairo):
    (kairo.folder / "file").touch()
    assert "KAIRO_HOME" in kairo.refusal("link", KAIRO_HOME=str(kairo.folder / "file" / "home"))


def test_an_unreachable_database_is_named_without_its_password(kairo):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        line = kairo.refusal(
            "link", DATABASE_URL=f"postgres://ada:hunter2@{address}/kairo", REDIS_URL=f"redis://{address}"
        )
    assert "Cannot use the database at DATABASE_URL" in line
    assert "hunter2" not in line


@pytest.mark.cluster_only
def test_an_unreachable_redis_is_named(kairo):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"redis://127.0.0.1:{unheard.getsockname()[1]}"
        assert "REDIS_URL" in kairo.refusal("serve", "--port", 0, REDIS_URL=url)


@pytest.mark.embedded_only
def test_a_damaged_database_is_named_and_left_as_it_is(kairo):
    kairo.home.mkdir()
    file = kairo.home / "kairo.sqlite3"
    file.write_text("This is not a database. " * 100)
    assert str(file) in kairo.refusal("link")
    assert file.read_text() == "This is not a database. " * 100
