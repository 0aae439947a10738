"""The flags that every experiment takes, and its last line of JSON."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be 1 or more")
    return int(text)


def option(parser: ArgumentParser, flag: str, default: int, text: str) -> None:
    parser.add_argument(
        flag, type=positive, default=default, metavar="N", help=f"{text} (default: {default})"
    )


def new_parser(
    task: str, about: str, *, epochs: int, patience: int, batch: int, rate: float
) -> ArgumentParser:
    parser = ArgumentParser(description=about, formatter_class=RawDescriptionHelpFormatter)
    parser.set_defaults(task=task)
    add = parser.add_argument
    add("--seed", type=int, default=1, help="for all but the split (default: 1)")
    option(parser, "--epochs", epochs, "the most passes over the training split")
    option(parser, "--patience", patience, "stop after so many epochs with no better validation")
    option(parser, "--batch", batch, "sentences in a step")
    add("--rate", type=float, default=rate, help=f"the learning rate (default: {rate})")
    add("--bfloat16", action="store_true", help="train in mixed precision; fast on recent chips")
    add("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    add("--runs", type=Path, default=Path("runs"), help="the checkpoints' folder (default: runs)")
    return parser


def _device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        return torch.empty(0, device=device).device
    except (AssertionError, RuntimeError) as error:
        raise ValueError(f"cannot use --device {name}: {error}") from None


def run(parser: ArgumentParser, experiment: Callable[[Namespace], dict[str, Any]]) -> None:
    args = parser.parse_args()
    if not 0 <= args.seed < 2**32:
        parser.error("--seed must be from 0 to 4294967295")
    if not args.rate > 0:
        parser.error("--rate must be above 0")
    torch.manual_seed(args.seed)
    try:
        args.device = _device(args.device)
        if args.device.type == "cpu":  # where this kernel is the slower one for short sentences
            torch.backends.cuda.enable_flash_sdp(False)
        result = experiment(args)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")
    except KeyboardInterrupt:
        print(f"{parser.prog}: stopped; the same command goes on", file=sys.stderr)
        sys.exit(130)
    flags = {name: value for name, value in vars(args).items() if name not in ("output", "runs")}
    named = {key: flags.pop(key) for key in ("task", "method", "seed", "device") if key in flags}
    print(json.dumps({**named, "flags": flags, **result}, default=str))
