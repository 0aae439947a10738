"""GroupEmbedding where an nn.Embedding stood: tied, grown, saved and exported."""

import copy
import io
from collections import Counter

import pytest

import divgroup

torch = pytest.importorskip("torch", reason="needs torch")

from torch import nn  # noqa: E402

from divgroup.torch import GroupEmbedding, GroupIds  # noqa: E402

GROUPING = divgroup.Grouping([2, 0, 1, 0, 2])
SETS = divgroup.Grouping([[0, 1], [2, 0], [1, 2], [3, 1], [0, 3]])
IDS = torch.tensor([[0, 1, 2], [3, 4, 4]])
current = pytest.mark.skipif(torch.__version__ < "2.6", reason="needs torch 2.6")


def saved_and_loaded(value, **options):
    file = io.BytesIO()
    torch.save(value, file)
    return torch.load(io.BytesIO(file.getvalue()), **options)


def test_it_takes_the_arguments_of_an_embedding():
    layer = GroupEmbedding(GROUPING, 4, 2, padding_idx=-1, sparse=True, dtype=torch.float64)
    assert (layer.num_embeddings, layer.embedding_dim, layer.padding_idx) == (5, 6, 4)
    assert layer.weight is layer.word_embedding.weight
    assert layer(IDS).dtype == torch.float64
    layer(IDS).sum().backward()
    assert all(parameter.grad.is_sparse for parameter in layer.parameters())
    assert set(layer.state_dict()) == {
        "group_ids.group_of",
        "word_embedding.weight",
        "group_embedding.weight",
    }


def test_several_groups_are_summed_or_set_side_by_side():
    for combine, join in (("sum", sum), ("concat", torch.cat)):
        layer = GroupEmbedding(SETS, 3, 2, combine=combine, padding_idx=0)
        rows = layer.group_embedding.weight
        expected = torch.cat([layer.weight[3], join([rows[3], rows[1]])])
        assert torch.equal(layer(IDS)[1, 0], expected)
        assert layer.embedding_dim == len(expected)
        assert not layer(IDS)[0, 0].any()


def test_it_starts_from_a_trained_table():
    table = nn.Embedding(5, 4, padding_idx=1)
    layer = GroupEmbedding.from_pretrained(SETS, table)
    assert layer.weight is table.weight
    assert torch.equal(layer(IDS), table(IDS))
    rows = table.weight.detach()
    means = GroupEmbedding.from_pretrained(GROUPING, rows, mode="group")
    torch.testing.assert_close(means(IDS)[0, 0], (rows[0] + rows[4]) / 2)
    wider = GroupEmbedding.from_pretrained(GROUPING, rows, 2, mode="concat")
    assert torch.equal(wider(IDS)[..., :4], rows[IDS])
    with pytest.raises(ValueError, match="4 rows"):
        GroupEmbedding.from_pretrained(GROUPING, rows[:4])


def test_an_output_layer_is_tied_where_that_makes_sense():
    layer, output = GroupEmbedding(GROUPING, 4, mode="sum"), nn.Linear(4, 5)
    layer.weight = output.weight
    assert layer.word_embedding.weight is output.weight
    with pytest.raises(ValueError, match="takes 8 values"):
        GroupEmbedding(GROUPING, 4).tie(nn.Linear(8, 5))
    with pytest.raises(ValueError, match="cannot tie"):
        GroupEmbedding(GROUPING, 4).weight = nn.Linear(8, 5).weight
    with pytest.raises(AttributeError, match="no table of words"):
        output.weight = GroupEmbedding(GROUPING, 4, mode="group").weight


@pytest.mark.parametrize("grouping", [GROUPING, SETS])
def test_unknown_and_ignored_ids_are_those_of_encode(grouping):
    ids = torch.tensor([[4, -100], [5, 99]])
    expected = grouping.encode(ids, ignore_index=-100)
    assert (expected[0, 1] == -100).all()
    assert (expected[1] == grouping.groups).all()
    assert torch.equal(GroupIds(grouping, unknown=True, ignore_index=-100)(ids), expected)
    assert grouping.encode(ids.tolist(), ignore_index=-100) == expected.tolist()
    layer = GroupEmbedding(grouping, 2, unknown=True)
    row = grouping.per_word * layer.group_embedding.weight[grouping.groups]
    assert layer(ids[1]).tolist() == [[0, 0, *row.tolist()]] * 2
    with pytest.raises((IndexError, RuntimeError)):
        layer(ids[0])


def test_the_map_survives_the_meta_device():
    expected = torch.tensor(GROUPING.group_of.tolist())
    born_there = GroupEmbedding(GROUPING, 4, device="meta")
    assert all(tensor.is_meta for tensor in born_there.state_dict().values())
    loaded = GroupEmbedding(divgroup.Grouping([0, 1, 2, 2, 2]), 4)
    loaded.load_state_dict(GroupEmbedding(GROUPING, 4).state_dict())
    for layer in (born_there, copy.deepcopy(loaded).to("meta"), loaded):
        assert torch.equal(layer.to_empty(device="cpu").group_ids.group_of, expected)


@pytest.mark.parametrize("per_word", [1, 2])
def test_a_trained_model_grows_and_keeps_its_outputs(corpus, per_word):
    lines = corpus.read_text("utf-8", "replace").splitlines()
    halves = [" ".join(half).split() for half in (lines[:250], lines[250:])]
    old = divgroup.group(Counter(halves[0]), groups=30, per_word=per_word, pin=halves[0][0])

    def model_for(grouping):
        layer = GroupEmbedding(grouping, 8, mode="sum", unknown=True)
        model = nn.Sequential(layer, nn.Tanh(), nn.Linear(8, len(grouping)))
        layer.tie(model[2])
        return model

    model = model_for(old)
    ids = torch.tensor([old.words.index(word) for word in halves[0]])
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(5):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(ids[:-1]), ids[1:]).backward()
        optimizer.step()
    old_and_unknown = torch.tensor([*range(len(old)), 10**6])
    expected = model(old_and_unknown)

    new = divgroup.group(Counter(halves[1]), groups=34, init=old, freeze=True)
    with pytest.raises(ValueError, match="freeze=True"):
        model[0].grow(divgroup.group(Counter(halves[0] + halves[1]), groups=34))
    model[0].grow(new).tie(model[2])
    checkpoint = saved_and_loaded({"grouping": new, "model": model.state_dict()})
    loaded = model_for(checkpoint["grouping"])
    loaded.load_state_dict(checkpoint["model"])
    assert len(new) > len(old)
    assert torch.equal(loaded[0](old_and_unknown), model[0](old_and_unknown))
    torch.testing.assert_close(loaded(old_and_unknown)[:, : len(old)], expected)


@pytest.mark.parametrize(
    ("group_of", "words"),
    [
        ([0, 1, 1, 0], "acbd"),  # swapped within a group
        ([0, 1, 1, 1], "abdc"),  # a new word in an old one's row
        ([0, 1, 1], "abd"),
        ([0, 1, 0, 1], "abcd"),
        ([0, 1], "ab"),
        ([[0, 1], [1, 0], [1, 0]], "abc"),
    ],
)
def test_grow_refuses_old_words_that_changed_row_or_group(group_of, words):
    old = divgroup.Grouping([0, 1, 1], list("abc"))
    grown = divgroup.group({"d": 9, "c": 5, "b": 2, "a": 1}, groups=3, init=old, freeze=True)
    made, restored = GroupEmbedding(old, 2), GroupEmbedding(old, 2)
    restored.load_state_dict(made.state_dict())
    for layer in (copy.deepcopy(made), restored, GroupIds(old)):
        before = layer(torch.arange(3))
        with pytest.raises(ValueError, match="in their order and in their groups"):
            layer.grow(divgroup.Grouping(group_of, list(words)))
        layer.grow(grown)
        assert torch.equal(layer(torch.arange(4))[:3], before)


def test_a_loaded_map_replaces_all_of_the_old_grouping():
    layer = GroupIds(divgroup.Grouping([0, 1, 1], list("xyz")), unknown=True)
    layer.load_state_dict(GroupIds(divgroup.Grouping([2, 0, 1], list("abc"))).state_dict())
    assert layer(torch.arange(4)).tolist() == [2, 0, 1, 3]
    layer.grow(divgroup.Grouping([2, 0, 1, 0], list("abcd")))
    assert layer(torch.arange(5)).tolist() == [2, 0, 1, 0, 3]


def test_an_empty_group_has_a_row_that_a_new_word_may_take():
    rows = torch.tensor([[1.0], [2], [5], [8]])
    gaps = divgroup.Grouping([1, 3, 3, 1])
    layer = GroupEmbedding.from_pretrained(gaps, rows, mode="group", unknown=True)
    assert layer.group_embedding.weight.flatten().tolist() == [0, 4.5, 0, 3.5, 0]
    layer.group_embedding.weight.data[4] = 7
    layer.grow(divgroup.Grouping([1, 3, 3, 1, 2, 5]))
    assert layer(torch.tensor([0, 1, 4, 6])).flatten().tolist() == [4.5, 3.5, 0, 7]


@current
def test_a_checkpoint_with_a_grouping_loads_weights_only():
    made = divgroup.group({"a": 3, "b": 2, "caf\udce9": 1}, groups=2)
    checkpoint = {"made": made, "sets": SETS, "counts": divgroup.count(lines=["a b a"])}
    assert saved_and_loaded(checkpoint, weights_only=True) == checkpoint


LAYERS = [
    (GROUPING, {"padding_idx": 1}),
    (GROUPING, {"mode": "group"}),
    (SETS, {"mode": "sum", "unknown": True, "padding_idx": 2}),
]


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(("grouping", "options"), LAYERS)
def test_it_scripts(grouping, options):
    layer = GroupEmbedding(grouping, 4, **options)
    assert torch.equal(torch.jit.script(layer)(IDS), layer(IDS))


@current
@pytest.mark.parametrize(("grouping", "options"), LAYERS)
def test_it_compiles_and_exports(grouping, options, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime", reason="needs torch: with ONNX Runtime")
    layer = GroupEmbedding(grouping, 4, **options).eval()
    other = torch.tensor([[4, 1, 0, 2, 3 + 9 * options.get("unknown", 0)]] * 4)
    expected = layer(other)
    assert torch.equal(torch.compile(layer, backend="aot_eager", fullgraph=True)(other), expected)
    shapes = ({0: torch.export.Dim("batch"), 1: torch.export.Dim("length")},)
    exported = torch.export.export(layer, (IDS,), dynamic_shapes=shapes)
    assert torch.equal(exported.module()(other), expected)
    torch.onnx.export(layer, (IDS,), tmp_path / "layer.onnx", dynamic_shapes=shapes)
    run = onnxruntime.InferenceSession(tmp_path / "layer.onnx").run(None, {"ids": other.numpy()})
    torch.testing.assert_close(torch.from_numpy(run[0]), expected)
