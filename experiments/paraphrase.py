"""Paraphrases sentences by beam search, plain and with each selector, and judges the sets.

    python experiments/paraphrase.py asset.test.tsv sets.jsonl --plot lambda.svg

Each line of the data holds a sentence and its references, between tabs; the file may be .xz. Sets
are appended to the second file as they are made, and a second run goes on from there. It needs
divgroup[huggingface,bleu] and matplotlib.
"""

import argparse
import json
import lzma
from pathlib import Path
from statistics import fmean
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

Sets = dict[tuple[str, str], list[str]]  # by setting and sentence


def read_sentences(path: Path, count: int) -> dict[str, list[str]]:
    """The first sentences that are short enough, with their references."""
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    rows = [line.split("\t") for line in data.decode("utf-8-sig").splitlines() if line.strip()]
    short = [row for row in rows if len(row[0].split()) <= MOST_WORDS]
    return {sentence: references for sentence, *references in short[:count]}


def read_sets(path: Path, run: dict[str, str]) -> Sets:
    records = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {(one["setting"], one["sentence"]): one["texts"] for one in records if one["run"] == run}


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


def decode(sentences: list[str], run: dict[str, str], sets: Sets, path: Path) -> None:
    """Makes the sets that are missing."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    from divgroup.huggingface import Seq2Seq

    tokenizer = AutoTokenizer.from_pretrained(run["model"])
    network = AutoModelForSeq2SeqLM.from_pretrained(run["model"], dtype=run["dtype"])
    model = Seq2Seq(network, tokenizer)
    selectors = {
        name: None if options is None else divgroup.Selector(vectors=model.vectors, **options)
        for name, options in SETTINGS.items()
    }
    for sentence in sentences:
        length = len(tokenizer(sentence).input_ids)
        steps, longest = length // 2, length * 3 // 2
        prompt = run["prompt"].replace("{}", sentence)
        scorer = remembering(model.scorer(prompt, max_length=longest), steps)
        for name, selector in selectors.items():
            if (name, sentence) in sets:
                continue
            texts = model.paraphrase(
                sentence, K, selector=selector, max_length=longest, scorer=scorer
            )
            sets[name, sentence] = texts
            record = {"run": run, "setting": name, "sentence": sentence, "texts": texts}
            with path.open("a") as file:
                print(json.dumps(record), file=file)


def judge(sets: list[list[str]], references: list[list[str]]) -> tuple[float, float, float]:
    """BLEU up to bigrams, as in the paper; the sets' mean 2-distinct; and words in a text."""
    words = fmean(len(text.split()) for texts in sets for text in texts)
    return bleu(sets, references, order=2), fmean(map(distinct, sets)), words


def plot(figures: dict[str, tuple[float, float, float]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.8), layout="constrained")
    for column, (axes, title) in enumerate(
        zip(figure.subplots(1, 2), ["BLEU", "2-distinct"], strict=True)
    ):
        values = [figures[name][column] for name in LAMBDAS.values()]
        axes.plot(list(LAMBDAS), values, "o-", label="DiPS")
        axes.axhline(figures["beam search"][column], color="gray", ls="--", label="beam search")
        axes.set(title=title, xlabel="λ", xticks=list(LAMBDAS))
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--model", default="google/flan-t5-small")
    parser.add_argument("--prompt", default="Paraphrase: {}")
    parser.add_argument("--dtype", default="float32", help="bfloat16 is faster on some CPUs")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()

    references = read_sentences(args.data, args.sentences)
    run = {"model": args.model, "prompt": args.prompt, "dtype": args.dtype}
    sets = read_sets(args.sets, run)
    missing = [one for one in references if any((name, one) not in sets for name in SETTINGS)]
    if missing:
        decode(missing, run, sets, args.sets)

    figures = {
        name: judge([sets[name, one] for one in references], list(references.values()))
        for name in SETTINGS
    }
    print(f"{len(references)} sentences of {fmean(len(s.split()) for s in references):.1f} words\n")
    print("| setting | BLEU | 2-distinct | words |\n|---|---|---|---|")
    for name, row in figures.items():
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row)} |")
    if args.plot:
        plot(figures, args.plot)


if __name__ == "__main__":
    main()
