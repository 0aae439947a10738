import os
import runpy
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def example_with_tokenizer(name):
    pytest.importorskip("transformers", reason="needs transformers")
    import huggingface_hub

    example = runpy.run_path(str(EXAMPLES / name))
    try:
        huggingface_hub.hf_hub_download(example["TOKENIZER"], "tokenizer.json")
    except OSError as error:
        pytest.skip(f"needs transformers: the tokenizer cannot be downloaded: {error}")
    return example


def test_experts_are_even_in_each_source_and_get_only_their_tokens(torch, tmp_path):
    example = example_with_tokenizer("hash_routing.py")
    corpora = [EXAMPLES.parent / "docs/methods.md", EXAMPLES.parent / "python/divgroup/_order.py"]
    table, sources = example["routing_table"](corpora, experts=8, per_token=2)
    assert table.group_of.shape == (30522, 2)
    for ids in sources:
        loads = np.bincount(table.encode(ids).flatten())
        assert loads.max() < 1.02 * loads.mean()
    layer = example["HashRoutedExperts"](table, 4)
    ids, hidden = sources[0][:6].reshape(2, 3), torch.randn(2, 3, 4)
    first, second = (layer.experts[group](hidden[1, 2]) for group in table.group_of[ids[1, 2]])
    torch.testing.assert_close(layer(ids, hidden)[1, 2], (first + second) / 2)

    command = [sys.executable, EXAMPLES / "hash_routing.py", tmp_path / "table.npy", *corpora]
    assert subprocess.check_output(command, text=True).count("busiest expert 1.") == 2
    assert np.load(tmp_path / "table.npy").shape == (30522, 2)


@pytest.mark.usefixtures("torch")
def test_tokenizer_ids_train_a_model(corpus: Path) -> None:
    example = example_with_tokenizer("tokenizer_to_torch.py")
    losses = example["train"](corpus.read_text("utf-8", "replace").splitlines(), groups=50)
    assert losses[-1] < 0.9 * losses[0]


def test_dask_gives_the_result_of_one_process(
    corpus: Path, cli: Callable[..., bytes], tmp_path: Path
) -> None:
    pytest.importorskip("dask", reason="Dask is not installed")
    lines = corpus.read_bytes().splitlines(keepends=True)
    shards = [tmp_path / f"shard{number}" for number in range(3)]
    for number, shard in enumerate(shards):
        shard.write_bytes(b"".join(lines[200 * number : 200 * (number + 1)]))
    subprocess.run(
        [sys.executable, EXAMPLES / "dask_shards.py", "20", tmp_path, *shards],
        env=os.environ | {"DASK_NUM_WORKERS": "2"},
        check=True,
    )
    expected = cli("group", corpus, "--method=context", "--groups=20")
    assert (tmp_path / "groups.tsv").read_bytes() == expected
    encoded = b"".join((tmp_path / f"{number}.txt").read_bytes() for number in range(3))
    assert encoded == cli("encode", "--grouping", tmp_path / "groups.tsv", corpus)


def test_a_coreset_covers_every_cluster_and_goes_on(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    cluster = random.integers(20, size=2000)
    matrix = 30 * random.normal(size=(20, 16))[cluster] + random.normal(size=(2000, 16))
    core, more = runpy.run_path(str(EXAMPLES / "coreset.py"))["pick_twice"](matrix)
    assert sorted(cluster[core.picks]) == list(range(20))
    assert (cluster[core.nearest] == cluster).all()
    assert len({*core.picks, *more.picks}) == 40
    radius = np.linalg.norm(matrix - matrix[core.nearest], axis=1).max()
    assert more.distances[0] == pytest.approx(radius)
    assert np.linalg.norm(matrix - matrix[more.nearest], axis=1).max() <= more.distances[-1]

    np.save(tmp_path / "rows.npy", matrix)
    command = [sys.executable, str(EXAMPLES / "coreset.py"), str(tmp_path / "rows.npy")]
    assert f"within {radius:.4g} " in subprocess.check_output(command, text=True)
