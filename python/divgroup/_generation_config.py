"""What a Hugging Face model's generation config asks of a search, read as `generate` reads it."""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
import transformers

Processor: TypeAlias = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""Takes the decoder's ids and the next tokens' logits, and returns new logits."""

_APPLIED = frozenset(
    """bad_words_ids begin_suppress_tokens bos_token_id decoder_start_token_id
    encoder_no_repeat_ngram_size encoder_repetition_penalty eos_token_id
    exponential_decay_length_penalty forced_bos_token_id forced_eos_token_id max_length
    max_new_tokens min_length min_new_tokens no_repeat_ngram_size remove_invalid_values
    renormalize_logits repetition_penalty sequence_bias suppress_tokens""".split()  # noqa: SIM905
)
_CHANGES_NO_TOKEN = frozenset(
    """assistant_confidence_threshold assistant_lookbehind cache_config cache_implementation
    compile_config disable_compile low_memory max_cache_len num_assistant_tokens
    num_assistant_tokens_schedule output_attentions output_hidden_states output_logits
    output_scores pad_token_id prefill_chunk_size return_dict_in_generate target_lookbehind
    transformers_version use_cache""".split()  # noqa: SIM905
)
# These choose and tune the search of `generate`, in whose place the caller asks for ours.
_OF_ANOTHER_SEARCH = frozenset(
    """diversity_penalty do_sample early_stopping epsilon_cutoff eta_cutoff length_penalty min_p
    num_beam_groups num_beams num_return_sequences penalty_alpha temperature top_h top_k top_p
    typical_p""".split()  # noqa: SIM905
)
_ACCEPTED = _APPLIED | _CHANGES_NO_TOKEN | _OF_ANOTHER_SEARCH
# Older configs spell out their defaults. The others' are zero, false or empty.
_DEFAULTS = {"guidance_scale": 1}


class Rules:
    """A model's config as it is now. Lengths count the tokens after the decoder's start token.

    Attributes:
        start: What the decoder begins with: its start token, and the forced first token if any.
        ends: The tokens that finish a sequence.
        shortest: How many tokens must come before an end.
        longest: The most tokens in a sequence, if the config says.
    """

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._config = config = model.generation_config
        first = _ids(config.decoder_start_token_id) or _ids(config.bos_token_id)
        if len(first) != 1:
            raise ValueError(
                "the decoder needs one token to start with; "
                "set model.generation_config.decoder_start_token_id"
            )
        self.start = (*first, *_ids(config.forced_bos_token_id))
        self.ends = _ids(config.eos_token_id) or _ids(tokenizer.eos_token_id)
        self.shortest = _length(config.min_new_tokens, config.min_length) or 0
        self.longest = _length(config.max_new_tokens, config.max_length)

    def not_applied(self) -> list[str]:
        """Each setting that could change the tokens under any search, and is not followed here."""
        return [
            f"{name}={value!r}"
            for name, value in sorted(self._config.to_dict().items())
            if not (name.startswith("_") or name in _ACCEPTED)
            and value
            and value != _DEFAULTS.get(name)
        ]

    def processors(self, inputs: torch.Tensor, longest: int | None) -> list[Processor]:
        """transformers' own, in the order of `generate`, for one row of the encoder's ids."""
        config, ends, device = self._config, list(self.ends), inputs.device
        steps: list[Processor] = []
        if config.sequence_bias:
            steps.append(transformers.SequenceBiasLogitsProcessor(config.sequence_bias))
        if config.encoder_repetition_penalty not in (None, 1):
            steps.append(_favouring(inputs, float(config.encoder_repetition_penalty)))
        if (penalty := config.repetition_penalty) not in (None, 1):
            steps.append(transformers.RepetitionPenaltyLogitsProcessor(float(penalty)))
        if size := config.no_repeat_ngram_size:
            steps.append(transformers.NoRepeatNGramLogitsProcessor(size))
        if size := config.encoder_no_repeat_ngram_size:
            steps.append(transformers.EncoderNoRepeatNGramLogitsProcessor(size, inputs))
        if config.bad_words_ids:
            steps.append(transformers.NoBadWordsLogitsProcessor(config.bad_words_ids, ends))
        if self.shortest and ends:
            steps.append(transformers.MinLengthLogitsProcessor(1 + self.shortest, ends, device))
        if longest is not None and (last := list(_ids(config.forced_eos_token_id))):
            steps.append(transformers.ForcedEOSTokenLogitsProcessor(1 + longest, last, device))
        if config.remove_invalid_values:
            steps.append(transformers.InfNanRemoveLogitsProcessor())
        if (decay := config.exponential_decay_length_penalty) and ends:
            steps.append(transformers.ExponentialDecayLengthPenalty(decay, ends, 1))
        if tokens := config.suppress_tokens:
            steps.append(transformers.SuppressTokensLogitsProcessor(tokens, device))
        if tokens := config.begin_suppress_tokens:
            begin = len(self.start)
            steps.append(transformers.SuppressTokensAtBeginLogitsProcessor(tokens, begin, device))
        return steps


def _ids(setting: Any) -> tuple[int, ...]:
    """A setting may name no token, one or several."""
    return () if setting is None else tuple(torch.as_tensor(setting).flatten().tolist())


def _length(new_tokens: int | None, with_start: int | None) -> int | None:
    if new_tokens is None and with_start:
        return with_start - 1
    return new_tokens


def _favouring(inputs: torch.Tensor, penalty: float) -> Processor:
    """Early releases of transformers 5 need a row of the input for each prefix."""
    make = transformers.EncoderRepetitionPenaltyLogitsProcessor
    return lambda ids, logits: make(penalty, inputs.expand(len(ids), -1))(ids, logits)
