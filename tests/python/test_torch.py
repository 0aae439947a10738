import sys
from types import ModuleType
from typing import Any

import pytest

import divgroup

pytest.importorskip("torch", reason="needs torch")

import torch
from torch import nn

from divgroup.torch import GroupEmbedding, GroupIds, GroupInterpolation

GROUPING = divgroup.Grouping([2, 0, 1, 0, 2])
IDS = torch.tensor([[0, 1, 2], [3, 4, 4]])
GROUPS = torch.tensor([[2, 0, 1], [0, 2, 2]])


@pytest.mark.parametrize("mode", ["concat", "sum", "group"])
def test_embeddings(mode: Any) -> None:
    layer = GroupEmbedding(GROUPING, 4, 4 if mode == "sum" else 3, mode=mode)
    expected = layer.group_embedding.weight[GROUPS]
    if mode == "group":
        assert len(list(layer.parameters())) == 1
    else:
        assert layer.word_embedding is not None
        words = layer.word_embedding.weight[IDS]
        expected = words + expected if mode == "sum" else torch.cat([words, expected], -1)
    assert torch.equal(layer(IDS), expected)
    assert torch.equal(layer(IDS.T.int()), expected.transpose(0, 1))
    assert layer.embedding_dim == expected.shape[-1]


def test_padding_is_zero_and_trains_nothing_though_it_shares_a_group() -> None:
    layer = GroupEmbedding(GROUPING, 2, padding_idx=1)
    output = layer(torch.tensor([1, 1, 3]))
    output.sum().backward()
    assert not output[:2].any()
    assert layer.group_embedding.weight.grad.tolist() == [[1, 1], [0, 0], [0, 0]]


def test_the_map_follows_to_and_state_dict() -> None:
    layer = GroupEmbedding(GROUPING, 4).to(torch.float64)
    other = GroupEmbedding(divgroup.Grouping([0, 1, 2, 2, 2]), 4).double()
    other.load_state_dict(layer.state_dict())
    assert torch.equal(other(IDS), layer(IDS))
    assert layer.to("meta").group_ids.group_of.device.type == "meta"


@pytest.mark.parametrize("bad", [-1, 5])
def test_ids_outside_the_grouping_are_errors(bad: int) -> None:
    with pytest.raises((IndexError, RuntimeError)):
        GroupIds(GROUPING)(torch.tensor([bad]))


def test_every_state_of_an_lstm_is_interpolated() -> None:
    words, groups = (nn.Sequential(nn.Embedding(rows, 4), nn.LSTM(4, 3, 2)) for rows in (5, 3))
    output, states = GroupInterpolation(GROUPING, words, groups, alpha=0.25)(IDS)
    (word_output, word_states), (group_output, group_states) = words(IDS), groups(GROUPS)
    assert torch.allclose(output, 0.75 * word_output + 0.25 * group_output)
    for mixed, word, group in zip(states, word_states, group_states, strict=True):
        assert torch.allclose(mixed, 0.75 * word + 0.25 * group)
    output.sum().backward()
    assert words[0].weight.grad.any()
    assert groups[0].weight.grad.any()


def test_arguments_reach_both_encoders_and_outputs_keep_their_form() -> None:
    class Packer(nn.Module):
        def forward(self, ids: Any, lengths: list[int]) -> dict[str, Any]:
            packed = nn.utils.rnn.pack_padded_sequence(ids.float(), lengths, batch_first=True)
            return {"packed": packed, "ids": ids}

    mixed = GroupInterpolation(GROUPING, Packer(), Packer())(IDS, lengths=[3, 1])
    assert mixed["packed"].data.tolist() == [1, 1.5, 0.5, 1.5]
    assert mixed["packed"].batch_sizes.tolist() == [2, 1, 1]
    assert torch.equal(mixed["ids"], IDS)


def test_bad_options() -> None:
    with pytest.raises(ValueError, match="equal widths"):
        GroupEmbedding(GROUPING, 4, 3, mode="sum")
    with pytest.raises(ValueError, match="alpha"):
        GroupInterpolation(GROUPING, nn.Identity(), nn.Identity(), alpha=2)
    with pytest.raises(ValueError, match="outputs differ"):
        GroupInterpolation(GROUPING, nn.Embedding(5, 4), nn.Embedding(3, 1))(IDS)


def test_a_layer_needs_nothing_of_the_transformers_that_is_imported(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    for name in ("transformers", "transformers.modeling_utils"):
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
    first, second = (nn.Sequential(GroupEmbedding(divgroup.Grouping([1, 0]), 2)) for _ in range(2))
    second.load_state_dict(first.state_dict())
    assert torch.equal(second(torch.arange(2)), first(torch.arange(2)))
