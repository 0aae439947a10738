"""Prints the mean and standard deviation over seeds of the experiments' results, as Markdown.

    python experiments/summary.py results.jsonl

Each line of the file is the JSON that a run of pos.py, lm.py or mt.py printed. Of two results with
the same flags and seed, the later counts.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

Result = dict[str, Any]
MARKERS = "osD^v<>PX*h"


def percent(share: float) -> float:
    return 100 * share


# For each task and heading: the key of a result, and what to show for it.
COLUMNS: dict[str, dict[str, tuple[str, Callable[[float], float]]]] = {
    "pos": {
        "error, %": ("accuracy", lambda share: percent(1 - share)),
        "seen words wrong, %": ("seen_accuracy", lambda share: percent(1 - share)),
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


def setups(results: list[Result]) -> dict[str, list[Result]]:
    """The runs of each method and set of flags, named by the flags that vary."""
    flags = [result["flags"] for result in results]
    names = dict.fromkeys(name for given in flags for name in given)  # a version may add some
    varied = [name for name in names if any(one.get(name) != flags[0].get(name) for one in flags)]
    found: dict[str, dict[int, Result]] = defaultdict(dict)
    for result in results:
        given = [as_flag(name, result["flags"].get(name)) for name in varied]
        found[" ".join([result["method"], *filter(None, given)])][result["seed"]] = result
    return {name: list(seeds.values()) for name, seeds in found.items()}


def figures(runs: list[Result], heading: str) -> list[float]:
    key, show = COLUMNS[runs[0]["task"]][heading]
    return [show(run[key]) for run in runs if run.get(key) is not None]


def parameters(runs: list[Result]) -> str:
    return f"{fmean(run['parameters'] for run in runs) / 1e6:.2f} M"


def markdown(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def table(task: str, results: list[Result]) -> str:
    rows = []
    for setup, runs in setups(results).items():
        groups = f"{fmean(run['groups'] for run in runs):,.0f}" if runs[0]["groups"] else "-"
        cells = [spread(figures(runs, heading)) for heading in COLUMNS[task]]
        rows.append([f"`{setup}`", f"{len(runs)}", groups, parameters(runs), *cells])
    return markdown(["method", "seeds", "groups", "parameters", *COLUMNS[task]], rows)


def curves(results: list[Result]) -> dict[str, dict[int, list[Result]]]:
    """For each kind of --table, its runs at each number of rows."""
    made: dict[str, dict[int, list[Result]]] = defaultdict(dict)
    for setup, runs in setups(results).items():
        name = re.sub(r"^none| --groups \S+| --table \S+", "", setup)
        made[runs[0]["flags"]["table"] + name][runs[0]["groups"]] = runs
    return made


def table_by_rows(task: str, results: list[Result]) -> str:
    """A line for each kind of --table, and a column for each measure and number of rows."""
    lines = curves(results)
    sizes = {size: runs for line in lines.values() for size, runs in line.items()}
    columns = list(product(list(COLUMNS[task])[:2], sorted(sizes, reverse=True)))
    rows = [["parameters", "", *(parameters(sizes[size]) for _, size in columns)]]
    for name, line in lines.items():
        cells = [
            spread(figures(line[size], head) if size in line else []) for head, size in columns
        ]
        rows.append([f"`{name}`", f"{min(map(len, line.values()))}", *cells])
    return markdown(["table", "seeds", *(f"{head}; {size:,} rows" for head, size in columns)], rows)


def plot(tasks: dict[str, list[Result]], path: Path) -> None:
    """Each --table's first measure against its rows. A table with one size is a level line."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.2), layout="constrained")
    styles: dict[str, dict[str, str]] = {}
    drawn = {}
    panels = figure.subplots(1, len(tasks), squeeze=False)[0]
    for axes, (task, results) in zip(panels, tasks.items(), strict=True):
        heading, ticks = next(iter(COLUMNS[task])), set()
        for name, line in curves(results).items():
            sizes = sorted(line)
            means = [fmean(figures(line[size], heading)) for size in sizes]
            if len(sizes) == 1:
                drawn[name] = axes.axhline(means[0], color="black", ls=":")
                continue
            style = {"color": f"C{len(styles)}", "marker": MARKERS[len(styles) % len(MARKERS)]}
            style["ls"] = "-" if len(styles) < 10 else "--"  # there are ten colours
            (drawn[name],) = axes.plot(sizes, means, **styles.setdefault(name, style))
            ticks.update(sizes)
        axes.set(title=f"{task}.py", xlabel="rows", ylabel=heading, xscale="log")
        axes.set_xticks(sorted(ticks), [f"{size:,}" for size in sorted(ticks)])
        axes.minorticks_off()
    figure.legend(drawn.values(), drawn.keys(), loc="outside right center")
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--plot", type=Path, help="where to draw each --table's error by rows")
    args = parser.parse_args()
    plain: dict[str, list[Result]] = defaultdict(list)
    tabled: dict[str, list[Result]] = defaultdict(list)
    try:
        lines = filter(str.strip, args.results.read_text("utf-8-sig").splitlines())
        for result in map(json.loads, lines):
            kind = result["flags"].get("table")
            if kind:
                tabled[result["task"]].append(result)
            if kind in (None, "full"):
                plain[result["task"]].append(result)
        tables = [table(task, results) for task, results in plain.items()]
        for task, results in tabled.items():
            if small := [result for result in results if result["flags"]["table"] != "full"]:
                tables.append(table_by_rows(task, small))
    except (KeyError, OSError, TypeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {args.results} is not a file of results: {error!r}\n")
    print("\n\n".join(tables))
    if args.plot:
        if not tabled:
            parser.exit(1, f"{parser.prog}: --plot needs runs with --table\n")
        plot(tabled, args.plot)


if __name__ == "__main__":
    main()
