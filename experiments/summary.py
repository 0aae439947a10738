"""Prints the mean and standard deviation over seeds of the experiments' results, as Markdown.

    python experiments/summary.py results.jsonl

Each line of the file is the JSON that a run of pos.py, lm.py or mt.py printed. Of two results with
the same flags and seed, the later counts. A row is named by its method, and by the flags that vary
among a model's runs. Runs with --curve have a table of their own, and so do those with --table.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

Result = dict[str, Any]
Setups = dict[str, list[Result]]  # the runs of each name, one for each seed
Sizes = dict[int, list[Result]]  # the runs of a --table at each number of rows
MARKERS = "osD^v<>PX*h"


def heading(result: Result) -> str:
    """Names the model and its measure."""
    if result["task"] == "mt":
        return "ConvS2S BLEU" if result["flags"].get("model") == "convs2s" else "Transformer BLEU"
    if result["task"] == "lm":
        return "masked perplexity" if result["flags"].get("masked") else "next-word perplexity"
    return {"pos": "tagging error, %"}[result["task"]]


def figure_of(result: Result) -> float:
    if result["task"] == "pos":
        return float(100 * (1 - result["accuracy"]))
    return float(result["perplexity" if result["task"] == "lm" else "bleu"])


def spread(runs: list[Result]) -> str:
    values = list(map(figure_of, runs))
    if len(values) < 2:
        return f"{values[0]:.2f}" if values else "-"
    return f"{fmean(values):.2f} ± {stdev(values):.2f}"


def as_flag(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    return "" if not value else flag if value is True else f"{flag} {value}"


def setups(results: list[Result]) -> Setups:
    """The runs of each method and set of flags, named by the flags that vary.

    A flag that every run has is named only where it differs from the first run's.
    """
    flags = [result["flags"] for result in results]
    names = dict.fromkeys(name for given in flags for name in given if name != "model")
    usual = {name: flags[0][name] for name in names if all(one.get(name) for one in flags)}
    found: dict[str, dict[int, Result]] = defaultdict(dict)
    for result, own in zip(results, flags, strict=True):
        given = [as_flag(name, own.get(name)) for name in names if own.get(name) != usual.get(name)]
        found[" ".join([result["method"], *filter(None, given)])][result["seed"]] = result
    return {name: list(seeds.values()) for name, seeds in found.items()}


def by_model(results: Iterable[Result]) -> dict[str, Setups]:
    models: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        models[heading(result)].append(result)
    return {model: setups(own) for model, own in models.items()}


def markdown(head: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [head, *rows]]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def side_by_side(corner: str, columns: dict[str, Setups]) -> str:
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [
        [f"`{name}`", *(spread(column.get(name, [])) for column in columns.values())]
        for name in names
    ]
    return markdown([corner, *columns], rows)


def table_with_updates(model: str, own: Setups) -> str:
    rows = [
        [f"`{name}`", f"{fmean(run['steps'] for run in runs):,.0f}", spread(runs)]
        for name, runs in own.items()
    ]
    return markdown(["method", "updates", model], rows)


def by_rows(own: Setups) -> dict[str, Sizes]:
    """For each kind of --table, its runs at each number of rows."""
    made: dict[str, Sizes] = defaultdict(dict)
    for setup, runs in own.items():
        name = re.sub(r"^none| --groups \S+| --table \S+", "", setup)
        made[runs[0]["flags"]["table"] + name][runs[0]["groups"]] = runs
    return made


def table_by_rows(models: dict[str, Setups]) -> str:
    """A column for each model and number of rows. The full table stands in each, to compare."""
    columns = {}
    for model, own in models.items():
        lines = by_rows(own)
        full = {name: max(line) for name, line in lines.items() if name.startswith("full")}
        sizes = {size for name, line in lines.items() if name not in full for size in line}
        for size in sorted(sizes or set(full.values()), reverse=True):
            column = {name: line.get(full.get(name, size), []) for name, line in lines.items()}
            columns[f"{model}; {size:,} rows"] = column
    return side_by_side("table", columns)


def new_figure(panels: int, **options: Any) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.2), layout="constrained")
    return figure, figure.subplots(1, panels, squeeze=False, **options)[0]


def save(figure: Any, lines: dict[str, Any], path: Path) -> None:
    from matplotlib import rc_context

    figure.legend(lines.values(), lines.keys(), loc="outside right center")
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def plot_rows(models: dict[str, Setups], path: Path) -> None:
    """Each --table's measure against its rows. A table with one size is a level line."""
    figure, panels = new_figure(len(models))
    styles: dict[str, dict[str, str]] = {}
    drawn = {}
    for axes, (model, own) in zip(panels, models.items(), strict=True):
        ticks = set()
        for name, line in by_rows(own).items():
            sizes = sorted(line)
            means = [fmean(map(figure_of, line[size])) for size in sizes]
            if len(sizes) == 1:
                drawn[name] = axes.axhline(means[0], color="black", ls=":")
                continue
            style = {"color": f"C{len(styles)}", "marker": MARKERS[len(styles) % len(MARKERS)]}
            style["ls"] = "-" if len(styles) < 10 else "--"  # there are ten colours
            (drawn[name],) = axes.plot(sizes, means, **styles.setdefault(name, style))
            ticks.update(sizes)
        axes.set(xlabel="rows", ylabel=model, xscale="log")
        axes.set_xticks(sorted(ticks), [f"{size:,}" for size in sorted(ticks)])
        axes.minorticks_off()
    save(figure, drawn, path)


def plot_curves(models: dict[str, Setups], path: Path) -> None:
    """Validation BLEU, as a mean over seeds, against epochs and against updates."""
    figure, (left, right) = new_figure(2, sharey=True)
    drawn: dict[str, Any] = {}
    for model, own in models.items():
        for name, runs in own.items():
            epochs = zip(*(run["curve"] for run in runs), strict=False)  # that every seed reached
            updates, bleu = zip(
                *(map(fmean, zip(*one, strict=True)) for one in epochs), strict=True
            )
            style = {"color": f"C{len(drawn)}", "marker": MARKERS[len(drawn) % len(MARKERS)]}
            style |= {"ls": "--" if runs[0]["method"] == "none" else "-", "fillstyle": "none"}
            left.plot(range(1, len(bleu) + 1), bleu, **style)
            label = name if len(models) == 1 else f"{model}, {name}"
            (drawn[label],) = right.plot(updates, bleu, **style)
    left.set(xlabel="epochs", ylabel="validation BLEU")
    left.locator_params("x", integer=True)
    right.set(xlabel="updates")
    right.locator_params("x", nbins=4)
    for axes in (left, right):
        axes.grid(alpha=0.3)
    save(figure, drawn, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--plot", type=Path, help="where to draw each --table's error by rows")
    parser.add_argument("--curves", type=Path, help="where to draw BLEU by epochs and by updates")
    args = parser.parse_args()
    try:
        lines = filter(str.strip, args.results.read_text("utf-8-sig").splitlines())
        kinds: dict[str, list[Result]] = {"plain": [], "curve": [], "table": []}
        for result in map(json.loads, lines):
            kind = "table" if result["flags"].get("table") else "plain"
            kinds["curve" if "curve" in result else kind].append(result)
        plain, curved, tabled = map(by_model, kinds.values())
        tables = [side_by_side("method", plain)] if plain else []
        tables += [table_with_updates(model, own) for model, own in curved.items()]
        tables += [table_by_rows(tabled)] if tabled else []
    except (AttributeError, KeyError, OSError, TypeError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {args.results} is not a file of results: {error!r}\n")
    every = [own for models in (plain, curved, tabled) for own in models.values()]
    seeds = sorted({len(runs) for own in every for runs in own.values()})
    print("\n\n".join([*tables, f"Seeds in a figure: {' or '.join(map(str, seeds)) or 0}."]))
    if args.plot and not tabled:
        parser.exit(1, f"{parser.prog}: --plot needs runs with --table\n")
    if args.curves and not curved:
        parser.exit(1, f"{parser.prog}: --curves needs runs of mt.py with --curve\n")
    if args.plot:
        plot_rows(tabled, args.plot)
    if args.curves:
        plot_curves(curved, args.curves)


if __name__ == "__main__":
    main()
