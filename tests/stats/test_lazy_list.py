import copy
import pickle

import pytest

from surveyapp.stats.lazy_list import LazyList


def test_it_reads_like_a_list():
    lazy, plain = LazyList(str.upper, "abc"), ["A", "B", "C"]
    assert (len(lazy), lazy[-1], lazy[1:], lazy[::-1], repr(lazy)) == (3, "C", ["B", "C"], plain[::-1], repr(plain))
    assert lazy == plain == lazy == LazyList(str, plain) != LazyList(str, "abc")
    assert copy.deepcopy(lazy) == pickle.loads(pickle.dumps(lazy)) == plain
    assert not LazyList(str, [])
    with pytest.raises(IndexError):
        lazy[3]


def test_only_what_is_read_is_made_and_only_once():
    made = []
    lazy = LazyList(made.append, "abcd")
    assert [lazy[3], lazy[-1], *lazy[2:]] == [None] * 4
    assert made == ["d", "c"]
