import os

import pytest

from surveyapp.operations.output import whole_file


def write_half(target):
    with whole_file(target) as file:
        file.write(b"half")
        raise OSError("No space left")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.zip"
    with whole_file(target) as file:
        file.write(b"whole")
    with pytest.raises(OSError, match="No space"):
        write_half(target)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.zip", b"whole")]


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with whole_file(pipe) as file:
            file.write(b"counts")
        assert (reader.read(), pipe.is_fifo()) == (b"counts", True)
