"""The `--slow` flag, and the one Spark session that all tests share."""

import os
import shutil
import sys

import pytest


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: pass --slow to run it"))


@pytest.fixture(scope="session")
def spark():
    """A local Spark session on two cores. Starting one is slow, so it lasts until the run ends."""
    if not shutil.which("java"):
        pytest.skip("Spark needs Java 17 or later")
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.config("spark.ui.showConsoleProgress", "false").getOrCreate() as session:
        yield session
