"""Diverse decoding with a Hugging Face model, and loading one that holds a `GroupEmbedding`.

It needs PyTorch 2 and transformers 5: pip install 'divgroup[huggingface]'
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ._cached_decoder import CachedDecoder
from ._generation_config import Rules
from ._options import whole
from ._pretrained import from_pretrained
from ._select import Selector
from ._vectors import Vectors
from .decoding import Hypothesis, Scorer, beam_search

__all__ = ["Seq2Seq", "from_pretrained"]


class Seq2Seq:
    """An encoder-decoder model and its tokenizer. The model stays on its device.

    Put it in eval mode, as `from_pretrained` does. Each search follows `model.generation_config`
    as it is then, and refuses a rule for tokens that it cannot apply.

    Example:
        >>> from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
        >>> name = "google/flan-t5-small"
        >>> network = AutoModelForSeq2SeqLM.from_pretrained(name)
        >>> model = Seq2Seq(network, AutoTokenizer.from_pretrained(name))
        >>> selector = divgroup.Selector("dips", vectors=model.vectors)
        >>> len(model.paraphrase("How do I cook?", 3, selector=selector, prompt="Paraphrase: {}"))
        3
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

    @property
    def end(self) -> tuple[int, ...]:
        """The end tokens, for `beam_search`: the generation config's, or else the tokenizer's."""
        return Rules(self.model, self.tokenizer).ends

    def scorer(self, text: str, *, max_length: int | None = None, special: bool = False) -> Scorer:
        """Encode the model's input, and return a scorer for `beam_search`, for one thread.

        Its prefixes follow the decoder's start token, and a first token that the config forces.

        Args:
            text: The model's input.
            max_length: Where a config that forces an end does so, counted as by `paraphrase`.
                The default is the config's own limit.
            special: Allow special tokens, as `generate` does. Otherwise it allows only the ends,
                and not first: decoding would hide them.
        """
        rules = Rules(self.model, self.tokenizer)
        if settings := rules.not_applied():
            raise ValueError(
                f"the search cannot apply {', '.join(settings)}; "
                "set each to None in model.generation_config"
            )
        longest = rules.longest if max_length is None else whole("max_length", max_length)
        return _ModelScorer(self.model, self.tokenizer, text, rules, longest, special)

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

        At k = 1 with no selector, it is the text of the model's own greedy `generate`.

        Args:
            text: The source.
            k, selector, plain_steps: As for `beam_search`.
            prompt: The model's input, in which the text replaces {}.
            max_length: In tokens, as `max_new_tokens` counts them. Without it the texts run to
                their ends: a selector stops at one and a half times the source's length, and the
                limit is the config's, or else 64 more than twice the source's length. A
                text that has not ended by then is left out, and if none has, it is a ValueError.
            scorer: Replaces `self.scorer(the model's input)`, for example to constrain it.
        """
        beam = self.search(
            text,
            k,
            selector=selector,
            prompt=prompt,
            max_length=max_length,
            plain_steps=plain_steps,
            scorer=scorer,
        )
        return [self.tokenizer.decode(one.tokens, skip_special_tokens=True) for one in beam]

    def search(
        self,
        text: str,
        k: int,
        *,
        selector: Selector | None = None,
        prompt: str = "{}",
        max_length: int | None = None,
        plain_steps: int | None = None,
        scorer: Scorer | None = None,
    ) -> list[Hypothesis]:
        """As `paraphrase`, but return the tokens after the decoder's start token."""
        if "{}" not in prompt:
            raise ValueError(f"prompt={prompt!r} needs {{}} where the text goes")
        rules = Rules(self.model, self.tokenizer)
        source = [*self.tokenizer(text, add_special_tokens=False).input_ids, *rules.ends[:1]]
        finish_after = None
        if max_length is None:
            longest = self._default_length(rules, len(source))
            if selector is not None:
                finish_after = max(len(source) * 3 // 2, rules.shortest)
            if plain_steps is None:
                plain_steps = min(len(source), longest) // 2  # a summary is shorter than its source
        else:
            longest = whole("max_length", max_length)
        greedy = k == 1 and selector is None
        forced = rules.start[1:][:longest]
        beam = beam_search(
            scorer or self.scorer(prompt.replace("{}", text), max_length=longest, special=greedy),
            k,
            end=rules.ends,
            max_length=longest - len(forced),
            selector=selector,
            source=source,
            plain_steps=plain_steps,
            finish_after=finish_after,
        )
        if beam and max_length is None:
            beam = [one for one in beam if set(one.tokens[-1:]).intersection(rules.ends)]
            if not beam:
                raise ValueError(
                    f"no text had ended after {longest} tokens; give max_length= to run further, "
                    "and to keep the texts that it cuts"
                )
        return [Hypothesis((*forced, *one.tokens), one.log_probability) for one in beam]

    def _default_length(self, rules: Rules, source_length: int) -> int:
        if rules.longest is not None:
            return rules.longest
        length = 64 + max(2 * source_length, rules.shortest)
        return min(length, getattr(self.model.config, "max_position_embeddings", None) or length)


class _ModelScorer:
    """The model's log probabilities, after its generation config has changed the logits."""

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        text: str,
        rules: Rules,
        longest: int | None,
        special: bool,
    ) -> None:
        self._device = model.device
        self._rules = rules
        self._hidden = None if special else set(tokenizer.all_special_ids) - set(rules.ends)
        # A model may have spare rows past its tokenizer's, or fewer rows than it.
        self._vocabulary = max([len(tokenizer), *(end + 1 for end in rules.ends)])
        with torch.inference_mode():
            inputs = tokenizer(text, return_tensors="pt").input_ids.to(self._device)
            try:
                self._decoder = CachedDecoder(model, inputs)
            except IndexError as error:
                raise ValueError(
                    f"the model cannot read this text of {inputs.shape[1]} tokens; "
                    "it is too long, or has a token that only the tokenizer knows"
                ) from error
            self._processors = rules.processors(inputs, longest)

    def __call__(self, prefixes: NDArray[np.int64]) -> NDArray[np.float32]:
        rows = [(*self._rules.start, *prefix) for prefix in prefixes.tolist()]
        with torch.inference_mode():
            ids = torch.tensor(rows, device=self._device)
            logits = self._decoder.logits(ids)
            for process in self._processors:
                logits = process(ids, logits)
            # `remove_invalid_values` forbids with the least number. A row may allow nothing.
            forbidden = logits <= torch.finfo(logits.dtype).min
            scores = logits.log_softmax(-1).masked_fill_(forbidden, -torch.inf)
            if self._hidden is not None:
                first = () if prefixes.size else self._rules.ends
                scores = _without(scores[:, : self._vocabulary], {*self._hidden, *first})
        return np.asarray(scores.cpu())


def _without(scores: torch.Tensor, tokens: set[int]) -> torch.Tensor:
    """Forbids the tokens, except in rows where the config has left no other."""
    rest = scores.clone()
    rest[:, [token for token in tokens if token < scores.shape[1]]] = -torch.inf
    stuck = rest.amax(-1).isneginf()
    rest[stuck] = scores[stuck]
    return rest
