"""Diverse decoding with a Hugging Face sequence-to-sequence model.

It needs PyTorch 2 and transformers 5: pip install 'divgroup[huggingface]'
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ._select import Selector
from ._vectors import Vectors
from .decoding import Scorer, beam_search

__all__ = ["Seq2Seq"]


class Seq2Seq:
    """An encoder-decoder model and its tokenizer. The model stays on its device.

    Put it in eval mode, as `from_pretrained` does.
    """

    def __init__(self, model: Any, tokenizer: Any) -> None:
        if not model.config.is_encoder_decoder:
            raise ValueError("the model must have an encoder and a decoder, as T5 and BART do")
        self.model = model
        self.tokenizer = tokenizer

    @cached_property
    def vectors(self) -> Vectors:
        """The model's token embeddings, for a `Selector`."""
        return Vectors(self.model.get_input_embeddings().weight.detach().cpu())

    def scorer(self, text: str) -> Scorer:
        """Encode the model's input, and return a scorer for `beam_search`, for one thread.

        Of the special tokens it allows only the end, and not first: decoding would hide them.
        """
        return _CachedScorer(self.model, self.tokenizer, text)

    def paraphrase(
        self,
        text: str,
        k: int,
        *,
        selector: Selector | None = None,
        prompt: str = "{}",
        max_length: int | None = None,
        plain_steps: int | None = None,
        scorer: Scorer | None = None,
    ) -> list[str]:
        """Return up to k texts, likeliest first. Different tokens can spell the same text.

        Args:
            text: The source.
            k, selector, plain_steps: As for `beam_search`.
            prompt: The model's input, in which the text replaces {}.
            max_length: In tokens. The default is one and a half times the source's.
            scorer: Replaces `self.scorer(the model's input)`, for example to constrain it.
        """
        if "{}" not in prompt:
            raise ValueError(f"prompt={prompt!r} needs {{}} where the text goes")
        end = self.tokenizer.eos_token_id
        source = [*self.tokenizer(text, add_special_tokens=False).input_ids, end]
        beam = beam_search(
            scorer or self.scorer(prompt.replace("{}", text)),
            k,
            end=end,
            max_length=len(source) * 3 // 2 if max_length is None else max_length,
            selector=selector,
            source=source,
            plain_steps=plain_steps,
        )
        return [self.tokenizer.decode(one.tokens, skip_special_tokens=True) for one in beam]


class _CachedScorer:
    """Keeps the last call's keys and values, and runs one token for prefixes that extend it."""

    def __init__(self, model: Any, tokenizer: Any, text: str) -> None:
        self._model = model
        with torch.inference_mode():
            ids = tokenizer(text, return_tensors="pt").input_ids.to(model.device)
            self._encoded = model.get_encoder()(input_ids=ids).last_hidden_state
        config = model.generation_config
        start = (config.decoder_start_token_id, config.forced_bos_token_id)
        self._start = [token for token in start if token is not None]
        self._special = list(tokenizer.all_special_ids)
        self._special_but_end = sorted(set(self._special) - {tokenizer.eos_token_id})
        self._vocabulary = len(tokenizer)  # a model may have spare rows past it
        self._cache: Any = None
        self._cached_rows: dict[tuple[int, ...], int] = {}

    def __call__(self, prefixes: NDArray[np.int64]) -> NDArray[np.float32]:
        rows = [(*self._start, *prefix) for prefix in prefixes.tolist()]
        parents = [self._cached_rows.get(row[:-1]) for row in rows]
        self._cached_rows = {}  # if the model raises, the cache is half changed
        with torch.inference_mode():
            ids = torch.tensor(rows, device=self._model.device)
            if None in parents:
                self._cache = None
            else:
                self._cache.reorder_cache(torch.tensor(parents, device=ids.device))
                ids = ids[:, -1:]
            output = self._model(
                encoder_outputs=(self._encoded.expand(len(rows), -1, -1),),
                decoder_input_ids=ids,
                past_key_values=self._cache,
                use_cache=True,
            )
            scores = output.logits[:, -1].float().log_softmax(-1)[:, : self._vocabulary]
            scores[:, self._special_but_end if prefixes.size else self._special] = -torch.inf
        self._cache = output.past_key_values
        self._cached_rows = {row: at for at, row in enumerate(rows)}
        return np.asarray(scores.cpu())
