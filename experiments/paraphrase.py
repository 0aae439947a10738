"""Paraphrases with a Hugging Face model, plainly and with each selector, and judges the sets.

    python experiments/paraphrase.py asset.test.tsv sets.jsonl --plot lambda.svg

Each line of the data holds a sentence and its references, between tabs; the file may be .xz. Sets
are appended to the second file as they are made, and a second run goes on from there. It needs
divgroup[huggingface,bleu] and matplotlib.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.decoders import MOST_WORDS, SETTINGS, Decoder, K, make_sets, plot, remembering, table
from harness.text import cells, read_lines


def read_sentences(path: Path, count: int) -> dict[str, list[str]]:
    """The first sentences that are short enough, with their references."""
    rows = [cells(line) for line in read_lines(path) if line.strip()]
    short = [row for row in rows if len(row[0].split()) <= MOST_WORDS]
    return {sentence: references for sentence, *references in short[:count]}


def load(run: dict[str, str]) -> tuple[Callable[[str], Decoder], Any]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    from divgroup.huggingface import Seq2Seq

    tokenizer = AutoTokenizer.from_pretrained(run["model"])
    network = AutoModelForSeq2SeqLM.from_pretrained(run["model"], dtype=run["dtype"])
    model = Seq2Seq(network, tokenizer)

    def start(sentence: str) -> Decoder:
        length = len(tokenizer(sentence).input_ids)
        steps, longest = length // 2, length * 3 // 2
        prompt = run["prompt"].replace("{}", sentence)
        scorer = remembering(model.scorer(prompt, max_length=longest), steps)
        return lambda selector: model.paraphrase(
            sentence, K, selector=selector, max_length=longest, scorer=scorer
        )

    return start, model.vectors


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
    sets = make_sets(list(references), list(SETTINGS), lambda: load(run), args.sets, run)
    print(f"{len(references)} sentences of {fmean(len(s.split()) for s in references):.1f} words\n")
    print(table(sets, list(references.values())))
    if args.plot:
        plot(sets, list(references.values()), args.plot)


if __name__ == "__main__":
    main()
