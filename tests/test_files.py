import signal
import subprocess
import sys

import pytest

from kpi.errors import InputError
from kpi.files import read_text, replacing, write_atomically

_KILLED = """
import os, pathlib, signal, sys
from kpi.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as scratch:
    scratch.write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_killed_write_is_hidden_from_git_and_cleared_by_the_next(tmp_path):
    write_atomically(tmp_path / "memory.md", "whole")
    assert (
        subprocess.run([sys.executable, "-c", _KILLED, tmp_path / "memory.md"], check=False).returncode
        == -signal.SIGKILL
    )
    assert [each.read_text() for each in tmp_path.glob("*/*.md")] == ["half"]
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path) == b"memory.md\n"
    write_atomically(tmp_path / "queries.md", "other")
    assert {each.name for each in tmp_path.iterdir()} == {".git", "memory.md", "queries.md"}
    assert read_text(tmp_path / "memory.md") == "whole"


def test_a_write_in_progress_is_not_cleared(tmp_path):
    with replacing(tmp_path / "slow") as scratch:
        scratch.write_text("slow")
        write_atomically(tmp_path / "quick", "quick")
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"slow": "slow", "quick": "quick"}


@pytest.mark.parametrize(
    ("saved_as", "named"),
    [("cp932", "Shift-JIS"), ("utf-16", "UTF-16"), ("utf-16-le", "utf-16le"), ("utf-8-sig", None)],
)
def test_a_named_encoding_is_read(tmp_path, saved_as, named):
    (tmp_path / "file").write_bytes("name\r\n①東京\r".encode(saved_as))
    assert read_text(tmp_path / "file", named) == "name\n①東京\n"


@pytest.mark.parametrize(
    ("named", "message"),
    [(None, "not UTF-8 text at line 3.*`--encoding shift_jis`"), ("klingon", "no encoding"), ("hex", "no encoding")],
)
def test_no_encoding_is_guessed(tmp_path, named, message):
    (tmp_path / "file").write_bytes("name\nios\n東京\n".encode("cp932"))
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "file", named, "--encoding")
