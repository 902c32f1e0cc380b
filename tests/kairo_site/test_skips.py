import os
import subprocess
import sys

import pytest

from tests.kairo_site.installation import ROOT


@pytest.mark.parametrize(("ci", "status"), [("true", 1), ("", 0)])
def test_a_skip_fails_the_run_only_in_ci(tmp_path, ci, status):
    (tmp_path / "test_it.py").write_text("import pytest\ndef test_it(): pytest.skip('no browser')")
    env = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "tests.kairo_site.skips"]
    assert (
        subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=False).returncode == status
    )
