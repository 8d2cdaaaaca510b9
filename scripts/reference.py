"""Prints the API reference. griffe reads the source statically, and griffe2md renders it."""

import re
from pathlib import Path

import griffe
from griffe2md import render_object_docs

MODULES = ["rocauc", *(f"rocauc.{name}" for name in ("metrics", "plot", "torch", "dask", "spark"))]
INTRODUCTION = """\
# Reference

This page lists every public name of the Python package. `scripts/reference` writes it from the
docstrings, so edit those. [Calls](api.md) has the rules that all calls share, and
[Inputs](inputs.md) says what an `ArrayLike` may be. For the Rust crate, run `cargo doc --open`.
"""
OPTIONS = {
    "heading_level": 3,
    "line_length": 100,
    "show_bases": False,
    "show_signature_annotations": True,
    "summary": False,
}


def as_markdown(docstring: str) -> str:
    """Rewrites the sections and examples of a docstring in NumPy's style as Markdown.

    griffe's own parser would take prose that follows a list of parameters for more parameters.
    """
    paragraphs = []
    for text in docstring.split("\n\n"):
        if section := re.fullmatch(r"([\w ]+)\n-{3,}\n(.*)", text, re.DOTALL):
            title, text = section.groups()
            paragraphs.append(f"**{title}**")
            if title not in ("Examples", "Notes"):
                # Each item is a line such as "name : type", and its description is indented.
                text = re.sub(r"(?m)^(\S.*)", r"- `\1`", text).replace("`\n    ", "`:\n    ")
        paragraphs.append(re.sub(r"(?ms)^>>>.*", r"```pycon\n\g<0>\n```", text))
    return "\n\n".join(paragraphs)


def prepare(item: griffe.Object) -> None:
    """Makes the docstrings in `item` Markdown, and hides the values of its attributes."""
    if item.docstring:
        item.docstring.value = as_markdown(item.docstring.value)
    if item.is_attribute:
        item.value = None
    for member in item.members.values():
        if not member.is_alias:
            prepare(member)


def render_class(cls: griffe.Class | griffe.Alias) -> str:
    """Renders a class with its constructor, a list of its plain fields, and its other members."""
    definition = cls.final_target if cls.is_alias else cls
    # griffe2md shows a constructor only if it is the class's own `__init__`.
    for owner in [definition, *definition.mro()]:
        if constructor := owner.members.get("__init__") or owner.members.get("__new__"):
            definition.members["__init__"] = constructor
            break
    # What the metrics of rocauc.torch inherit is the interface that torchmetrics documents.
    shows_inherited = not cls.path.startswith("rocauc.torch.")
    members = cls.all_members if shows_inherited else cls.members
    plain = [each for each in members.values() if each.is_attribute and not each.docstring]
    fields = [f"`{m.name}: {m.annotation}`" for m in plain if m.annotation and m.name[0] != "_"]
    if fields:
        definition.docstring.value += f"\n\n**Fields:** {', '.join(fields)}"
    filters = ["!^_", *(f"!^{each.name}$" for each in plain)]
    options = OPTIONS | {"inherited_members": shows_inherited, "filters": filters}
    return render_object_docs(cls, options)


def main() -> None:
    source = Path(__file__).parents[1] / "python"
    package = griffe.load("rocauc", search_paths=[source], allow_inspection=False)
    prepare(package)
    contents, sections = [], []
    for path in MODULES:
        module = package.modules_collection[path]
        items = [module[name] for name in module.exports if not name.startswith("_")]
        items = [item for item in items if not item.is_module]
        links = (f"[`{item.name}`](#{item.path.replace('.', '').lower()})" for item in items)
        contents.append(f"| `{path}` | {', '.join(links)} |")
        sections += [f"## `{path}`", module.docstring.value]
        for item in items:
            sections.append(
                render_class(item) if item.is_class else render_object_docs(item, OPTIONS)
            )
    table = "\n".join(["| Module | Names |", "|---|---|", *contents])
    print(re.sub(r"\n{3,}", "\n\n", "\n\n".join([INTRODUCTION, table, *sections])).strip())


if __name__ == "__main__":
    main()
