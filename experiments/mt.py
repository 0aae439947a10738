"""Trains a Transformer to translate, with and without the source words' groups after each line.

    python experiments/mt.py --train train.en train.fr --valid valid.en valid.fr \\
        --test test.en test.fr --method entropy

Each pair of files holds tokenised sentences, line by line. `--method repeat` is a control, which
puts the source in the groups' place. The last line printed is JSON.
"""

from argparse import Namespace
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from sacrebleu.metrics import BLEU
from torch import Tensor, nn

from harness import command
from harness.batches import predictions
from harness.groups import add_group_flags, group_words
from harness.pieces import learn_bpe
from harness.text import END, PAD, RESERVED, Lexicon, Pair, Sentence, read_sentences
from harness.training import Model, fit, next_token_losses
from harness.transformer import Stack, adam, add_size_flags, embedding, future


class Translator(Model):
    def __init__(self, source_pieces: int, target_pieces: int, width: int, layers: int) -> None:
        super().__init__()
        self.encoder = Stack(width, layers)
        self.decoder = Stack(width, layers, attends_to_memory=True)
        self.source = embedding(source_pieces, width)
        self.target = embedding(target_pieces, width)

    def encode(self, source: Tensor) -> dict[str, Tensor]:
        padding = source == PAD
        states = self.encoder(self.source(source), src_key_padding_mask=padding)
        return {"memory": states, "memory_key_padding_mask": padding}

    def decode(self, before: Tensor, memory: dict[str, Tensor]) -> Tensor:
        return self.decoder(self.target(before), tgt_mask=future(before), **memory)

    def losses(self, *batch: Tensor) -> Tensor:
        source, target = batch
        states = self.decode(target[:, :-1], self.encode(source))
        return next_token_losses(nn.functional.linear(states, self.target.weight), target)

    def translate(self, source: Tensor, most_pieces: int) -> list[list[int]]:
        """Takes the likeliest piece at each step."""
        memory = self.encode(source)
        made = torch.full_like(source[:, :1], END)
        going = torch.ones_like(source[:, 0], dtype=torch.bool)
        while going.any() and made.shape[1] <= most_pieces:
            states = self.decode(made[going], {name: m[going] for name, m in memory.items()})
            piece = torch.full_like(made[:, 0], END)
            piece[going] = (states[:, -1] @ self.target.weight[END:].T).argmax(-1) + END
            made, going = torch.cat([made, piece[:, None]], dim=1), piece != END
        return [[piece for piece in row if piece >= RESERVED] for row in made.tolist()]


def read_pairs(source: Path, target: Path) -> list[Pair]:
    """Leaves out lines that are blank in both files."""
    first, second = read_sentences(source), read_sentences(target)
    if len(first) != len(second):
        raise ValueError(f"{source} has {len(first)} lines, but {target} has {len(second)}")
    return [pair for pair in zip(first, second, strict=True) if any(pair)]


def ending(
    train: Sequence[Sentence], pieces: Callable[[Sentence], list[int]], first: int, args: Namespace
) -> tuple[Callable[[Sentence], list[int]], int | None]:
    """The ids that follow a source's pieces, and the number of groups among them.

    Groups are numbered from `first`, in the order of `divgroup encode --format concat`.
    """
    if args.method == "none":
        return lambda _: [], None
    if args.method == "repeat":
        return pieces, None
    grouping = group_words(args.method, Lexicon(train), train, args)
    return lambda words: [first + group for group in grouping.encode(words)], grouping.groups


def experiment(args: Namespace) -> dict[str, Any]:
    if args.output:
        args.output.open("a").close()  # to fail before training, not after it
    parts = [read_pairs(*paths) for paths in (args.train, args.valid, args.test)]
    copies, references = ([" ".join(one) for one in side] for side in zip(*parts[2], strict=True))

    # Every method gets the same pieces, since no group id is among the text that they come from.
    bpe = learn_bpe(chain.from_iterable(parts[0]), args.pieces, "--pieces")

    def cut(sentence: Sentence) -> Sentence:
        return list(bpe.encode(" ".join(sentence), out_type=str))

    def pieces(source: Sentence) -> list[int]:
        return sources.ids(cut(source))

    sources, targets = (Lexicon(map(cut, side)) for side in zip(*parts[0], strict=True))
    after, groups = ending([source for source, _ in parts[0]], pieces, len(sources), args)
    train, valid, test = (
        [([*pieces(s), *after(s), END], [END, *targets.ids(cut(t)), END]) for s, t in part]
        for part in parts
    )

    rows = len(sources) + (groups + 1 if groups else 0)  # unseen words have a group of their own
    model = Translator(rows, len(targets), args.width, args.layers)
    run = fit(model, adam(model.to(args.device)), train, valid, args)

    longest = max(len(target) for _, target in train)
    made = predictions(lambda source: model.translate(source, longest), test, args)
    translations = [bpe.decode_pieces([targets.words[id_] for id_ in row]) for row in made]
    if args.output:
        args.output.write_text("".join(f"{line}\n" for line in translations), "utf-8")
    bleu = BLEU(tokenize="none", force=True, references=[references])
    return {
        "groups": groups,
        **run,
        "signature": str(bleu.get_signature()),
        "copy_bleu": bleu.corpus_score(copies, None).score,
        "bleu": bleu.corpus_score(translations, None).score,
    }


def main() -> None:
    parser = command.new_parser("mt", __doc__, epochs=8, patience=2, batch=64, rate=0.002)
    add_group_flags(parser, "repeat")
    for flag in ("--train", "--valid", "--test"):
        parser.add_argument(flag, type=Path, nargs=2, required=True, metavar=("SOURCE", "TARGET"))
    parser.add_argument("--output", type=Path, help="where to write the test's translations")
    command.option(parser, "--pieces", 8000, "in the joint BPE vocabulary")
    add_size_flags(parser)
    command.run(parser, experiment)


if __name__ == "__main__":
    main()
