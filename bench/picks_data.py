"""Makes the labelled embeddings that picks.py compares on, each as FOLDER/NAME.npz."""

import argparse
import gzip
import lzma
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
IMAGE_MODEL = "microsoft/resnet-18"
IMAGE_SIDE = 64
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLASSES = 10
BATCH = 100

Labelled = tuple[Any, Sequence[object]]


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (lzma.decompress(data) if path.suffix == ".xz" else data).decode()


def some_of(size: int, rows: int) -> Any:
    return np.random.default_rng(0).choice(size, rows, replace=False)


def embed_text(path: Path, rows: int) -> Labelled:
    """Different lines' first columns, labelled by their first words."""
    lines = sorted({line.split("\t")[0] for line in read_text(path).splitlines()})
    texts = sorted((lines[at] for at in some_of(len(lines), rows)), key=len)
    tokenizer = AutoTokenizer.from_pretrained(TEXT_MODEL)
    model = AutoModel.from_pretrained(TEXT_MODEL)
    sums = []
    for at in range(0, rows, BATCH):
        batch = tokenizer(
            texts[at : at + BATCH], padding=True, truncation=True, return_tensors="pt"
        )
        sums.append((model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1))
    return torch.cat(sums).numpy(), [text.split()[0] for text in texts]


def embed_words(vectors: Path, tagged: Path, rows: int) -> Labelled:
    """Words that the corpus has, labelled by the first two letters of their commonest tags."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for token in read_text(tagged).split():
        word, _, tag = token.rpartition("/")
        tags[word.lower()][tag[:2]] += 1
    words = read_text(vectors.with_suffix(".words")).splitlines()
    known = np.flatnonzero([word in tags for word in words])
    chosen = known[some_of(len(known), rows)]
    return np.load(vectors)[chosen], [tags[words[row]].most_common(1)[0][0] for row in chosen]


def embed_images(folder: Path, rows: int) -> Labelled:
    """Training images in MNIST's format, with their own labels."""

    def read(name: str, header: int) -> Any:
        data = gzip.decompress((folder / f"train-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=header)

    images, labels = read("images-idx3", 16).reshape(-1, 1, 28, 28), read("labels-idx1", 8)
    chosen = some_of(len(images), rows)
    mean, deviation = torch.tensor([IMAGENET_MEAN, IMAGENET_DEVIATION])[..., None, None]
    model = AutoModel.from_pretrained(IMAGE_MODEL).to(memory_format=torch.channels_last)
    features = []
    for batch in torch.from_numpy(images[chosen]).split(BATCH):
        grey = torch.nn.functional.interpolate(batch / 255, size=IMAGE_SIDE, mode="bilinear")
        features.append(model((grey - mean) / deviation).pooler_output.flatten(1))
    return torch.cat(features).numpy(), labels[chosen].tolist()


def save(path: Path, rows: Any, labels: Sequence[object]) -> None:
    """Rows get length 1. The commonest labels are numbered, and the rest share one number."""
    common = Counter(labels).most_common(CLASSES - 1)
    number_of = {label: number for number, (label, _) in enumerate(common)}
    rows = rows.astype(np.float32)
    np.savez(
        path,
        rows=rows / np.linalg.norm(rows, axis=1, keepdims=True),
        labels=[number_of.get(label, CLASSES - 1) for label in labels],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--text", type=Path, metavar="FILE", help="a sentence a line")
    parser.add_argument(
        "--words",
        type=Path,
        nargs=2,
        metavar=("NAME.npy", "CORPUS"),
        help="vectors whose rows NAME.words names, and a corpus of word/TAG",
    )
    parser.add_argument("--images", type=Path, metavar="FOLDER", help="Fashion-MNIST's files")
    parser.add_argument("--rows", type=int, default=10_000)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    torch.set_grad_enabled(False)
    if args.text:
        save(args.folder / "text.npz", *embed_text(args.text, args.rows))
    if args.words:
        vectors, tagged = args.words
        save(args.folder / "words.npz", *embed_words(vectors, tagged, args.rows))
    if args.images:
        save(args.folder / "images.npz", *embed_images(args.images, args.rows))


if __name__ == "__main__":
    main()
