"""DIVGROUP_REQUIRE names what must be there: a skip for want of it becomes a failure.

A skip says what it wants in its reason: "needs gpu", or "needs torch, transformers: the details".
The default reasons of `pytest.importorskip` count too. support/required.hpp is the same for C++.
"""

import os
import re
from collections.abc import Generator
from typing import TypeVar

import pytest

NAMES = ("emulation", "torch", "transformers", "browser", "gpu")
REQUIRED = pytest.StashKey[set[str]]()
WANTS = re.compile(r"(?:Skipped: )?(?:needs |could not import '|module ')(\w+(?:, \w+)*)")

Report = TypeVar("Report", pytest.CollectReport, pytest.TestReport)


def pytest_configure(config: pytest.Config) -> None:
    listed = [name.strip() for name in os.environ.get("DIVGROUP_REQUIRE", "").split(",")]
    required = {name for name in listed if name}
    if unknown := sorted(required.difference(NAMES)):
        raise pytest.UsageError(
            f"DIVGROUP_REQUIRE has the unknown name '{unknown[0]}'; choose from {', '.join(NAMES)}"
        )
    config.stash[REQUIRED] = required


def fail_if_required(report: Report, config: pytest.Config) -> Report:
    if report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2]
        wants = WANTS.match(reason)
        if wants and (missing := config.stash[REQUIRED].intersection(wants[1].split(", "))):
            report.outcome = "failed"
            report.longrepr = f"DIVGROUP_REQUIRE names {', '.join(sorted(missing))}. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return fail_if_required((yield), collector.config)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return fail_if_required((yield), item.config)
