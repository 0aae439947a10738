import base64
import pickle

import pytest

import divgroup

# Written by divgroup 0.1.0. Every later release must read them, so never record them again.
VOCABULARY = base64.b64decode(
    "gASVfgAAAAAAAACMCGRpdmdyb3VwlIwKVm9jYWJ1bGFyeZSTlCmBlH2UKIwGZm9ybWF0lEsBjAV3b3Jkc5RDBGH/Y2SU"
    "QxgBAAAAAAAAAAIAAAAAAAAABAAAAAAAAACUhpSMBmNvdW50c5RDGAEAAAAAAAAAAgAAAAAAAAABAAAAAAAAAJR1Yi4="
)
GROUPING = base64.b64decode(
    "gASVrAAAAAAAAACMCGRpdmdyb3VwlIwIR3JvdXBpbmeUk5QpgZR9lCiMBmZvcm1hdJRLAYwFd29yZHOUQwRh/2NklEMY"
    "AQAAAAAAAAACAAAAAAAAAAQAAAAAAAAAlIaUjAhncm91cF9vZpRDGAEAAAAAAAAAAAAAAAAAAAABAAAAAAAAAJSMDGVu"
    "dHJvcHlfYml0c5RHP/AAAAAAAACMCmJvdW5kX2JpdHOURz/wAAAAAAAAdWIu"
)


def test_recorded_pickles_load() -> None:
    assert list(pickle.loads(VOCABULARY).items()) == [("a", 1), ("\udcff", 2), ("cd", 1)]
    grouping = pickle.loads(GROUPING)
    assert (grouping.groups, grouping.entropy_bits, grouping.bound_bits) == (2, 1, 1)
    assert grouping.encode(b"a \xff cd new") == [1, 0, 1, 2]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_round_trips(protocol: int, vocabulary: divgroup.Vocabulary) -> None:
    groupings = [divgroup.group(counts, groups=5) for counts in (vocabulary, vocabulary.counts)]
    for original in (vocabulary, divgroup.Vocabulary(), *groupings):
        pickled = pickle.dumps(original, protocol)
        assert b"numpy" not in pickled
        assert b"divgroup._" not in pickled
        loaded = pickle.loads(pickled)
        assert loaded == original
        assert pickle.dumps(loaded, protocol) == pickled


def test_a_later_format_asks_for_an_upgrade() -> None:
    with pytest.raises(ValueError, match="upgrade divgroup"):
        divgroup.Vocabulary().__setstate__({"format": 3})
