from argparse import Namespace

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs torch")

import torch

import lm
from harness.tables import TABLES, Table, rows_of_words
from harness.text import END, RESERVED, UNKNOWN, Lexicon

WORDS = [first + last for first in "abcdefgh" for last in "abcde"]
TEXT = [WORDS[: 40 // rank] for rank in range(1, 41)]  # Zipf's law
LEXICON = Lexicon(TEXT)
SMALL = [name for name in TABLES if name != "full"]


def flags(name, size=14, seed=1):
    return Namespace(table=name, groups=size, seed=seed, method="none")


def rows(name, size=14, seed=1):
    return rows_of_words(LEXICON, TEXT, size, flags(name, size, seed))


@pytest.mark.parametrize("name", SMALL)
def test_a_vector_is_the_sum_of_its_rows_in_a_table_of_the_same_size(name):
    table = Table(LEXICON, TEXT, 8, flags(name))
    (weight,) = table.parameters()
    assert weight.shape == (RESERVED + 14, 8)
    wanted = torch.stack([weight[[RESERVED + row for row in own]].sum(0) for own in rows(name)])
    assert torch.allclose(table(torch.arange(RESERVED, len(LEXICON))[None])[0], wanted, atol=1e-6)
    assert table(torch.tensor([UNKNOWN, END])).equal(weight[[UNKNOWN, END]])


def test_the_commonest_words_keep_rows_of_their_own():
    assert rows("commonest") == [[rank] for rank in range(14)] + [[UNKNOWN - RESERVED]] * 26
    hashed = rows("frequency-hash")
    assert hashed[:7] == [[rank] for rank in range(7)]
    assert {row for own in hashed[7:] for row in own} == set(range(7, 14))


def test_quotient_and_remainder_tell_all_words_apart():
    assert rows("quotient") == [[rank % 10, 10 + rank // 10] for rank in range(40)]


def test_hashes_are_independent_and_follow_the_seed():
    pairs = rows("two-hashes")
    assert sum(first == second for first, second in pairs) < 10
    assert pairs != rows("two-hashes", seed=2)
    assert {len(own) for own in rows("hash")} == {1}


@pytest.mark.parametrize(("name", "per_word"), [("entropy", 1), ("pair", 2)])
def test_square_roots_spread_the_words_more_evenly(name, per_word):
    plain, rooted = np.array(rows(name, 8)), np.array(rows(f"{name}-sqrt", 8))
    assert plain.shape == rooted.shape == (40, per_word)
    assert np.bincount(rooted.ravel()).std() < np.bincount(plain.ravel()).std()


def test_bpe_spells_unseen_words():
    lexicon = Lexicon(TEXT)
    lexicon.add_unseen([["aa", "hah", "hag", "hah"]])
    assert lexicon.ids(["aa", "hah", "hag"]) == [RESERVED, len(LEXICON), len(LEXICON) + 1]
    table = Table(lexicon, TEXT, 8, flags("bpe"))
    assert table.rows_of[:-2, :2].equal(Table(LEXICON, TEXT, 8, flags("bpe")).rows_of[:, :2])
    assert not table.rows_of[-1].equal(table.rows_of[-2])


def test_a_table_cannot_leak_the_predicted_word():
    model = lm.LanguageModel(len(LEXICON), None, 16, 1, Table(LEXICON, TEXT, 16, flags("pair")))
    ids = torch.tensor([[END, 3, 4, word, 5] for word in range(len(LEXICON))])
    chances = model.eval()(ids)[:, 2].softmax(-1).diagonal()
    assert chances.sum().item() == pytest.approx(1, abs=1e-5)


def test_the_language_model_reads_only_the_table(run):
    one, full = (run("lm", "--table", name, "--groups", 1) for name in ("hash", "full"))
    assert one["perplexity"] > 1.1 * full["perplexity"]
    assert full["parameters"] - one["parameters"] == (full["groups"] - 1) * 32


def test_the_tagger_reads_only_the_table(run):
    one, full = (run("pos", "--table", name, "--groups", 1) for name in ("hash", "full"))
    assert one["accuracy"] < 0.95 < full["accuracy"]
    assert full["parameters"] - one["parameters"] == (full["groups"] - 1) * 100
