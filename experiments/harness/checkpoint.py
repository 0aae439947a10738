"""A run's state on disk."""

import hashlib
from argparse import Namespace
from pathlib import Path
from typing import Any

import torch

_FREE = ("epochs", "sentences", "unseen", "ablation")  # how long a run trains, and what it decodes


def _settings(args: Namespace) -> list[tuple[str, object]]:
    """The flags that shape training, but for where it runs and for how long."""
    flags = sorted(flag for flag in vars(args).items() if flag[0] not in _FREE)
    return [flag for flag in flags if isinstance(flag[1], str | int | float)]


class Checkpoint:
    """Saves and restores `parts`, which have a `state_dict`, and the random generators.

    The folder is named for the settings and the data, so a run never takes up another's state.
    It has a file for each value of --epochs, and a longer run starts from a shorter one.
    """

    def __init__(self, args: Namespace, data: object, parts: dict[str, Any]) -> None:
        digest = hashlib.sha256(repr((_settings(args), data)).encode()).hexdigest()[:12]
        names = [str(getattr(args, key)) for key in ("task", "method", "seed") if key in args]
        folder: Path = args.runs / "-".join([*names, digest])
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{args.epochs}.pt"
        self._device = args.device
        self._parts = parts

    def load(self) -> dict[str, Any]:
        """Returns the progress that was saved, which is empty for a new run."""
        lengths = [int(path.stem) for path in self._path.parent.glob("[0-9]*.pt")]
        usable = [length for length in lengths if length <= int(self._path.stem)]
        if not usable:
            return {}
        state = torch.load(self._path.with_stem(str(max(usable))), map_location="cpu")
        for name, part in self._parts.items():
            part.load_state_dict(state[name])
        torch.set_rng_state(state["random"])
        if self._device.type == "cuda" and "cuda_random" in state:
            torch.cuda.set_rng_state(state["cuda_random"], self._device)
        return dict(state["progress"])

    def save(self, progress: dict[str, Any]) -> None:
        state = {name: part.state_dict() for name, part in self._parts.items()}
        state |= {"progress": progress, "random": torch.get_rng_state()}
        if self._device.type == "cuda":
            state["cuda_random"] = torch.cuda.get_rng_state(self._device)
        unfinished = self._path.with_suffix(".part")
        torch.save(state, unfinished)
        unfinished.replace(self._path)
