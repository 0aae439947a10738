"""Copy the licences of the libraries inside an unpacked wheel into its .dist-info/licenses.

The libraries are those that auditwheel put in the wheel, and those whose headers the compiler read.
Each text comes from the package that installed the library. One that has none is an error.
"""

import argparse
import csv
import hashlib
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMON_LICENCES = Path("/usr/share/common-licenses")

# The wheel calls these, and leaves them to the machine that runs it.
SYSTEM_PACKAGES = re.compile(r"glibc|linux|gcc-\d+|python3[.\d]*")
CUBLAS_HEADERS = "cublas*"

# Libraries within another package, whose own notice opens this header.
NESTED = {"robin_map": "tsl/robin_map.h", "cub": "cub/warp/warp_reduce.cuh"}

Texts = dict[Path, bytes]
"""The content of each file below licenses/."""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def debian_files(patterns: Iterable[str | Path]) -> dict[Path, str]:
    """Return the installed files that match, each with its package."""
    lines = output_of("dpkg-query", "--search", *patterns).splitlines()
    matches = (re.fullmatch(r"([^\s,]+)(?:, \S+)*: (/.*)", line) for line in lines)
    return {Path(match[2]): match[1] for match in matches if match}


def debian_texts(package: str) -> Texts:
    source = output_of("dpkg-query", "--show", "--showformat=${source:Package}", package)
    if SYSTEM_PACKAGES.fullmatch(source):
        return {}
    notice = Path("/usr/share/doc", package.partition(":")[0], "copyright").read_bytes()
    texts = {Path(source, "copyright"): notice}
    for name in re.findall(rf"{COMMON_LICENCES}/([\w.+-]*\w)", notice.decode(errors="replace")):
        texts[Path(COMMON_LICENCES.name, name)] = (COMMON_LICENCES / name).read_bytes()
    return texts


@cache
def python_packages(folder: Path) -> dict[Path, str]:
    """Return the .dist-info folders here, each with the paths that it installed, one a line."""
    # A CUDA toolkit that was put together from NVIDIA's wheels may keep theirs in dist-info/.
    records = [*folder.glob("*.dist-info/RECORD"), *folder.glob("dist-info/*.dist-info/RECORD")]
    return {
        record.parent: "".join(
            f"/{row[0]}\n" for row in csv.reader(record.read_text().splitlines())
        )
        for record in records
    }


def other_texts(header: Path) -> Texts:
    """Find the licence of a header that came from pip, or from NVIDIA's installer."""
    for folder in header.parents:
        for package, paths in python_packages(folder).items():
            if f"/{header.relative_to(folder)}\n" not in paths:
                continue
            files = [path for path in package.rglob("[Ll][Ii][Cc][Ee][Nn]*") if path.is_file()]
            name = package.name.partition("-")[0]
            if files:
                return {Path(name, path.name): path.read_bytes() for path in files}
        if (agreement := folder / "EULA.txt").exists():
            return {Path("cuda", agreement.name): agreement.read_bytes()}
    raise LookupError(f"no installed package has a licence for {header}")


def opening_notice(header: Path) -> bytes:
    notice = re.match(rb"\s*/\*.*?\*/|(\s*//.*?\n)+", header.read_bytes(), re.DOTALL)
    if not notice or b"Copyright" not in notice[0]:
        raise LookupError(f"{header} does not open with its licence")
    return notice[0] + b"\n"


def compiled_headers(build: Path) -> set[Path]:
    """Return the headers of other libraries that the build read."""
    lines = set(output_of("ninja", "-C", build, "-t", "deps").splitlines())
    files = {(build / line.strip()).resolve() for line in lines if line.startswith("    ")}
    if not files:
        raise LookupError(f"Ninja has built nothing in {build}")
    own = [ROOT / name for name in ("include", "kernels", "python", "src", "tools")]
    own += [build.resolve(), Path(sysconfig.get_path("include")).resolve()]
    return {
        file
        for file in files
        if not file.match(CUBLAS_HEADERS) and not any(map(file.is_relative_to, own))
    }


def copied_packages(wheel: Path) -> Iterator[str]:
    """Yield the package of each library that auditwheel copied in."""
    for library in wheel.glob("*.libs/*"):
        # Its name has gained the start of the original's SHA-256, as in libz-0123abcd.so.1.
        stem, dot, suffix = library.name.partition(".")
        stem, _, digest = stem.rpartition("-")
        for original, package in debian_files([f"*/{stem}{dot}{suffix}"]).items():
            if hashlib.sha256(original.read_bytes()).hexdigest().startswith(digest):
                yield package
                break
        else:
            raise LookupError(f"no installed package has a licence for {library.name}")


def collect(wheel: Path, build: Path) -> Texts:
    headers = compiled_headers(build)
    owners = debian_files(headers)
    texts: Texts = {}
    for package in sorted({*owners.values(), *copied_packages(wheel)}):
        texts |= debian_texts(package)
    for header in sorted(headers):
        if header not in owners:
            texts |= other_texts(header)
        for name, pattern in NESTED.items():
            if header.match(pattern):
                texts[Path(name, "LICENSE")] = opening_notice(header)
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="the folder of the unpacked wheel")
    parser.add_argument("build", type=Path, help="the folder in which Ninja built it")
    arguments = parser.parse_args()
    try:
        texts = collect(arguments.wheel, arguments.build)
    except (LookupError, FileNotFoundError) as error:
        sys.exit(f"{parser.prog}: {error}; install the library from a package, with its documents")
    [metadata] = arguments.wheel.glob("*.dist-info")
    for name, text in texts.items():
        path = metadata / "licenses" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    print("Added the licences of", ", ".join(sorted({name.parts[0] for name in texts})))


if __name__ == "__main__":
    main()
