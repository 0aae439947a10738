"""Paraphrase a sentence with a Hugging Face model, by plain beam search and with a selector.

python paraphrase.py "How can I learn to cook?" [-k 5] [--method dips] [--model NAME]
"""

import argparse

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import divgroup
from divgroup.decoding import distinct
from divgroup.huggingface import Seq2Seq


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentence")
    parser.add_argument("-k", type=int, default=5)
    parser.add_argument("--method", choices=["dips", "dpp", "ssr"], default="dips")
    parser.add_argument("--model", default="google/flan-t5-small", help="a name or a folder")
    parser.add_argument("--prompt", default="Paraphrase: {}")
    parser.add_argument("--max-length", type=int, help="in tokens; without it, texts run to an end")
    args = parser.parse_args()

    model = Seq2Seq(
        AutoModelForSeq2SeqLM.from_pretrained(args.model), AutoTokenizer.from_pretrained(args.model)
    )
    diverse = divgroup.Selector(args.method, vectors=model.vectors)
    for name, selector in [("beam search", None), (args.method, diverse)]:
        texts = model.paraphrase(
            args.sentence, args.k, selector=selector, prompt=args.prompt, max_length=args.max_length
        )
        print(f"{name}, 2-distinct {distinct(texts):.1f}", *texts, sep="\n  ")


if __name__ == "__main__":
    main()
