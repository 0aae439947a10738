"""Every kind of page, with long names and numbers, as Chromium lays it out at several widths."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

BROWSER = shutil.which("chromium-headless-shell") or shutil.which("chromium")
WIDTHS = (320, 390, 640, 800, 1200)
LONG = "a_name_that_gives_a_line_no_place_to_break_" * 2

pytestmark = pytest.mark.skipif(not BROWSER, reason="needs browser: Chromium is not installed")


def faults_in(pages):
    """One page holds a frame for each page and width, so the browser starts once."""
    frames = "".join(
        f'<iframe name="{name} at {width}" width={width} height=800 srcdoc="{html.escape(text)}">'
        "</iframe>"
        for name, text in pages.items()
        for width in WIDTHS
    )
    script = Path(__file__).with_name("page_faults.js").read_text()
    Path("frames.html").write_text(
        f"""<!DOCTYPE html><meta charset="utf-8">{frames}<script>{script}
        onload = () => {{
          const found = [...document.querySelectorAll("iframe")].map(f => [f.name, faultsIn(f)]);
          document.body.textContent = JSON.stringify(Object.fromEntries(found));
        }};</script>""",
        encoding="utf-8",
    )
    flags = [
        "--headless",
        "--no-sandbox",  # which root cannot have
        "--disable-gpu",
        "--hide-scrollbars",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={Path('profile').resolve()}",
    ]
    command = [BROWSER, *flags, "--dump-dom", Path("frames.html").resolve().as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
    body = re.search(r"<body>(\{.*\})\s*</body>", done.stdout, re.S)
    assert body, done.stderr
    found = json.loads(html.unescape(body[1]))
    assert len(found) == len(pages) * len(WIDTHS)
    return {frame: faults for frame, faults in found.items() if faults}


def write_pages(run):
    random = np.random.default_rng(0)

    def write_counts(name, words, counts):
        Path(name).write_text("".join(f"{w}\t{n}\n" for w, n in zip(words, counts, strict=True)))

    ranks = np.arange(1, 250_001)
    write_counts(f"{LONG}.tsv", [LONG, *(f"w{rank}" for rank in ranks[1:])], 10**11 // ranks)
    for name in ("code", LONG):
        write_counts(f"{name}.ids", range(3000), random.permutation(10**9 // ranks[:3000]))
    rows = random.normal(size=(300, 4))
    for name, scale in (("rows", 1), ("small", 1e-5), ("large", 3e6)):
        np.save(f"{name}.npy", scale * rows)
    Path("names").write_text("".join(f"{'W' * (row % 40)}{row}\n" for row in range(300)))

    counts = f"--counts {LONG}.tsv"
    sources = f"--counts code.ids --counts {LONG}.ids --counts-format tab"
    run(f"group {counts} --groups 2000 -o zipf.tsv")
    run(f"group {counts} --groups 100000 --method poisson -o drawn.tsv")
    run(f"group {sources} --balance-each --groups 64 --per-word 6 -o routes.npy")
    run(f"group {sources} --groups 256 -o many.npy")
    lines = {
        "sweep": f"sweep {counts} --groups 1,2,10,1000,250000",
        "grouping": f"eval --grouping zipf.tsv {counts}",
        "drawn": f"eval --grouping drawn.tsv {counts}",
        "tiny": "eval --grouping groups.tsv corpus.txt --vectors vectors.txt --scan",
        "routing": f"eval --grouping routes.npy {sources}",
        "experts": "eval --grouping many.npy --counts code.ids --counts-format tab",
        "order": "order --vectors rows.npy --words names --limit 120",
        "small": "order --vectors small.npy --metric euclidean --limit 30",
        "medoids": "medoids --vectors large.npy --metric euclidean -k 12",
        "nothing": "order --vectors rows.npy --limit 0",
    }
    for name, line in lines.items():
        run(line, "--html", f"{name}.html")
    return {name: Path(f"{name}.html").read_text(encoding="utf-8") for name in lines}


def test_nothing_is_clipped_and_no_page_scrolls_sideways(run):
    pages = write_pages(run)
    assert all('content="width=device-width' in page for page in pages.values())
    pages["millions"] = pages["sweep"].replace("250,000", "10,000,000")
    # This page shows that the check can fail.
    pages["spoilt"] = pages["sweep"].replace("</style>", "td { min-width: 20rem; }</style>")
    found = faults_in(pages)
    for width in WIDTHS:
        spoilt = found.pop(f"spoilt at {width}")
        assert "the page scrolls sideways" in spoilt
        assert any("sticks out" in fault for fault in spoilt)
    assert not found, "\n".join(f"{frame}: {faults[:5]}" for frame, faults in found.items())
