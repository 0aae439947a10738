"""Trains a translator, with and without the source words' groups after each line.

    python experiments/mt.py --train train.en train.fr --valid valid.en valid.fr \\
        --test test.en test.fr --method entropy

Each pair of files holds tokenised sentences, line by line. `--method repeat` is a control, which
puts the source in the groups' place. The last line printed is JSON.

The ids follow a line as in `divgroup encode --format concat`. BPE is learned without them, and
they stay whole, so every method has the same pieces for words. Decoding is greedy, and BLEU is
sacreBLEU's on the text as it is tokenised (`tok:none`).

`--model convs2s` is the paper's model. It trains with Nesterov's momentum of 0.99, gradients
clipped to 0.1 and dropout of 0.2. Its defaults are those of the authors' script:

    --width 256 --layers 3 --rate 0.25 --patience 5 --epochs 75 --max-tokens 6000

Its encoder has one layer more than --layers, and --batch turns the default of --max-tokens off.
"""

from argparse import Namespace
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from sacrebleu.metrics import BLEU
from torch import Tensor, nn

from harness import command
from harness.batches import Example, predictions
from harness.convs2s import ConvS2S, nesterov
from harness.groups import add_group_flags, group_words
from harness.pieces import learn_bpe
from harness.text import END, PAD, Lexicon, Pair, Sentence, read_sentences
from harness.training import fit
from harness.transformer import Stack, adam, add_size_flags, embedding, future
from harness.translator import Memory, Translator

CONVS2S_DEFAULTS = {"width": 256, "layers": 3, "rate": 0.25, "patience": 5, "epochs": 75}
CONVS2S_TOKENS = 6000


class Transformer(Translator):
    def __init__(self, source_pieces: int, target_pieces: int, width: int, layers: int) -> None:
        super().__init__()
        self.encoder = Stack(width, layers)
        self.decoder = Stack(width, layers, attends_to_memory=True)
        self.source = embedding(source_pieces, width)
        self.target = embedding(target_pieces, width)

    def encode(self, source: Tensor) -> Memory:
        padding = source == PAD
        states = self.encoder(self.source(source), src_key_padding_mask=padding)
        return {"memory": states, "memory_key_padding_mask": padding}

    def decode(self, before: Tensor, memory: Memory) -> Tensor:
        return self.decoder(self.target(before), tgt_mask=future(before), **memory)

    def scores(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.target.weight)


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


def bleu_against(pairs: Sequence[Pair]) -> BLEU:
    return BLEU(tokenize="none", force=True, references=[[" ".join(one) for _, one in pairs]])


def experiment(args: Namespace) -> dict[str, Any]:
    if args.output:
        args.output.open("a").close()  # to fail before training, not after it
    parts = [read_pairs(*paths) for paths in (args.train, args.valid, args.test)]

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

    longest = max(len(target) for _, target in train)

    def translate(model: Translator, examples: Sequence[Example]) -> list[str]:
        made = predictions(lambda source: model.translate(source, longest), examples, args)
        return [bpe.decode_pieces([targets.words[id_] for id_ in row]) for row in made]

    def valid_bleu(model: Translator) -> float:
        return round(
            float(bleu_against(parts[1]).corpus_score(translate(model, valid), None).score), 2
        )

    rows = len(sources) + (groups + 1 if groups else 0)  # unseen words have a group of their own
    sizes = rows, len(targets), args.width, args.layers
    model: Translator
    if args.model == "convs2s":
        positions = max(map(len, chain.from_iterable(train)))
        model, optimizer = ConvS2S(*sizes, positions), nesterov
    else:
        model, optimizer = Transformer(*sizes), adam
    measure = valid_bleu if args.curve else None
    run = fit(model, optimizer(model.to(args.device)), train, valid, args, measure)

    translations = translate(model, test)
    if args.output:
        args.output.write_text("".join(f"{line}\n" for line in translations), "utf-8")
    bleu, copies = bleu_against(parts[2]), [" ".join(source) for source, _ in parts[2]]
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
    add, models = parser.add_argument, ["transformer", "convs2s"]
    add("--model", choices=models, default=models[0], help=f"(default: {models[0]})")
    about = "fill a step with sentences until their longer side, padded, would pass N tokens"
    add("--max-tokens", type=command.positive, metavar="N", help=f"in place of --batch, {about}")
    add("--curve", action="store_true", help="record the steps and validation BLEU of each epoch")
    given = parser.parse_args(namespace=Namespace(batch=None))
    if given.model == "convs2s":
        parser.set_defaults(**CONVS2S_DEFAULTS, max_tokens=None if given.batch else CONVS2S_TOKENS)
    command.run(parser, experiment)


if __name__ == "__main__":
    main()
