"""Every example in the docstrings, the README, docs/ and examples/ runs as shown."""

import doctest
import re
import runpy
import shutil
import sys
from pathlib import Path

import matplotlib
import pytest

import rocauc

matplotlib.use("agg")
ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


def test_docstrings():
    finder, runner = doctest.DocTestFinder(), doctest.DocTestRunner(optionflags=FLAGS)
    namespace = {"rocauc": rocauc, **vars(rocauc.metrics)}
    for name in [*rocauc.__all__, *rocauc.metrics.__all__]:
        documented = getattr(rocauc, name, None) or namespace[name]
        if callable(documented):
            for examples in finder.find(documented, name, module=False, globs=namespace):
                runner.run(examples)
    assert runner.failures == 0
    assert runner.tries >= 30


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    text = page.read_text(encoding="utf-8")
    if "import lightning" in text:
        pytest.importorskip(
            "lightning", reason=f"{page.name} needs PyTorch: run scripts/test-torch"
        )
    assert "```python" not in text, "Write examples as pycon, so that they run here."
    blocks = re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)
    runnable = [block for block in blocks if "pyspark" not in block or shutil.which("java")]
    examples = doctest.DocTestParser().get_doctest("\n".join(runnable), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    if len(runnable) < len(blocks):
        pytest.skip("ran all but the Spark example, which needs Java")


def test_the_quickstart(capsys):
    runpy.run_path(str(ROOT / "examples" / "quickstart.py"))
    assert "0.75\none-vs-rest: 0.7824" in capsys.readouterr().out


def test_the_loan_book(tmp_path):
    runpy.run_path(str(ROOT / "examples" / "loan_book.py"))["main"](tmp_path)
    assert {each.name for each in tmp_path.iterdir()} == {"curves.png", "calibration.png"}
