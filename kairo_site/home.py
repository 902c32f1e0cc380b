"""The data folder, and the secret key that it keeps."""

import os
import secrets
import stat
from pathlib import Path

from filelock import FileLock

from kairo_site.environment import SECRET_KEY, BadSetting

PRIVATE = 0o700


def _unusable(home: Path, reason: str | None) -> BadSetting:
    return BadSetting(f"KAIRO_HOME must be a folder that Kairo can write to, and {home} is not: {reason}.")


def make_home(home: Path) -> Path:
    try:
        home.mkdir(mode=PRIVATE, parents=True, exist_ok=True)
        if not os.access(home, os.W_OK | os.X_OK):
            raise _unusable(home, "Permission denied")
        if stat.S_IMODE(home.stat().st_mode) != PRIVATE:
            home.chmod(PRIVATE)
    except FileExistsError:
        raise _unusable(home, "It is a file") from None
    except OSError as error:
        raise _unusable(home, error.strerror) from None
    return home


def secret_keys(home: Path) -> tuple[str, ...]:
    """The key in use. After one that the operator set comes the home's own, which may have encrypted something."""
    if not (given := SECRET_KEY.read()):
        return (_own_key(home),)
    return (given, _own_key(home)) if (home / "secret_key").exists() else (given,)


def _own_key(home: Path) -> str:
    """The installation's key, made on first use. Two processes that start together get the same one."""
    file = home / "secret_key"
    try:
        with FileLock(home / "secret_key.lock"):
            if not file.exists() or not file.read_text().strip():
                file.touch(mode=0o600)
                file.write_text(secrets.token_urlsafe(48))
            return file.read_text().strip()
    except OSError as error:
        raise _unusable(home, error.strerror) from None
