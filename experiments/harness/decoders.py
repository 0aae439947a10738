"""The decoders that the paraphrasers compare: their sets, and their figures."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import divgroup
from divgroup.decoding import Scorer, bleu, distinct

K = 20  # as in the paper
MOST_WORDS = 20  # likewise
LAMBDAS = {0.0: "λ = 0", 0.25: "λ = 0.25", 0.5: "DiPS", 0.75: "λ = 0.75", 1.0: "λ = 1"}
SETTINGS: dict[str, dict[str, Any] | None] = {
    "beam search": None,
    "DPP": {"method": "dpp"},
    "SSR": {"method": "ssr"},
    "L1 + D1": {"l2": 0, "d2": 0},
    "L1 + D2": {"l2": 0, "d1": 0},
    "L2 + D1": {"l1": 0, "d2": 0},
    "L2 + D2": {"l1": 0, "d1": 0},
    **{name: {"lambda_": value} for value, name in LAMBDAS.items()},
}
PARTS = 10  # of the sentences, whose spread gives a figure's standard error

Texts = list[str]
Decoder = Callable[[divgroup.Selector | None], Texts]  # of one sentence


def remembering(scorer: Scorer, steps: int) -> Scorer:
    """All settings start with the same steps of plain search, so the model runs those once."""
    known: dict[bytes, ArrayLike] = {}

    def score(prefixes: NDArray[np.int64]) -> ArrayLike:
        if prefixes.shape[1] > steps:
            return scorer(prefixes)
        if (key := prefixes.tobytes()) not in known:
            known[key] = scorer(prefixes)
        return known[key]

    return score


def make_sets(
    sentences: Sequence[str],
    names: Sequence[str],
    load: Callable[[], tuple[Callable[[str], Decoder], Any]],
    path: Path,
    run: dict[str, str],
) -> dict[str, list[Texts]]:
    """Each setting's set for each sentence. Those that `path` lacks for this `run` are appended.

    `load` is called if any are missing, and gives the model and the selectors' vectors.
    """
    records = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    sets = {(one["setting"], one["sentence"]): one["texts"] for one in records if one["run"] == run}
    missing = [one for one in sentences if any((name, one) not in sets for name in names)]
    if missing:
        start, vectors = load()
        selectors = {
            name: divgroup.Selector(vectors=vectors, **options)
            for name in names
            if (options := SETTINGS[name])
        }
    for sentence in missing:
        decode = start(sentence)
        for name in names:
            if (name, sentence) not in sets:
                sets[name, sentence] = texts = decode(selectors.get(name))
                record = {"run": run, "setting": name, "sentence": sentence, "texts": texts}
                with path.open("a") as file:
                    print(json.dumps(record), file=file)
    return {name: [sets[name, one] for one in sentences] for name in names}


@dataclass
class Figures:
    bleu: float  # up to bigrams, as in the paper
    distinct: float  # the sets' mean 2-distinct
    words: float  # in a text


def judge(sets: list[Texts], references: list[Texts]) -> Figures:
    words = fmean(len(text.split()) for texts in sets for text in texts)
    return Figures(bleu(sets, references, order=2), fmean(map(distinct, sets)), words)


def table(sets: dict[str, list[Texts]], references: list[Texts]) -> str:
    """Markdown, with standard errors over the sentences if there are enough."""
    lines = ["| setting | BLEU | 2-distinct | words |", "|---|---|---|---|"]
    for name, own in sets.items():
        whole = judge(own, references)
        cells = [f"{whole.bleu:.1f}", f"{whole.distinct:.1f}", f"{whole.words:.1f}"]
        if len(own) >= PARTS:
            parts = [judge(own[at::PARTS], references[at::PARTS]) for at in range(PARTS)]
            cells[0] += f" ± {stdev(part.bleu for part in parts) / math.sqrt(PARTS):.1f}"
            cells[1] += f" ± {stdev(part.distinct for part in parts) / math.sqrt(PARTS):.1f}"
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def plot(sets: dict[str, list[Texts]], references: list[Texts], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    curve = [judge(sets[name], references) for name in LAMBDAS.values()]
    plain = judge(sets["beam search"], references)
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    titles = {"bleu": "BLEU", "distinct": "2-distinct"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        axes.plot(list(LAMBDAS), [getattr(point, key) for point in curve], "o-", label="DiPS")
        axes.axhline(getattr(plain, key), color="gray", ls="--", label="beam search")
        axes.set(title=title, xlabel="λ", xticks=list(LAMBDAS))
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
