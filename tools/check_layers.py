"""Checks that includes and imports run one way, as docs/development.md draws them.

Usage: python3 tools/check_layers.py [ROOT]
"""

import ast
import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

BASE = {"support", "data"}
JOBS = {"grouping", "sampling", "paraphrase"}

# What each folder of src/, and kernels/, may include besides itself and the public headers.
ALLOWED = {
    "support": set(),
    "data": {"support"},
    "io": BASE,
    "report": BASE,
    "backend": BASE,
    "kernels": BASE | {"backend"},
    "sampling": BASE | {"backend"},
    "paraphrase": BASE | {"backend"},
    "grouping": BASE | {"backend", "sampling", "report"},
    "encode": BASE | {"io"},
    "metrics": BASE | {"io", "grouping", "report"},
    "commands": BASE | JOBS | {"io", "report", "backend", "encode", "metrics"},
}

# The others reach these only through the headers that lie directly in src/backend/.
IMPLEMENTATIONS = ("backend/cpu/", "backend/reference/")

FILE_HEADERS = {"divgroup/files.hpp", "divgroup/output_file.hpp"}

Graph = dict[str, set[str]]


def may_include(layer: str, header: str) -> bool:
    if header.startswith("divgroup/"):
        return header not in FILE_HEADERS or layer not in BASE | JOBS | {"backend", "kernels"}
    if header.startswith(IMPLEMENTATIONS):
        return layer == "backend"
    return header.split("/")[0] in {layer, *ALLOWED.get(layer, ())}


def circles(graph: Graph) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter({a: sorted(b - {a}) for a, b in graph.items()}).prepare()
    except graphlib.CycleError as error:
        yield "a circle: " + " -> ".join(reversed(error.args[1]))


def faults_in_cpp(root: Path) -> Iterator[str]:
    graph: Graph = defaultdict(set)
    for base, folder in ((root / "src", root / "src"), (root, root / "kernels")):
        for path in sorted(folder.rglob("*")):
            if path.suffix not in {".cpp", ".hpp", ".cu", ".cuh"}:
                continue
            name = path.relative_to(base)
            for header in re.findall(r'^#include "(.+)"', path.read_text("utf-8"), re.MULTILINE):
                graph[str(name.parent)].add(str(Path(header).parent))
                if not may_include(name.parts[0], header):
                    yield f"{path.relative_to(root)} may not include {header}"
    yield from circles(graph)


def faults_in_python(root: Path) -> Iterator[str]:
    """Imports within functions count too. The package's modules import each other relatively."""
    graph: Graph = defaultdict(set)
    for path in sorted((root / "python/divgroup").glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level > 0:
                modules = [node.module] if node.module else [name.name for name in node.names]
                graph[path.stem].update(modules)
    yield from circles(graph)


if __name__ == "__main__":
    project = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join([*faults_in_cpp(project), *faults_in_python(project)]) or None)
