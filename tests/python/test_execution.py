"""Progress, threads and imports."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import divgroup

MATRIX = np.random.default_rng(0).standard_normal((300, 8))


def run_python(code: str) -> str:
    return subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120).strip()


def test_progress_is_told_of_each_stage() -> None:
    reports: list[tuple[str, int, int]] = []
    divgroup.farthest_first(MATRIX, progress=lambda *report: reports.append(report))
    stages = list(dict.fromkeys(stage for stage, _, _ in reports))
    assert (stages[0], stages[-1]) == ("normalising", "ordering")
    assert all(done <= total for _, done, total in reports)


def test_progress_may_raise_to_stop_a_call(corpus: Path) -> None:
    def stop(stage: str, done: int, total: int) -> None:
        raise LookupError(stage)

    with pytest.raises(LookupError, match="counting"):
        divgroup.count(corpus, progress=stop)
    assert divgroup.count(corpus).total > 0


def test_calls_from_several_threads(corpus: Path, vocabulary: divgroup.Vocabulary) -> None:
    shared = divgroup.group(vocabulary, groups=9)
    text = corpus.read_bytes() * 4

    def work(seed: int) -> tuple[Any, ...]:
        counted = divgroup.count(corpus, progress=lambda *_: None)
        grouping = divgroup.group(counted, groups=10 + seed)
        return grouping, divgroup.farthest_first(MATRIX, seed=seed).tolist(), shared.encode(text)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [work(seed) for seed in range(12)]


def test_torch_is_not_imported() -> None:
    code = "import sys, divgroup; divgroup.group([2, 1], groups=2); print('torch' in sys.modules)"
    assert run_python(code) == "False"


def test_numpy_chooses_the_cpp_runtime() -> None:
    """In a conda environment, the other order breaks a later import of PyTorch."""
    code = """if True:
        import sys
        names = []
        sys.addaudithook(lambda event, details: event == "import" and names.append(details[0]))
        import divgroup
        print(names.index("numpy") < names.index("divgroup._core"))
    """
    assert run_python(code) == "True"


def test_the_layers_say_that_they_need_torch() -> None:
    code = "import sys; sys.modules['torch'] = None; import divgroup.torch"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install torch" in result.stderr


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("modules", ["torch, divgroup", "divgroup, torch"])
def test_either_order_of_imports(modules: str) -> None:
    code = f"""if True:
        import {modules}
        square = torch.eye(200) @ torch.eye(200)
        try:
            divgroup.group([1], groups=2)
        except ValueError:
            print(divgroup.farthest_first(square, first=0, limit=3))
    """
    assert run_python(code) == "[0 1 2]"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_data_loader_workers(torch: Any, corpus: Path) -> None:
    def work(seed: int) -> list[int]:
        grouping = divgroup.group(divgroup.count(corpus, threads=2), groups=9 + seed, threads=2)
        order = divgroup.farthest_first(MATRIX, seed=seed, threads=2)
        return grouping.encode(list(order))

    in_parent = [work(seed) for seed in range(4)]
    loader = torch.utils.data.DataLoader(
        range(4),
        batch_size=None,
        collate_fn=work,
        num_workers=2,
        multiprocessing_context="fork",
        timeout=60,
    )
    assert list(loader) == in_parent


def test_the_command_is_the_program() -> None:
    code = "import sys, _divgroup_command; sys.argv[1:] = ['--version']; _divgroup_command.main()"
    assert run_python(code) == f"divgroup {divgroup.__version__}"
