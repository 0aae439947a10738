"""Trains the DiPS paper's LSTM paraphraser, and decodes with beam search and each selector.

    python experiments/seq2seq.py --train train.tsv --valid valid.tsv --test test.tsv --epochs 10

A line of the data is a tokenised source, a tab and its paraphrase. The last line printed is JSON.
Du and Ji's Quora split is in data/quora/chunked of wyu-du/Reinforce-Paraphrase-Generation, as
length-prefixed records: write each pair as a line, without its sentence marks.

The defaults are Table 1 of the paper's supplement. The encoder and decoder share an embedding, the
tested weights are a running mean, and the selectors use word2vec vectors of the training split.
"""

import hashlib
import math
import sys
from argparse import Namespace
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import divgroup
from divgroup.decoding import Scorer, beam_search
from harness import command, decoders
from harness.decoders import MOST_WORDS, SETTINGS, Decoder, K, Texts
from harness.groups import word2vec
from harness.text import END, Lexicon, Pair, cells, read_lines, tokens
from harness.training import FUSED, Model, fit, next_token_losses

# The supplement's Table 1. Its other settings are the flags' defaults, K and MOST_WORDS.
LAYERS = 2
VOCABULARY = 20_000
LONGEST_GRADIENT = 1.0

DECODERS = {"beam": "beam search", "dips": "DiPS", "dpp": "DPP", "ssr": "SSR"}

State = tuple[Tensor, Tensor]  # an LSTM's, as layers x sentences x hidden


class Paraphraser(Model):
    """A bidirectional encoder whose directions are added, and Luong's general attention."""

    equal_lengths = True  # so padding is never read, attended to or scored
    longest_gradient = LONGEST_GRADIENT

    def __init__(self, words: int, width: int, hidden: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        self.encoder = nn.LSTM(width, hidden, LAYERS, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(width, hidden, LAYERS, batch_first=True)
        self.attention = nn.Linear(hidden, hidden, bias=False)
        self.combine = nn.Linear(2 * hidden, hidden)
        self.output = nn.Linear(hidden, words)

    def encode(self, source: Tensor) -> tuple[Tensor, State]:
        memory, (hidden, cell) = self.encoder(self.embedding(source))
        state = hidden[0::2] + hidden[1::2], cell[0::2] + cell[1::2]
        return memory.unflatten(-1, (2, -1)).sum(-2), state

    def decode(self, before: Tensor, memory: Tensor, state: State) -> tuple[Tensor, State]:
        """The scores of the word after each of `before`, and the state after the last."""
        states, state = self.decoder(self.embedding(before), state)
        context = (self.attention(states) @ memory.mT).softmax(-1) @ memory
        return self.output(self.combine(torch.cat([context, states], -1)).tanh()), state

    def losses(self, *batch: Tensor) -> Tensor:
        source, target = batch
        scores, _ = self.decode(target[:, :-1], *self.encode(source))
        return next_token_losses(scores, target)

    def scorer(self, source: list[int]) -> Scorer:
        """For any number of searches. It forbids <unk>, an empty text and one past MOST_WORDS."""
        device = self.output.weight.device
        with torch.no_grad():
            memory, first = self.encode(torch.tensor([[*source, END]], device=device))
        after = {(): torch.stack(first)[:, :, 0]}  # the state that has read these words

        def score(prefixes: NDArray[np.int64]) -> Tensor:
            rows: list[Any] = [(END, *row) for row in prefixes.tolist()]
            hidden, cell = torch.stack([after[row[:-1]] for row in rows], 2)
            last = torch.tensor([row[-1:] for row in rows], device=device)
            with torch.no_grad():
                scores, state = self.decode(last, memory, (hidden, cell))
            after.update(zip(rows, torch.stack(state).unbind(2), strict=True))
            chances = scores[:, 0].log_softmax(-1)
            chances[:, : END if prefixes.size else END + 1] = -math.inf
            if prefixes.shape[1] == MOST_WORDS:
                chances[:, END + 1 :] = -math.inf
            return chances

        return score


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        match list(map(tokens, cells(line))):
            case [[_, *_] as source, [_, *_] as paraphrase]:
                pairs.append((source, paraphrase))
            case fields if any(fields):
                raise ValueError(f"{path}:{number}: a line is a source, one tab and a paraphrase")
    if not pairs:
        raise ValueError(f"{path} holds no words")
    return pairs


def paraphrasing(model: Paraphraser, words: Lexicon) -> Callable[[str], Decoder]:
    """As in `divgroup.huggingface`, a selector stops at 1.5 times the source's length."""

    def start(sentence: str) -> Decoder:
        source = words.ids(tokens(sentence)[:MOST_WORDS])
        scorer = decoders.remembering(model.scorer(source), len(source) // 2)

        def decode(selector: divgroup.Selector | None) -> Texts:
            found = beam_search(
                scorer,
                K,
                end=END,
                max_length=MOST_WORDS + 1,
                selector=selector,
                source=source,
                finish_after=len(source) * 3 // 2 if selector else None,
            )
            return [" ".join(words.words[id_] for id_ in one.tokens[:-1]) for one in found]

        return decode

    return start


def experiment(args: Namespace) -> dict[str, Any]:
    if args.plot and not args.ablation:
        raise ValueError("--plot draws the λ curve, so it goes with --ablation")
    references: dict[str, Texts] = {}
    for source, paraphrase in read_pairs(args.test):
        references.setdefault(" ".join(source), []).append(" ".join(paraphrase))
    parts = [
        [(source[:MOST_WORDS], target[:MOST_WORDS]) for source, target in read_pairs(path)]
        for path in (args.train, args.valid)
    ]
    trained_on = set(map(tuple, chain.from_iterable(parts[0])))
    seen = {one for one in references if tuple(tokens(one)[:MOST_WORDS]) in trained_on}
    sentences = [one for one in references if not (args.unseen and one in seen)][: args.sentences]
    if not sentences:
        raise ValueError("--unseen leaves nothing, since every source of --test is in --train")
    if leaked := len(seen.intersection(sentences)):
        share = f"{leaked} of the {len(sentences)} test sources"
        print(f"{share} are in --train; --unseen leaves them out", file=sys.stderr)
    wanted = [references[one] for one in sentences]

    words = Lexicon(chain.from_iterable(parts[0]), most=VOCABULARY)
    train, valid = (
        [([*words.ids(source), END], [END, *words.ids(target), END]) for source, target in part]
        for part in parts
    )
    model = Paraphraser(len(words), args.width, args.hidden).to(args.device)
    run = fit(model, torch.optim.Adam(model.parameters(), **FUSED), train, valid, args)

    def load() -> tuple[Callable[[str], Decoder], Any]:
        text = list(map(words.ids, chain.from_iterable(parts[0])))
        return paraphrasing(model, words), word2vec(text, len(words), args.seed)

    digest = hashlib.sha256(repr(words.words).encode())
    for weight in model.parameters():
        digest.update(weight.detach().cpu().numpy())
    path = args.runs / f"{args.task}-{args.seed}-{digest.hexdigest()[:12]}.jsonl"
    names = list(SETTINGS if args.ablation else DECODERS.values())
    sets = decoders.make_sets(sentences, names, load, path, {})
    print(decoders.table(sets, wanted))
    if args.plot:
        decoders.plot(sets, wanted, args.plot)
    figures = {key: decoders.judge(sets[name], wanted) for key, name in DECODERS.items()}
    return {
        **run,
        "sentences": len(sentences),
        "seen_sentences": leaked,
        "copy_bleu": decoders.judge([[one] for one in sentences], wanted).bleu,
        "bleu": {key: one.bleu for key, one in figures.items()},
        "distinct": {key: one.distinct for key, one in figures.items()},
    }


def main() -> None:
    parser = command.new_parser("seq2seq", __doc__, epochs=10, patience=2, batch=16, rate=0.0002)
    add = parser.add_argument
    for flag in ("--train", "--valid", "--test"):
        add(flag, type=Path, required=True, help=f"sentences are cut to {MOST_WORDS} words")
    command.option(parser, "--width", 300, "of the embeddings")
    command.option(parser, "--hidden", 256, "the LSTMs' size")
    add("--sentences", type=command.positive, metavar="N", help="decode only the test's first")
    add("--unseen", action="store_true", help="decode only sources that are nowhere in --train")
    add("--ablation", action="store_true", help="also decode with parts of DiPS, and with other λ")
    add("--plot", type=Path, help="where to draw the λ curve; needs matplotlib")
    command.run(parser, experiment)


if __name__ == "__main__":
    main()
