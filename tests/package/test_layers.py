"""The folders of src/ include each other in one direction."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src"


@pytest.mark.parametrize(
    ("folder", "above"),
    [
        ("backend", {"columns", "devices", "distance", "diverse", "entropy", "group"}),
        ("entropy", {"columns", "devices", "diverse", "group"}),
        ("columns", {"devices", "diverse", "group"}),
        ("devices", {"distance", "diverse", "group"}),
    ],
)
def test_a_folder_includes_none_above_it(folder, above):
    texts = [path.read_text() for path in (SOURCE / folder).rglob("*.?pp")]
    included = {name for text in texts for name in re.findall(r'#include "(\w+)/', text)}
    assert folder in included
    assert not included & above
