"""A pytest plugin that puts our functions in scikit-learn's place, and keeps only the tests
that call them."""

import inspect

import sklearn.metrics

from rocauc import metrics

for _name in metrics.__all__:
    setattr(sklearn.metrics, _name, getattr(metrics, _name))


def pytest_collection_modifyitems(items):
    ours = [getattr(metrics, name) for name in metrics.__all__]

    def uses_ours(item):
        parameters = getattr(getattr(item, "callspec", None), "params", {}).values()
        source = inspect.getsource(item.function)
        is_named = any(f"{name}(" in source for name in metrics.__all__)
        return is_named or any(value is function for value in parameters for function in ours)

    assert all(getattr(items[0].module, name) in ours for name in metrics.__all__)
    items[:] = filter(uses_ours, items)
