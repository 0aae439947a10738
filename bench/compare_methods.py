"""Groups one vocabulary by every method, prints a Markdown table and plots it."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from measure import PROGRAM, print_header, print_row, run_once, vectors_flags

METHODS = {
    "random": "o",
    "poisson": "s",
    "gaussian": "D",
    "distance": "^",
    "entropy": "v",
    "diverse": "*",
    "diverse --entropy-slack 0.01": "P",
}


def group(inputs: list[str | Path], method: str, groups: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        flags = ["--method", *method.split(), *(["--groups", groups] * (groups != "metaphone"))]
        run_once([PROGRAM, "group", "-q", *inputs, *flags, "-o", "/dev/null", "--report", report])
        return dict(json.loads(report.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--case",
        nargs=4,
        action="append",
        required=True,
        metavar=("NAME", "VECTORS", "COUNTS", "GROUPS"),
        help="COUNTS may be `equal`, and GROUPS `metaphone`",
    )
    parser.add_argument("--plot", type=Path, help="an SVG or PNG file")
    args = parser.parse_args()

    figure, axes = plt.subplots(
        1, len(args.case), figsize=(3.3 * len(args.case), 3.9), squeeze=False, layout="constrained"
    )
    titles = []
    cells: dict[str, list[str]] = {method: [] for method in METHODS}
    for (name, vectors, counts, groups), axis in zip(args.case, axes[0], strict=True):
        inputs = [*vectors_flags(Path(vectors)), *(["--counts", counts] * (counts != "equal"))]
        for method, marker in METHODS.items():
            result = group(inputs, method, groups)
            bits, distance = result["entropy_bits"], result["mean_intra_distance"]
            cells[method].append(f"{distance:.4f} / {bits:.3f}")
            axis.plot(bits, distance, marker, markersize=9, fillstyle="none", label=method)
        titles.append(f"{name}, C = {result['groups']:,}")
        axis.axvline(result["entropy_bound_bits"], color="grey", linestyle=":", label="bound")
        axis.set(title=titles[-1], xlabel="entropy (bits)")
    print_header("method", *titles)
    for method, row in cells.items():
        print_row(f"`{method}`", *row)

    axes[0][0].set_ylabel("mean intra-group distance")
    figure.legend(*axes[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    if args.plot:
        plt.rcParams["svg.fonttype"] = "none"
        figure.savefig(args.plot, metadata={"Date": None} if args.plot.suffix == ".svg" else {})


if __name__ == "__main__":
    main()
