"""What an object means as counts, vectors or a start, and which row belongs to which word."""

import collections
import json
import pickle
from collections import Counter

import numpy as np
import pytest

import divgroup

RANDOM = np.random.default_rng(0)
IDS = RANDOM.permutation(30)[(30 ** RANDOM.random(2000)).astype(int)]
WORDS = [f"w{token}" for token in IDS]
MATRIX = RANDOM.standard_normal((30, 4))
NAMES = [f"w{row}" for row in range(30)]
COLUMNS = {f"d{at}": column for at, column in enumerate(MATRIX.T)}
ORDER = divgroup.farthest_first(MATRIX, first=3).tolist()


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas", reason="needs pandas")


@pytest.fixture(params=["pandas", "polars", "pyarrow"])
def table_of(request):
    library = pytest.importorskip(request.param, reason=f"needs {request.param}")
    return library.table if request.param == "pyarrow" else library.DataFrame


def grouped(counts, **options):
    return divgroup.group(counts, groups=2, **options)


def ordered(vectors, first=3):
    return divgroup.farthest_first(vectors, first=first).tolist()


def readings(call, name, value, **names):
    """Return what `call` gives for each expression that its refusal of `value` shows."""
    with pytest.raises(ValueError, match="Pass one of these") as refusal:
        call(value)
    scope = {"collections": collections, "divgroup": divgroup, "numpy": np, name: value, **names}
    lines = str(refusal.value).splitlines()[1:]
    return [call(eval(line.split(": ", 1)[1], scope)) for line in lines]


def test_words_beside_their_counts_have_one_reading():
    counter = Counter(WORDS)
    for counts in (
        counter.most_common(),
        json.loads(json.dumps(counter.most_common())),
        counter.items(),
        np.unique(WORDS, return_counts=True),
        tuple(zip(*counter.items(), strict=True)),
    ):
        assert grouped(counts) == grouped(counter)
        assert divgroup.sweep(counts, 2) == divgroup.sweep(counter, 2)
        assert divgroup.evaluate(grouped(counter), counts)["tokens"] == len(WORDS)


@pytest.mark.parametrize(
    "counts",
    [
        Counter(IDS.tolist()).most_common(),
        [list(pair) for pair in Counter(IDS.tolist()).most_common()],
        np.array(Counter(IDS.tolist()).most_common()),
        np.unique(IDS, return_counts=True),
        np.stack(np.unique(IDS, return_counts=True)),
        np.column_stack(np.unique(IDS, return_counts=True)),
    ],
)
def test_ids_beside_their_counts_have_two(counts):
    by_id, sources = readings(grouped, "counts", counts)
    assert by_id == grouped(np.bincount(IDS))
    assert sources == grouped(counts, balance_each=True)
    swept = readings(lambda one: divgroup.sweep(one, 2), "counts", counts)
    assert swept[0] == divgroup.sweep(np.bincount(IDS), 2)
    figures = readings(lambda one: divgroup.evaluate(by_id, one), "counts", counts)
    assert figures[0]["entropy_bits"] == pytest.approx(by_id.entropy_bits)


def test_a_list_is_sources_whatever_holds_each():
    a, b = np.arange(1, 21), RANDOM.integers(1, 99, 20)
    expected = grouped([dict(enumerate(a)), dict(enumerate(b))])
    for counts in ([a, b], [a.tolist(), b.tolist()], [a.tolist(), b]):
        assert grouped(counts) == expected
    assert len(expected) == 20


@pytest.mark.parametrize("tokens", [IDS.tolist(), WORDS])
def test_value_counts_of_pandas(pandas, tokens):
    series = pandas.Series(tokens, name="piece")
    tally = series.value_counts()
    for counts in (tally, tally.reset_index(), tally.to_frame(), series.to_frame().value_counts()):
        assert grouped(counts) == grouped(Counter(tokens))


@pytest.mark.parametrize("tokens", [IDS.tolist(), WORDS])
def test_value_counts_of_polars_and_arrow(tokens):
    polars = pytest.importorskip("polars", reason="needs polars")
    pyarrow = pytest.importorskip("pyarrow", reason="needs pyarrow")
    for series in (polars.Series(tokens), polars.Series("x", tokens), pyarrow.array(tokens)):
        assert grouped(series.value_counts()) == grouped(Counter(tokens))


def test_tables_of_counts_with_several_readings(table_of):
    a, b = [9, 1, 4, 4], [1, 7, 2, 5]
    each = [dict(zip("wxyz", column, strict=True)) for column in (a, b)]
    table = table_of({"word": list("wxyz"), "a": a, "b": b})
    assert readings(grouped, "counts", table) == [*map(grouped, each), grouped(each)]
    assert grouped(table, balance_each=True) == grouped(each)
    assert readings(grouped, "counts", table_of({"b": b, "a": a})) == [
        grouped(dict(zip(b, a, strict=True))),
        grouped([b, a]),
    ]


def test_a_tokenizers_ids_are_not_counts():
    ids = {f"w{word}": word for word in range(40)} | {"<added>": 45}
    for counts in (ids, list(ids.items())):
        once, counted = readings(grouped, "counts", counts)
        assert once == grouped(dict.fromkeys(ids, 1))
        assert counted == grouped(Counter(ids))


def test_a_mask_is_never_ignored():
    masked = np.ma.masked_array(MATRIX.copy())
    assert ordered(masked) == ORDER
    masked[29] = np.ma.masked
    zeros, dropped = readings(ordered, "vectors", masked)
    assert dropped == ordered(MATRIX[:29])
    assert zeros == [*dropped, 29]
    for vectors in (list(masked), dict(zip(NAMES, masked, strict=True))):
        with pytest.raises(ValueError, match="masked"):
            ordered(vectors)
    with pytest.raises(ValueError, match="masked"):
        grouped(np.ma.masked_equal([3, 99, 2], 99))


def test_zeros_and_ones_as_a_start_may_be_a_mask():
    def rest(start):
        return divgroup.farthest_first(MATRIX, start=start).tolist()

    mask = np.isin(np.arange(30), [4, 9]).astype(int)
    for start in (mask, mask.tolist()):
        assert readings(rest, "start", start) == [rest([4, 9]), rest([0, 1])]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({}, None),
        ({"Unnamed: 0": np.arange(30)}, None),
        ({"id": np.arange(30.0)}, None),
        ({"n": np.arange(30)}, None),
        ({"doc_id": np.arange(30) * 7}, tuple(str(7 * row) for row in range(30))),
        ({"Unnamed: 0": np.arange(30), "id": np.arange(30), "text": NAMES}, tuple(NAMES)),
    ],
)
def test_labels_are_no_dimension(table_of, labels, words):
    for values in (COLUMNS, {"embedding": MATRIX.tolist()}):
        table = table_of(labels | values)
        assert ordered(table) == ORDER
        assert divgroup.Vectors(table).dimensions == 4
        assert divgroup.Vectors(table).words == words


def test_a_column_of_lists_is_a_matrix(table_of):
    assert ordered(table_of({"e": MATRIX.tolist()})["e"]) == ORDER
    whole = (MATRIX * 40).astype(int)
    assert ordered(table_of({"e": whole.tolist()})["e"]) == ordered(whole.astype(float))
    for bad in (None, [1.0]):
        with pytest.raises(ValueError, match="row 1 of vectors"):
            ordered(table_of({"e": [[1.0, 2.0], bad]})["e"], 0)


def test_tables_of_vectors_with_several_readings(table_of):
    table = table_of({"a": MATRIX.tolist(), "b": MATRIX[::-1].tolist()})
    assert readings(ordered, "vectors", table) == [ORDER, ordered(MATRIX[::-1])]

    table = table_of({"a": NAMES, "b": NAMES[::-1], **COLUMNS})
    assert ordered(table) == ORDER
    by_name = readings(lambda vectors: ordered(vectors, "w3"), "vectors", table)
    assert by_name == [ORDER, ordered(MATRIX, 26)]

    years = 1900 + 3 * np.arange(30)
    either = readings(ordered, "vectors", table_of({"year": years, **COLUMNS}))
    assert either == [ORDER, ordered(np.column_stack([years, MATRIX]))]

    with pytest.raises(TypeError, match="numbers as text"):
        ordered(table_of({**COLUMNS, "d4": ["0.5"] * 29 + ["?"]}))


@pytest.mark.parametrize("ids", [{}, {"name": NAMES}])
def test_classes_beside_decimals_may_be_no_dimension(table_of, ids):
    classes = np.arange(30) % 3
    for columns in ({"label": classes, **COLUMNS}, {**COLUMNS, "label": classes}):
        with_classes = ordered(np.column_stack(list(columns.values())))
        assert readings(ordered, "vectors", table_of(ids | columns)) == [ORDER, with_classes]
    terms = {"cat": classes + 1, "label": classes, "dog": classes[::-1]}
    assert ordered(table_of(terms)) == ordered(np.column_stack(list(terms.values())))


def test_scores_may_be_a_column_of_the_table(table_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quality = np.linspace(1, 2, 30)
    for values in (COLUMNS, {"embedding": MATRIX.tolist()}):
        table = table_of({"name": NAMES, "quality": quality, **values})
        for pick in (divgroup.farthest_first, lambda *a, **k: divgroup.medoids(*a, 4, **k).picks):
            assert pick(table, scores="quality").tolist() == pick(MATRIX, scores=quality).tolist()
    with pytest.raises(FileNotFoundError, match=r"neither a file nor a column among .*'quality'"):
        divgroup.farthest_first(table, scores="qualty")
    with pytest.raises(TypeError, match="holds no scores"):
        divgroup.farthest_first(table, scores="name")
    np.savetxt("quality", -quality)
    with pytest.raises(ValueError, match=r"both a column .* '\./quality'"):
        divgroup.farthest_first(table, scores="quality")
    assert divgroup.farthest_first(table, scores="./quality")[0] == 0


def test_a_series_by_id_is_not_taken_by_row(pandas):
    frame = pandas.DataFrame({"id": np.arange(30)[::-1], "e": list(MATRIX), "q": np.arange(30.0)})
    by_id = frame.set_index("id")["q"].sort_index()
    assert divgroup.farthest_first(frame, scores=by_id)[0] == 29
    assert divgroup.farthest_first(frame, scores=frame["q"])[0] == 29


def diversity(counts, vectors, **options):
    grouping = divgroup.group(counts, vectors=vectors, method="diverse", groups=5, **options)
    return grouping.mean_intra_distance


def test_an_index_names_the_rows(pandas):
    frame = pandas.DataFrame(MATRIX, index=NAMES)
    expected = diversity(Counter(WORDS), divgroup.Vectors(MATRIX, NAMES))
    assert diversity(Counter(WORDS), frame) == expected
    assert diversity(Counter(WORDS), pandas.Series(list(MATRIX), NAMES)) == expected

    counts = np.bincount(IDS, minlength=30)
    backwards = pandas.DataFrame(MATRIX).iloc[::-1]
    assert readings(lambda vectors: diversity(counts, vectors), "vectors", backwards) == [
        diversity(counts, MATRIX),
        diversity(counts, MATRIX[::-1]),
    ]


@pytest.mark.parametrize("spare_rows", [0, 5])
def test_a_corpus_of_ids_joins_a_matrix_by_id(spare_rows, tmp_path, cli, saved):
    corpus = tmp_path / "ids.txt"
    corpus.write_text(" ".join(map(str, [*IDS, *range(30)])))
    matrix = np.vstack([MATRIX, MATRIX[:spare_rows]])
    np.save(tmp_path / "rows.npy", matrix)
    vocabulary = divgroup.count(corpus)
    grouping = divgroup.group(vocabulary, vectors=matrix, method="diverse", groups=5)
    flags = ["--vectors", tmp_path / "rows.npy", "--method=diverse", "--groups=5"]
    assert saved(grouping) == cli("group", corpus, *flags)
    by_id = divgroup.Grouping([grouping[str(token)] for token in range(30)])
    true = pytest.approx(divgroup.evaluate(by_id, vectors=MATRIX)["mean_intra_distance"])
    assert grouping.mean_intra_distance == true
    assert divgroup.evaluate(grouping, vectors=matrix)["mean_intra_distance"] == true
    frozen = divgroup.group(vocabulary, vectors=matrix, init=grouping, freeze=True)
    assert frozen.mean_intra_distance == true


def test_ids_that_are_not_rows_need_words(tmp_path, cli):
    vocabulary = divgroup.Vocabulary(["30", "10", "20"], [3, 2, 1])
    with pytest.raises(ValueError, match=r"Vectors\(matrix, words\)"):
        grouped(vocabulary, vectors=MATRIX[:3])
    with pytest.raises(ValueError, match="token id 30 is past the 30 vectors"):
        grouped(vocabulary, vectors=MATRIX)
    np.save(tmp_path / "rows.npy", MATRIX[:3])
    with pytest.raises(ValueError, match="may not go by id"):
        grouped(vocabulary, vectors=tmp_path / "rows.npy")
    named = grouped(vocabulary, vectors=divgroup.Vectors(MATRIX[:3], vocabulary.words))
    assert named.mean_intra_distance == grouped([3, 2, 1], vectors=MATRIX[:3]).mean_intra_distance


def test_counts_pins_and_tokens_go_by_id_too():
    grouping = divgroup.Grouping([0, 1, 1], ["2", "0", "1"])

    def entropy(counts):
        return divgroup.evaluate(grouping, counts)["entropy_bits"]

    assert entropy({0: 1, 1: 1, 2: 2}) == entropy([1, 1, 2, 0]) == 1
    assert readings(entropy, "counts", [1, 1, 2], grouping=grouping) == [
        1,
        pytest.approx(0.811278),
    ]
    with pytest.raises(ValueError, match="by token id"):
        divgroup.evaluate(divgroup.Grouping([0, 1], ["a", "b"]), {0: 1, 1: 2})
    assert grouped(divgroup.count(lines=["2 2 2 0 0 1"]), pin=0).members(0) == ["0"]

    def selected(vectors):
        return divgroup.select([0, 1], [[2, 3], [4, 1], [5, 6]], 2, vectors=vectors)

    assert selected(divgroup.Vectors(MATRIX[::-1], range(29, -1, -1))) == selected(MATRIX)


def test_rows_may_share_a_name_or_lack_one():
    names = ["a", "b", "a", "", "c", ""]
    vectors = pickle.loads(pickle.dumps(divgroup.Vectors(MATRIX[:6], names)))
    assert vectors.words == tuple(names)
    assert ordered(vectors, "c") == ordered(MATRIX[:6], 4)
    for option in ("first", "start"):
        with pytest.raises(ValueError, match="rows 0 and 2"):
            divgroup.farthest_first(vectors, **{option: "a"})
    first_rows = divgroup.Vectors(MATRIX[[0, 1, 4]], ["a", "b", "c"])
    for counts in (None, {"a": 5, "b": 2, "c": 2}):
        got, expected = grouped(counts, vectors=vectors), grouped(counts, vectors=first_rows)
        assert (got, got.mean_intra_distance) == (expected, expected.mean_intra_distance)
    one, other = (
        divgroup.select("a", ["b", "c", "b c"], 2, vectors=rows) for rows in (vectors, first_rows)
    )
    assert one == other


CALLS = {
    "farthest_first": lambda x: divgroup.farthest_first(x, limit=3),
    "coreset": lambda x: divgroup.coreset(divgroup.Vectors(x), limit=3).nearest,
    "group": lambda x: divgroup.group(vectors=x, method="distance", groups=3).group_of + 1,
    "evaluate": lambda x: divgroup.evaluate(divgroup.Grouping([0, 1]), (x > 0).sum(1))["tokens"],
    "sweep": lambda x: divgroup.sweep((x > 0).sum(1), 2)["rows"][0]["entropy_bits"],
    "count": lambda x: divgroup.count(ids=x.argmax(1)).counts + 1,
    "members": lambda x: (g := divgroup.Grouping([0, 1, 1])).sizes + g.members(1) + g[0],
    "encode": lambda x: divgroup.Grouping((x[:4, 0] > 0).long()).encode(x.argmax(1)),
    "select": lambda x: divgroup.select([0], [[1], [2], [3]], 2, vectors=x).selected,
    "greedy_map": lambda x: divgroup.greedy_map(x.T @ x, 2),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_compiled_function_may_call_us(torch, name):
    if not hasattr(torch, "compile"):
        pytest.skip("torch.compile came with PyTorch 2")

    def function(x):
        return CALLS[name](x * 2)

    torch.compiler.reset()
    x = torch.tensor(MATRIX)
    np.testing.assert_array_equal(torch.compile(function, backend="eager")(x), function(x))
