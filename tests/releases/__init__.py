"""What each release stored and offered, in a folder named for it. docs/development.md says how one is written."""

from pathlib import Path

from packaging.version import Version

FOLDER = Path(__file__).parent
RELEASES = sorted(FOLDER.glob("[0-9]*"), key=lambda folder: Version(folder.name))
EXPORTS = [path for folder in RELEASES for path in sorted(folder.glob("*.kairo"))]
