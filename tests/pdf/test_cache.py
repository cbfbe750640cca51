import os

import pytest

from surveyapp.pdf.cache import Cache


def test_the_file_used_longest_ago_is_dropped(tmp_path):
    cache = Cache(tmp_path, max_bytes=30)
    for age, name in enumerate("abc"):
        os.utime(cache.path(name, lambda: b"0123456789"), (age, age))
    assert cache.read("a", pytest.fail) == b"0123456789"
    cache.read("d", lambda: b"new")
    assert sorted(os.listdir(tmp_path)) == ["a", "c", "d"]


def test_reading_works_when_nothing_can_be_kept(tmp_path):
    (tmp_path / "file").touch()
    assert Cache(tmp_path / "file" / "folder", 100).read("a", lambda: b"made") == b"made"


def test_one_documents_files_can_be_forgotten(tmp_path):
    cache = Cache(tmp_path, 100)
    for name in ["a-1", "a-2", "b-1"]:
        cache.read(name, bytes)
    cache.forget("a-")
    assert os.listdir(tmp_path) == ["b-1"]
