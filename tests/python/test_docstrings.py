"""Runs the examples that `help()` shows."""

import doctest
import importlib
import inspect

import numpy as np
import pytest

import divgroup

RECORDS = {"CheckResult", "Coreset", "Devices", "Gpu", "Hypothesis", "Scorer", "Selection"}


def failures_in(thing, name, **names):
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(thing, name, module=False, globs=names):
        runner.run(test)
    assert runner.tries, f"{name} has no example"
    return runner.failures


def check_module(module, but=(), **names):
    names |= vars(module) | {"divgroup": divgroup, "np": np}
    for name in sorted(set(module.__all__) - RECORDS - set(but)):
        assert failures_in(getattr(module, name), name, **names) == 0


def test_the_package_example():
    parser, runner = doctest.DocTestParser(), doctest.DocTestRunner()
    test = parser.get_doctest(inspect.getdoc(divgroup), {"divgroup": divgroup}, "divgroup", "", 0)
    assert tuple(runner.run(test)) == (0, 2)


def test_the_package():
    check_module(divgroup, but=["count_tokens"])


def test_counting_tokens():
    pytest.importorskip("tokenizers", reason="needs transformers")
    assert failures_in(divgroup.count_tokens, "count_tokens", divgroup=divgroup) == 0


def test_decoding():
    pytest.importorskip("sacrebleu", reason="sacrebleu is not installed")
    check_module(importlib.import_module("divgroup.decoding"))


def test_the_layers(torch):
    check_module(importlib.import_module("divgroup.torch"), torch=torch)


def test_the_adapter(torch):
    transformers = pytest.importorskip("transformers", minversion="5", reason="needs transformers")
    if torch.__version__ < "2":
        pytest.skip("needs transformers: the adapter takes PyTorch 2")
    try:
        transformers.AutoConfig.from_pretrained("google/flan-t5-small")
    except OSError as error:
        pytest.skip(f"needs transformers: the model cannot be downloaded: {error}")
    check_module(importlib.import_module("divgroup.huggingface"), torch=torch)
