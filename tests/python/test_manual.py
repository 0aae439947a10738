"""Runs the README, the tutorial and the recipes as they are written."""

import doctest
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import divgroup

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert found
    return found


def recipe_with(text):
    return next(code for code in blocks("docs/recipes.md", "python") if text in code)


def bash(script, **environment):
    result = subprocess.run(
        ["bash", "-ec", script],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """What a clone has after the quickstart."""
    monkeypatch.chdir(tmp_path)
    for name in ("README.md", "docs", "examples"):
        Path(name).symlink_to(ROOT / name)
    Path("build").mkdir()
    Path("build/divgroup").symlink_to(Path(divgroup.__file__).with_name("divgroup"))


def test_the_tutorial_prints_what_it_shows(monkeypatch):
    lines = "".join(blocks("docs/tutorial.md", "console")).splitlines(keepends=True)
    commands = "".join(line[2:] for line in lines if line.startswith("$ "))
    assert bash(commands) == "".join(line for line in lines if not line.startswith("$ "))

    monkeypatch.chdir("build/tutorial")
    (session,) = blocks("docs/tutorial.md", "pycon")
    test = doctest.DocTestParser().get_doctest(session, {}, "tutorial", None, 0)
    assert tuple(doctest.DocTestRunner().run(test)) == (0, 3)


def test_the_picture_shows_the_tutorials_groups():
    grouping = divgroup.group(divgroup.count("examples/pets/pets.txt"), groups=4)
    labels = re.findall(r">([^<]+)</text>", Path("docs/grouping.svg").read_text())
    expected = [text for group in range(4) for text in (f"group {group}", *grouping.members(group))]
    assert labels[1:15] == expected
    assert list(map(int, labels[17::2])) == grouping.encode(labels[16::2])


def test_the_quickstart_groups_its_dictionary():
    """The tests' own build stands in for the script's."""
    if not Path("/usr/share/dictd/freedict-deu-eng.dict.dz").exists():
        pytest.skip("needs dictionary: install dict-freedict-deu-eng")
    Path("tools").mkdir()
    shutil.copy(ROOT / "tools/quickstart.sh", "tools")
    steps = ("install_packages", "configure", "compile")
    Path("tools/packages.sh").write_text("".join(f"{step}() {{ :; }}\n" for step in steps))
    assert "met: optimal" in bash("tools/quickstart.sh")
    assert Path("build/quickstart.tsv").read_bytes().count(b"\n") > 1_000_000


def test_the_readme_runs():
    assert "warning" not in bash("".join(blocks("README.md", "sh")))
    for code in blocks("README.md", "python"):
        exec(code, {})


def test_the_recipes_run(corpus):
    random = np.random.default_rng(0)
    for name in ("code.ids", "prose.ids"):
        np.savetxt(name, random.zipf(1.2, (300, 20)) % 50_257, "%d")
    np.save("rows.npy", random.normal(size=(2000, 8)))
    np.save("quality.npy", random.random(2000))
    lines = corpus.read_bytes().splitlines(keepends=True)
    Path("january.txt").write_bytes(b"the\n" + b"".join(lines[:250]))
    Path("february.txt").write_bytes(b"".join(lines[250:]))
    Path("train.en").write_bytes(b"".join(lines[:500]))

    bash("".join(blocks("docs/recipes.md", "sh")), PATH=f"{Path.cwd()}/build:{os.environ['PATH']}")
    assert np.load("ids.npy").shape == (129_280, 6)
    assert "round-robin" in Path("ids.html").read_text()
    assert (
        len({*Path("core.txt").read_text().split(), *Path("more.txt").read_text().split()}) == 1500
    )
    assert set(np.loadtxt("nearest.tsv", int)[:, 1]) == set(np.loadtxt("typical.txt", int))
    kept, repeats = np.loadtxt("kept.txt", int), np.loadtxt("repeats.tsv", int)
    assert kept[0] == np.load("quality.npy").argmax()
    assert len(kept) < len(repeats) == 2000
    assert set(repeats[:, 1]) == set(kept)
    old, grown = Path("groups.tsv").read_bytes(), Path("grown.tsv").read_bytes()
    assert grown.startswith(old)
    assert grown != old
    assert Path("factored.en").read_text().count("|g") == 500 * 12


@pytest.mark.parametrize("per_token", [6, 1])
def test_the_routing_table_steers_deepseek_v4(torch, per_token):
    transformers = pytest.importorskip("transformers", minversion="5", reason="needs transformers")
    if torch.__version__ < "2" or not hasattr(transformers, "DeepseekV4Model"):
        pytest.skip("needs transformers: this one lacks DeepSeek-V4, or PyTorch 2")
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({f"w{id_}": id_ for id_ in range(3000)}))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save("tokenizer.json")
    random = np.random.default_rng(0)
    sources = [random.permutation(3000)[random.integers(400, size=(100, 40))] for _ in range(2)]
    code, prose = (
        "\n".join(json.dumps({"text": " ".join(f"w{id_}" for id_ in text)}) for text in source)
        for source in sources
    )
    Path("code.jsonl").write_text(code)
    Path("prose.jsonl.gz").write_bytes(gzip.compress(prose.encode()))
    exec(recipe_with("count_tokens").replace("per_word=6", f"per_word={per_token}"), {})
    assert "prose.jsonl.gz" in Path("routes.html").read_text()

    config = transformers.DeepseekV4Config(
        hidden_size=8,
        moe_intermediate_size=4,
        num_hidden_layers=2,
        num_attention_heads=2,
        head_dim=16,
        q_lora_rank=4,
        o_groups=1,
        o_lora_rank=4,
        index_n_heads=2,
        index_head_dim=16,
        n_routed_experts=64,
        num_experts_per_tok=per_token,
    )
    model = transformers.DeepseekV4Model(config)
    exec(recipe_with("tid2eid"), {"model": model})
    table = np.load("routes.npy")
    assert table.shape == (config.vocab_size, per_token)
    chosen = []
    for layer in model.layers:
        layer.mlp.gate.register_forward_hook(lambda _, __, output: chosen.append(output[2].numpy()))
    for source in sources:
        ids = np.append(source, [config.vocab_size - 1] * 40).reshape(-1, 40)
        with torch.no_grad():
            assert model(torch.from_numpy(ids)).last_hidden_state.isfinite().all()
        for experts in chosen[-2:]:
            assert np.array_equal(experts, table[ids.ravel()])
            loads = np.bincount(experts[: source.size].ravel(), minlength=64)
            assert loads.max() < 1.1 * loads.mean()


@pytest.mark.parametrize("recipe", ['Vectors.load("shards"', "LocalCluster"])
def test_parquet_shards_give_the_chosen_ids(recipe):
    if recipe == "LocalCluster":
        pytest.importorskip("distributed", reason="needs dask")
    arrow = pytest.importorskip("pyarrow", reason="needs pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs pyarrow")
    random = np.random.default_rng(0)
    rows, quality = random.normal(size=(1200, 8)).astype(np.float16), random.random(1200)
    ids = random.permutation(10**4)[:1200]
    table = arrow.table({"id": ids, "embedding": list(rows), "quality": quality})
    Path("shards").mkdir()
    for part in range(12):
        parquet.write_table(table.slice(100 * part, 100), f"shards/part-{part}.parquet")

    Path("recipe.py").write_text(recipe_with(recipe))
    subprocess.run([sys.executable, "recipe.py"], check=True)
    expected = ids[divgroup.farthest_first(rows, limit=12, scores=quality)]
    assert np.loadtxt("chosen.txt", int).tolist() == expected.tolist()
