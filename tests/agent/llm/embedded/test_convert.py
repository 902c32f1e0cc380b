import errno

import pytest

from agent.llm.embedded.convert import convert
from agent.llm.embedded.header import read_header
from agent.llm.embedded.worker import explain
from tests.agent.llm.embedded.mock_hub import TEMPLATE, tiny_model, write_folder


def test_a_conversion_that_fills_the_disk_leaves_no_file_and_can_be_repeated(tmp_path):
    folder, target = write_folder(tmp_path / "source", tiny_model()), tmp_path / "out" / "tiny.gguf"

    def fill_disk(done, total):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space") as raised:
        convert(folder, target, fill_disk)
    assert "Make room" in explain(raised.value)
    assert {path.suffix for path in target.parent.iterdir()} <= {".lock"}

    convert(folder, target, lambda *_: None)
    header = read_header(target)
    assert (header.architecture, header.window, header.template) == ("llama", 512, TEMPLATE)


def test_a_model_is_converted_once(tmp_path):
    folder, first, second = write_folder(tmp_path / "source", tiny_model()), [], []
    convert(folder, tmp_path / "tiny.gguf", lambda done, total: first.append(done / total))
    convert(folder, tmp_path / "tiny.gguf", lambda done, total: second.append(done / total))
    assert (first[-1], second) == (1, [])
