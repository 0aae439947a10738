"""The examples of farthest_first_batch, with their real models."""

import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def example_with_model(name, torch):
    pytest.importorskip("transformers", minversion="5", reason="needs transformers")
    if torch.__version__ < "2":
        pytest.skip("needs transformers: its models take PyTorch 2")
    import huggingface_hub

    example = runpy.run_path(str(EXAMPLES / name))
    try:
        huggingface_hub.hf_hub_download(example["MODEL"], "model.safetensors")
    except OSError as error:
        pytest.skip(f"needs transformers: the model cannot be downloaded: {error}")
    return example


def test_a_vision_transformer_keeps_a_quarter_of_its_tokens(torch, tmp_path, monkeypatch, capsys):
    image = pytest.importorskip("PIL.Image", reason="Pillow is not installed")
    example = example_with_model("prune_tokens.py", torch)
    squares = np.random.default_rng(0).integers(256, size=(4, 5, 3), dtype=np.uint8)
    image.fromarray(squares.repeat(60, 0).repeat(60, 1)).save(tmp_path / "squares.png")
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "squares.png"), "--layers", "6", "11"])
    example["main"]()
    lines = [line.rsplit(maxsplit=2) for line in capsys.readouterr().out.splitlines()[1:]]
    assert [line[0] for line in lines] == ["farthest-first", "random", "evenly spaced"]
    assert all(0 < float(middle) < 1 and 0.7 < float(late) < 1 for _, middle, late in lines), lines

    model = example["Dinov2Model"].from_pretrained(example["MODEL"])
    with torch.inference_mode():
        whole = model(example["load"](tmp_path / "squares.png")[None], output_hidden_states=True)
        resumed = example["output_from"](model, 9, whole.hidden_states[9])
    torch.testing.assert_close(resumed, whole.pooler_output)

    tokens = torch.eye(5)[[0, *[1] * 13, 2, 3, 4]][None]
    assert example["pruned"](tokens, example["farthest"]).sum(1).tolist() == [[1] * 5]


def test_reranked_passages_do_not_repeat_each_other(torch, capsys):
    example = example_with_model("rerank_passages.py", torch)
    example["main"]()
    lines = [line.strip() for line in capsys.readouterr().out.splitlines() if line[0] == " "]
    rows = np.reshape([example["PASSAGES"].index(line) for line in lines], (2, 2, 3))
    plain, diverse = np.sort(rows).tolist()
    assert plain == [[0, 1, 2], [5, 6, 7]]
    assert [kept[1:] for kept in diverse] == [[3, 4], [8, 9]]
