"""Prints the mean and standard deviation over seeds of the experiments' results, as Markdown.

    python experiments/summary.py results.jsonl

Each line of the file is the JSON that a run of pos.py, lm.py or mt.py printed.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

Result = dict[str, Any]


def percent(share: float) -> float:
    return 100 * share


# For each task and heading: the key of a result, and what to show for it.
COLUMNS: dict[str, dict[str, tuple[str, Callable[[float], float]]]] = {
    "pos": {
        "error, %": ("accuracy", lambda share: percent(1 - share)),
        "rare words right, %": ("rare_accuracy", percent),
        "unseen words right, %": ("unseen_accuracy", percent),
    },
    "lm": {"perplexity": ("perplexity", float)},
    "mt": {"BLEU": ("bleu", float)},
}


def spread(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.2f}" if values else "-"
    return f"{fmean(values):.2f} ± {stdev(values):.2f}"


def as_flag(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    return "" if not value else flag if value is True else f"{flag} {value}"


def table(task: str, results: list[Result]) -> str:
    """A row for each method and set of flags. Of two results with one seed, the later counts."""
    flags = [result["flags"] for result in results]
    names = dict.fromkeys(name for given in flags for name in given)  # a version may add some
    varied = [name for name in names if any(one.get(name) != flags[0].get(name) for one in flags)]
    setups: dict[str, dict[int, Result]] = defaultdict(dict)
    for result in results:
        given = [as_flag(name, result["flags"].get(name)) for name in varied]
        setups[" ".join([result["method"], *filter(None, given)])][result["seed"]] = result

    rows = [["method", "seeds", "groups", "parameters", *COLUMNS[task]]]
    rows.append(["---"] * len(rows[0]))
    for setup, seeds in setups.items():
        runs = list(seeds.values())
        row = [f"`{setup}`", f"{len(runs)}"]
        row.append(f"{fmean(run['groups'] for run in runs):,.0f}" if runs[0]["groups"] else "-")
        row.append(f"{fmean(run['parameters'] for run in runs) / 1e6:.2f} M")
        for key, show in COLUMNS[task].values():
            row.append(spread([show(run[key]) for run in runs if run[key] is not None]))
        rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    path = parser.parse_args().results
    try:
        lines = filter(str.strip, path.read_text("utf-8-sig").splitlines())
        tasks = defaultdict(list)
        for result in map(json.loads, lines):
            tasks[result["task"]].append(result)
        print("\n\n".join(table(task, results) for task, results in tasks.items()))
    except (KeyError, OSError, TypeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {path} is not a file of results: {error!r}\n")


if __name__ == "__main__":
    main()
