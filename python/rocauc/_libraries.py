"""Recognizes the objects of optional libraries, without importing those libraries."""

import sys


def is_kind(kind: type, module: str, *names: str) -> bool:
    """Whether `kind` is one of the named classes of `module`, or a subclass of one.

    A class that does not exist yet has no instances. That covers a library that was never imported,
    and one that another thread is still importing: it is in `sys.modules` before its body has run.
    """
    if (library := sys.modules.get(module)) is None:
        return False
    return any(issubclass(kind, getattr(library, name, ())) for name in names)


def is_pandas(value: object) -> bool:
    """Whether `value` is a pandas Series or DataFrame, and so has an index."""
    return is_kind(type(value), "pandas", "Series", "DataFrame")
