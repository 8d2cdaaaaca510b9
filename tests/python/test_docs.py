"""Every example in the docstrings, the README, docs/ and examples/ runs as shown."""

import doctest
import re
import runpy
import shutil
from pathlib import Path

import matplotlib
import pytest

import rocauc

matplotlib.use("agg")
ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: The reference is generated from the docstrings, whose examples `test_docstrings` runs.
WRITTEN_PAGES = [page for page in PAGES if page.name != "reference.md"]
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


@pytest.mark.parametrize("page", WRITTEN_PAGES, ids=lambda page: page.name)
def test_pages(page, monkeypatch, request):
    monkeypatch.syspath_prepend(ROOT / "examples")
    text = page.read_text(encoding="utf-8")
    if "import lightning" in text:
        pytest.importorskip(
            "lightning", reason=f"{page.name} needs PyTorch: run scripts/test-torch"
        )
    assert "```python" not in text, "Write examples as pycon, so that they run here."
    blocks = re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)
    runnable = [block for block in blocks if "pyspark" not in block or shutil.which("java")]
    if any("pyspark" in block for block in runnable):
        # The example's `getOrCreate()` then finds the shared session.
        request.getfixturevalue("spark")
    examples = doctest.DocTestParser().get_doctest("\n".join(runnable), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0
    if len(runnable) < len(blocks):
        pytest.skip("ran all but the Spark example, which needs Java")


def prose(page):
    """The text of a page without its blocks of code."""
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """The anchors that GitHub gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_quickstart(capsys):
    runpy.run_path(str(ROOT / "examples" / "quickstart.py"))
    assert "0.75\none-vs-rest: 0.7824" in capsys.readouterr().out


def test_the_loan_book(tmp_path):
    runpy.run_path(str(ROOT / "examples" / "loan_book.py"))["main"](tmp_path)
    assert {each.name for each in tmp_path.iterdir()} == {"curves.png", "calibration.png"}
