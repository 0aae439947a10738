"""Times the selectors at the paper's decoding step, beside plain Python and the model's own step.

    python bench/selection.py [--model google/flan-t5-small] [--dtype float32]

The inputs are real: the 60 extensions at each step of decoding a sentence with a beam of 20. Times
are CPU time on one thread, through the Python API. It needs divgroup[huggingface].
"""

import argparse
import runpy
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import divgroup
from divgroup.huggingface import Seq2Seq
from measure import print_header, print_row

PLAIN = runpy.run_path(str(Path(__file__).parents[1] / "tests/python/plain_selection.py"))
K = 20
SENTENCE = "The committee will publish its report on the state of the city's bridges next spring."


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """Milliseconds, and the result."""
    start = time.thread_time()
    result = call()
    return (time.thread_time() - start) * 1e3, result


def typical(call: Callable[[], object], runs: int = 5) -> float:
    return median(timed(call)[0] for _ in range(runs))


class Recorder(divgroup.Selector):
    """Keeps what a search asks it."""

    def __init__(self, method: str, vectors: divgroup.Vectors) -> None:
        super().__init__(method, vectors=vectors)
        self.calls: list[tuple[Any, Any, int]] = []

    def select(
        self, source: Any, candidates: Iterable[Any], k: int, **how: Any
    ) -> divgroup.Selection:
        self.calls.append((source, candidates, k))
        return super().select(source, candidates, k, **how)


def decoding_step(model: Seq2Seq) -> None:
    scorer = model.scorer(f"Paraphrase: {SENTENCE}")
    steps = []

    def score(prefixes: NDArray[np.int64]) -> ArrayLike:
        milliseconds, scores = timed(partial(scorer, prefixes))
        if len(prefixes) == K:
            steps.append(milliseconds)
        return np.asarray(scores)

    def show(name: str, times: list[float]) -> None:
        print_row(name, f"{median(times):.2f}", f"{max(times):.2f}")

    print_header("N = 60, k = 20", "median step, ms", "slowest step, ms")
    for method in ("ssr", "dpp", "dips"):
        recorder = Recorder(method, model.vectors)
        model.paraphrase(SENTENCE, K, selector=recorder, scorer=score)
        selector = divgroup.Selector(method, vectors=model.vectors)
        show(method, [typical(partial(selector.select, *call)) for call in recorder.calls])

    matrix = model.model.get_input_embeddings().weight.detach().float().numpy()
    times = []
    for call in recorder.calls:
        milliseconds, (picks, _) = timed(partial(PLAIN["dips"], *call, matrix))
        if picks != selector.select(*call).selected:
            raise SystemExit("DiPS and its plain version disagree")
        times.append(milliseconds)
    show("dips in plain Python", times)
    show("the model, on 20 prefixes", steps)


def given_kernel() -> None:
    features = np.random.default_rng(0).standard_normal((1000, 1000))
    kernel = features @ features.T / 1000
    print_header("greedy MAP, N = 1,000", "divgroup, ms", "unchecked, ms", "NumPy, ms")
    runs = (divgroup.greedy_map, partial(divgroup.greedy_map, check=False), PLAIN["greedy_map"])
    for k in (20, 100, 500):
        calls = [partial(run, kernel, k) for run in runs]
        if calls[0]() != calls[2]():
            raise SystemExit("greedy MAP and its NumPy version disagree")
        print_row(f"k = {k}", *(f"{typical(call, 21):.2f}" for call in calls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google/flan-t5-small")
    parser.add_argument("--dtype", default="float32")
    args = parser.parse_args()
    network = AutoModelForSeq2SeqLM.from_pretrained(args.model, dtype=args.dtype)
    torch.set_num_threads(1)
    with threadpool_limits(1):
        decoding_step(Seq2Seq(network, AutoTokenizer.from_pretrained(args.model)))
        print()
        given_kernel()


if __name__ == "__main__":
    main()
