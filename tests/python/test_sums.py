"""Vocabularies add up to what counting everything gives, in whatever order they are added."""

import functools
import pickle

import numpy as np
import pytest

import divgroup
from divgroup import _core

RANDOM = np.random.default_rng(0)
SHARDS = [RANDOM.integers(0, 20 + 30 * shard, (3, 5)).tolist() for shard in range(40)]


def counted(sequences, by_id):
    if by_id:
        return divgroup.count(ids=sequences, neighbours=True)
    return divgroup.count(lines=[" ".join(map(str, ids)) for ids in sequences], neighbours=True)


@pytest.mark.parametrize("by_id", [False, True])
def test_every_partial_sum_is_a_value_of_its_own(by_id):
    shards = [counted(shard, by_id) for shard in SHARDS]
    partial = [shards[0] + {}]
    for shard in shards[1:]:
        partial.append(partial[-1] + shard)
    branch = partial[30] + shards[0]
    for last in RANDOM.permutation(40):
        expected = counted([ids for shard in SHARDS[: last + 1] for ids in shard], by_id)
        assert partial[last].total == expected.total
        assert pickle.dumps(partial[last]) == pickle.dumps(expected)
    assert branch.total == partial[30].total + 15
    backwards = functools.reduce(lambda total, shard: shard + total, shards)
    for total in (backwards, sum(shards[:20]) + sum(shards[20:])):
        assert pickle.dumps(total) == pickle.dumps(partial[-1])


def test_words_that_are_ids_join_a_sum_by_id():
    mixed = sum(counted(shard, at == 25) for at, shard in enumerate(SHARDS))
    assert pickle.dumps(mixed) == pickle.dumps(counted([i for s in SHARDS for i in s], True))
    with pytest.raises(ValueError, match="needs words that are ids"):
        _ = mixed + {"cat": 1}


def test_too_many_tokens_are_refused_at_once():
    large = divgroup.Vocabulary(list("abcdef"), [_core.MOST_TOKENS - 9, 1, 1, 1, 1, 1]) + {"g": 4}
    with pytest.raises(ValueError, match="add up"):
        _ = large + {"h": 1}


def test_a_sum_merges_each_word_a_few_times(monkeypatch):
    merge, merged = _core.merge, []

    def counting(parts, how):
        merged.extend(len(part.words) for part in parts)
        return merge(parts, how)

    monkeypatch.setattr(_core, "merge", counting)
    assert len(sum(divgroup.Vocabulary([f"a{n}", f"b{n}"], [1, 2]) for n in range(500))) == 1000
    assert sum(merged) < 4000
