"""Byte-pair encoding."""

import io
from collections.abc import Iterable

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from .text import Sentence


def learn_bpe(train: Iterable[Sentence], pieces: int, flag: str) -> SentencePieceProcessor:
    """Up to `pieces` pieces, one of which stands for unseen characters."""
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=map(" ".join, train),
            model_writer=model,
            model_type="bpe",
            vocab_size=pieces,
            hard_vocab_limit=False,
            bos_id=-1,
            eos_id=-1,
            character_coverage=1.0,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            split_by_number=False,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise ValueError(f"cannot learn {flag} {pieces}: {error}") from None
    return SentencePieceProcessor(model_proto=model.getvalue())
