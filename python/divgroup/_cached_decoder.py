"""Runs a Hugging Face encoder-decoder model one step at a time, on its key-value cache."""

import inspect
from typing import Any

import torch

_OLD_NAME = "past_key_values"  # later releases of transformers 5 call it `cache`


class CachedDecoder:
    """Keeps the last call's keys and values, and runs one token for rows that extend it."""

    def __init__(self, model: Any, inputs: torch.Tensor) -> None:
        self._model = model
        self._encoded = model.get_encoder()(input_ids=inputs)
        self._takes_old_name = _OLD_NAME in inspect.signature(model.forward).parameters
        self._cache: dict[str, Any] = {}  # as the model's keyword argument
        self._cached_rows: dict[tuple[int, ...], int] = {}

    def logits(self, ids: torch.Tensor) -> torch.Tensor:
        """Return the logits of the token after each row of the decoder's ids."""
        rows = [tuple(row) for row in ids.tolist()]
        parents = [self._cached_rows.get(row[:-1]) for row in rows]
        self._cached_rows = {}  # if the model raises, the cache is half changed
        if None in parents:
            self._cache = {}
        for cache in self._cache.values():
            cache.reorder_cache(torch.tensor(parents, device=ids.device))
        states = self._encoded.last_hidden_state.expand(len(rows), -1, -1)
        output = self._model(
            encoder_outputs=type(self._encoded)(last_hidden_state=states),
            decoder_input_ids=ids[:, -1:] if self._cache else ids,
            use_cache=True,
            **self._cache,
        )
        # A model with code of its own may take the old name, yet return the new one.
        self._cache = {
            _OLD_NAME if self._takes_old_name else name: cache
            for name, cache in output.items()
            if name in ("cache", _OLD_NAME)
        }
        self._cached_rows = {row: at for at, row in enumerate(rows)}
        return output.logits[:, -1].float()
