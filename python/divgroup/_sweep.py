"""What each number of groups keeps."""

from collections.abc import Iterable
from typing import Any

from . import _core
from ._options import FilePath, Progress, execution, whole
from ._pairs import unpair
from ._sources import Sources, tabulate
from ._untraced import untraced


@untraced
def sweep(
    counts: Sources,
    groups: Iterable[int] | int | None = None,
    *,
    keep_entropy: float | None = None,
    html: FilePath | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Return what the entropy method keeps at each size, as `divgroup sweep --json` prints it.

    Each of its `rows` has `groups`, `entropy_bits`, `entropy_bound_bits`, `entropy_share`,
    `alone_share` and `largest_group`.

    Args:
        counts: As for `group`. Several sources add up.
        groups: The numbers of groups to try. The default is 2, 5, 10, 20, 50 and so on.
        keep_entropy: In place of those, the number that `group` would take for this share.
        html: Also write a page with a plot there.
        threads, progress: As for `group`.

    Example:
        >>> rows = divgroup.sweep([4, 2, 1, 1], groups=[2, 3])["rows"]
        >>> [(row["groups"], row["entropy_bits"]) for row in rows]
        [(2, 1.0), (3, 1.5)]
    """
    how = execution(threads=threads, progress=progress)
    given = () if groups is None else groups if isinstance(groups, Iterable) else [groups]
    numbers = [whole("groups", number) for number in given]
    summed = tabulate(unpair(counts), balance_each=False, neighbours=False, how=how).counts
    return _core.sweep(_core.Inputs(summed), numbers, keep_entropy, html, how)
