"""What a long-running process relies on. Most cases need a process of their own."""

import json
import os
import socket
import subprocess
import sys
import textwrap
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import every_call
import numpy as np
import patterns
import pytest

import rocauc

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and forks")
ROOT = Path(__file__).parents[2]
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
needs_two_cores = pytest.mark.skipif(CORES < 2, reason="needs two cores")

PRELUDE = """
import hashlib, os, pickle, resource, signal, sys, threading
import numpy as np
import rocauc
from rocauc import metrics
from every_call import long_calls, wide_calls

def data(rows):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    return y, rng.random(rows) + y / 4

def our_threads():
    return len(os.listdir("/proc/self/task")) - threads_at_start

def digest(result):
    return hashlib.sha256(pickle.dumps(result)).hexdigest()

def cap(spare_bytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + spare_bytes, -1))

def status_in_a_child(work):
    # 0 if it finishes, 7 for a MemoryError, 1 for any other exception, and -6 for an abort.
    if not os.fork():
        status = 1
        try:
            work()
            status = 0
        except MemoryError:
            status = 7
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.wait()[1])

def calls(y, s, **threads):
    accumulator = rocauc.Accumulator()
    classes, matrix = np.arange(len(y) // 4) % 4, s.reshape(-1, 4)
    many = {"require_probabilities": False, **threads}
    return [
        lambda: rocauc.score(y, s, **threads),
        lambda: rocauc.score(y, s, sample_weight=s, **threads),
        lambda: rocauc.multi_class(classes, matrix, **many),
        lambda: rocauc.multi_class(y[::4], matrix, labels=range(4), strategy="ovo", **many),
        lambda: metrics.roc_curve(y, s, **threads)[1].sum(),
        lambda: metrics.average_precision_score(y, s, **threads),
        lambda: rocauc.Roc(y, s, **threads).interval(method="bootstrap", resamples=2, seed=0).low,
        lambda: rocauc.compare(y, s, s[::-1], **threads).statistic,
        lambda: rocauc.by_group(y, s, (s.view(np.int64) >> 4) % 999, **threads).mean(),
        lambda: (accumulator.update(y, s), accumulator.score())[1],
    ]
"""


def run(script, *, prefix=(), **environment):
    """Runs PRELUDE and `script` in a new process, and returns its output. A hang times out."""
    start = "import os, numpy\nthreads_at_start = len(os.listdir('/proc/self/task'))\n"
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    paths = os.pathsep.join([str(ROOT / "benches"), str(ROOT / "tests" / "python")])
    done = subprocess.run(
        [*prefix, sys.executable, "-c", start + PRELUDE + textwrap.dedent(script)],
        env=inherited | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": paths} | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_defaults_start_no_thread_and_import_no_other_library():
    script = """
    for call in long_calls(*data(400_000)).values():
        call()
    others = {"sklearn", "scipy", "pandas", "polars", "pyarrow", "matplotlib", "dask", "pyspark"}
    print(our_threads(), others & set(sys.modules))
    """
    assert run(script) == "0 set()"


@needs_two_cores
def test_a_forked_child_computes_with_threads():
    script = """
    import multiprocessing
    y, s = data(400_000)
    def work(_):
        return rocauc.score(y, s, threads=2), len(os.listdir("/proc/self/task"))
    expected, _ = work(0)
    # Another thread keeps the parent's pool busy while it forks.
    threading.Thread(target=lambda: all(map(work, range(10**9))), daemon=True).start()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        print(set(pool.map(work, range(12), chunksize=1)) == {(expected, 2)}, flush=True)
    os._exit(0)
    """
    assert run(script) == "True"


def test_a_preloading_gunicorn():
    y_true, y_score = patterns.binary(200_000)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [
            "--preload",
            "--workers=2",
            f"--bind=fd://{listener.fileno()}",
            f"--chdir={ROOT / 'examples'}",
        ]
        command = [sys.executable, "-m", "gunicorn", *options, "service:application"]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def post(**rows):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with opener.open(url, json.dumps(rows).encode(), timeout=60) as response:
                return json.load(response)

        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            try:
                answers = {
                    post(y_true=y_true.tolist(), y_score=y_score.tolist())["auc"] for _ in range(4)
                }
                with pytest.raises(urllib.error.HTTPError, match="400"):
                    post(y_true=[0, 1], y_score=[1, None])
            finally:
                server.terminate()
    assert answers == {rocauc.score(y_true, y_score)}


def test_many_threads_call_at_once():
    inputs = [patterns.binary(rows, seed=rows) for rows in [50, 5000, 200_000] * 16]
    with ThreadPoolExecutor(16) as pool:
        got = list(pool.map(lambda rows: rocauc.score(*rows, threads=2), inputs))
    assert got == [rocauc.score(*rows) for rows in inputs]


def test_other_threads_run_during_a_large_call():
    rows, go, ran = patterns.binary(3_000_000), threading.Event(), []
    interval = sys.getswitchinterval()
    # From here on, the other thread gets the GIL only if the call gives it up.
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=lambda: (go.wait(), ran.append(True))).start()
        go.set()
        for _ in range(100):
            if not ran:
                rocauc.score(*rows)
    finally:
        sys.setswitchinterval(interval)
    assert ran


COUNT_THREADS = "rocauc.score(*data(2_000_000), threads={!r}); print(1 + our_threads())"


@needs_two_cores
def test_thread_counts_are_capped():
    assert 2 <= int(run(COUNT_THREADS.format("all"))) <= CORES
    assert 2 <= int(run(COUNT_THREADS.format(10**30))) <= CORES
    assert run(COUNT_THREADS.format("all"), OMP_NUM_THREADS="1") == "1"
    pin = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    assert run(pin + COUNT_THREADS.format("all")) == "1"


@needs_two_cores
@pytest.mark.parametrize(("quota", "threads"), [(100_000, "1"), (200_000, "2")])
def test_a_containers_quota_is_respected(tmp_path, quota, threads):
    # The child gets a private mount namespace, with a mock of what a container would show it.
    if subprocess.run("unshare --mount true", shell=True, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    (tmp_path / "cpu.max").write_text(f"{quota} 100000\n")
    (tmp_path / "cgroup.controllers").write_text("cpu\n")
    (tmp_path / "membership").write_text("0::/\n")
    mock = (
        'mount --bind "$0" /sys/fs/cgroup && '
        'mount --bind "$0/membership" /proc/$$/cgroup && exec "$@"'
    )
    assert (
        run(COUNT_THREADS.format("all"), prefix=["unshare", "--mount", "sh", "-c", mock, tmp_path])
        == threads
    )


#: Makes glibc return freed memory to the system at once, so that each call has to ask for more.
NO_SLACK = {"MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_ARENA_MAX": "1"}


def test_every_public_call_is_among_those_tested_here():
    results = {"Comparison", "Groups", "Interval", "ManyComparison", "OperatingPoint"}
    public = {name for name in rocauc.__all__ if callable(getattr(rocauc, name))}
    public = public - results - {"UndefinedMetricWarning"} | {*rocauc.metrics.__all__}
    assert public <= every_call.long_calls(*patterns.binary(400)).keys()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.slow
def test_an_address_space_cap_raises_memory_error(threads):
    script = f"""
    for name, call in long_calls(*data(1_000_000), threads={threads}).items():
        results, refusals = set(), 0
        for megabytes in (0, 1, 3, 8, 13, 20, 33, 60, 2000):
            cap(megabytes << 20)
            try:
                result = call()
            except MemoryError:
                refusals += 1
                continue
            finally:
                resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
            results.add(digest(result))
        if len(results) != 1 or not refusals:
            print(name, len(results), refusals)
    """
    assert run(script, **NO_SLACK) == ""


@pytest.mark.slow
def test_a_cap_that_falls_on_a_small_table_raises_memory_error_too():
    script = """
    def starved(call, kilobytes):
        # Uses up the heap's slack, but for holes that serve allocations of a few KB.
        held = [None] * 20_000
        cap(0)
        try:
            for i in range(len(held)):
                held[i] = bytes(8000)
        except MemoryError:
            for i in range(0, 80, 2):
                held[i] = None
        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (limit + (kilobytes << 10), -1))
        call()

    for name, call in long_calls(*data(1_000_000)).items():
        for kilobytes in (0, 150, 300, 450, 600, 1000):
            if (status := status_in_a_child(lambda: starved(call, kilobytes))) != 7:
                print(name, kilobytes, status)
    """
    assert run(script, **NO_SLACK) == ""


@pytest.mark.slow
def test_a_cap_that_falls_among_many_columns_raises_memory_error():
    script = """
    import warnings
    warnings.simplefilter("ignore")
    for name, call in wide_calls(100_000).items():
        spare, statuses = 1 << 20, []
        while 0 not in statuses and spare < 1 << 32:
            statuses.append(status_in_a_child(lambda: (cap(spare), call())))
            spare += spare // 2
        if {*statuses} != {0, 7}:
            print(name, statuses)
    """
    assert run(script, **NO_SLACK) == ""


def test_too_many_classes_are_refused_before_any_memory_is_taken():
    script = """
    cap(1 << 20)
    try:
        rocauc.MultiClassAccumulator(5 * 10**7)
    except ValueError as error:
        print(error)
    """
    assert run(script) == "labels must be at most 1000000. Got 50000000."
    with pytest.raises(ValueError, match="at most 1000000"):
        rocauc.MultiClassAccumulator(np.arange(10**6 + 1))


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow", "cupy", "dask.dataframe"])
def test_a_library_may_be_half_imported_by_another_thread(library):
    script = f"""
    import types
    sys.modules["{library}"] = types.ModuleType("{library}")
    print(rocauc.by_group([0, 1], [0.1, 0.2], [(1, 2), (1, 2)]).auc)
    """
    assert run(script) == "[1.]"


def test_a_consumed_arrow_capsule_is_refused():
    script = """
    import pyarrow as pa
    scores = pa.table({"s": np.arange(50_000.0)})
    def offering(**methods):
        return type("Stale", (), {name: lambda *_, c=c, **__: c for name, c in methods.items()})()
    def consumed(by):
        stream = offering(__arrow_c_stream__=scores.__arrow_c_stream__())
        array = offering(__arrow_c_array__=scores["s"].chunk(0).__arrow_c_array__())
        by(stream, array)
        return stream, array
    y = np.arange(50_000) % 2
    schema, _ = consumed(lambda _, array: pa.array(array))[1].__arrow_c_array__()
    for stale in [
        *consumed(lambda stream, array: (pa.table(stream), pa.array(array))),
        *consumed(lambda stream, array: (rocauc.score(y, stream), rocauc.score(y, array))),
        offering(__arrow_c_array__=(schema, pa.array(y).__arrow_c_array__()[1])),
    ]:
        try:
            rocauc.score(y, stale)
        except ValueError as error:
            print(error)
    """
    text = "y_score cannot be read as an array: its Arrow capsule has been consumed already."
    assert run(script).splitlines() == [text] * 5


def test_strings_are_owned_while_they_are_read():
    script = """
    # A handler runs inside the call, as another thread does on free-threaded Python.
    words = np.array([f"id {row % 1000} " * 9 for row in range(3_000_000)], object)
    def replace(*_):
        words[:] = "other"
    signal.signal(signal.SIGALRM, replace)
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    _, distinct = rocauc._core.code_objects(words)
    print(distinct.tolist() in (["other"], sorted(f"id {row} " * 9 for row in range(1000))))
    """
    assert run(script) == "True"


def test_absurd_sizes_are_refused():
    roc = rocauc.Roc([0, 1, 0, 1], [1, 2, 3, 4])
    for huge in (10**9, 2**63, 10**100):
        with pytest.raises(ValueError, match="not a whole number of rows"):
            rocauc.multi_class([0, 1, 2], np.ones(9), huge)
        with pytest.raises(ValueError, match="bins must be from 1 to 1000000"):
            roc.calibration(huge)
        with pytest.raises(ValueError, match="resamples must be from 2 to 10000000"):
            roc.interval(method="bootstrap", resamples=huge)


def test_ctrl_c_stops_calls_that_would_take_hours():
    script = """
    roc = rocauc.Roc(*data(1_000_000))
    accumulator = rocauc.Accumulator()
    endless = np.broadcast_to(1.0, 10**13)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for call in [
        lambda: roc.interval(method="bootstrap", resamples=10**7),
        lambda: roc.interval(method="bootstrap", resamples=10**7, threads=2),
        lambda: rocauc.score(endless, endless),
        lambda: rocauc.multi_class([0], np.broadcast_to(0.25, (10**11, 4)), threads=2),
        lambda: accumulator.update(endless, endless),
    ]:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            call()
        except KeyboardInterrupt:
            print("stopped", end=" ")
    print(accumulator)
    """
    assert run(script) == "stopped " * 5 + "Accumulator(pos_label=1, mantissa_bits=None, rows=0)"


@needs_two_cores
def test_a_threaded_call_does_not_wait_for_another_threads_long_one():
    script = """
    y, s = data(400_000)
    endless = lambda: rocauc.Roc(y, s).interval(method="bootstrap", resamples=10**7, threads=2)
    threading.Thread(target=endless, daemon=True).start()
    while our_threads() < 2:
        pass
    print({rocauc.score(y, s, threads=2) for _ in range(20)} == {rocauc.score(y, s)}, flush=True)
    os._exit(0)
    """
    assert run(script) == "True"


@pytest.mark.parametrize(
    "call",
    [
        "rocauc.score(y.tolist(), s.tolist())",
        "rocauc.score(y, s)",
        "rocauc.score([1, 1], [1, 2])",
        "rocauc.score(['a', 'b'], [1, 2])",
        "accumulator.update(['a', 'b'], [1, 2])",
    ],
)
def test_a_daemon_thread_may_be_in_a_call_when_the_program_ends(call):
    script = f"""
    import contextlib, time, warnings
    warnings.showwarning = lambda *_: time.sleep(0.001)
    warnings.simplefilter("always")
    (y, s), accumulator = data(20_000), rocauc.Accumulator(pos_label="a")
    def work():
        while True:
            with contextlib.suppress(ValueError):
                {call}
    for _ in range(4):
        threading.Thread(target=work, daemon=True).start()
    time.sleep(0.1)
    print("done")
    """
    assert [run(script) for _ in range(3)] == ["done"] * 3


def test_writing_to_the_inputs_during_a_call_cannot_crash():
    script = """
    import warnings
    warnings.simplefilter("ignore")
    def scribble(y, s):
        rng = np.random.default_rng(1)
        while writing:
            start = rng.integers(len(y))
            part = slice(start, start + rng.integers(len(y)))
            s[part] = [0.5, rng.normal(size=len(s[part])), 1e300, np.nan][rng.integers(4)]
            y[part] = [0, 1, 2, rng.integers(2, size=len(y[part]))][rng.integers(4)]
            y[part], s[part] = clean[0][part], clean[1][part]
    finished = 0
    for rows in (3000, 40_000, 300_000):
        clean, (y, s), writing = data(rows), data(rows), True
        writer = threading.Thread(target=scribble, args=(y, s))
        writer.start()
        for call in calls(y, s, threads=2) * 15:
            try:
                call()
            except ValueError:
                pass
            finished += 1
        writing = False
        writer.join()
    print(finished)
    """
    assert run(script) == "450"


def test_writing_to_the_ids_of_a_design_cannot_crash():
    script = """
    import warnings
    warnings.simplefilter("ignore")
    (y, s), rng, finished = data(40_000), np.random.default_rng(1), 0
    clean = rng.integers(50, size=len(y)) * 2
    ids, writing = clean.copy(), True
    def scribble():
        while writing:
            ids[:] = [clean, clean + 1, clean % 4, -clean, clean << 50][rng.integers(5)]
    writer = threading.Thread(target=scribble)
    writer.start()
    for call in [
        lambda: rocauc.interval(y, s, strata=ids),
        lambda: rocauc.interval(y, s, cluster=ids[::-1], strata=ids),
        lambda: rocauc.compare_many(y, {"a": s, "b": s[::-1]}, cluster=ids),
        lambda: rocauc.by_group(y, s, ids, level=0.9, cluster=ids[::-1]),
    ] * 50:
        try:
            call()
        except ValueError:
            pass
        finished += 1
    writing = False
    writer.join()
    print(finished)
    """
    assert run(script) == "200"


@pytest.mark.slow
def test_a_million_calls_leak_nothing():
    script = """
    y, s = data(12)
    few = calls(y, s)[:-1] + [lambda: rocauc.score(["a", "b"], [1, None])]
    del few[2:4]
    def resident_after(rounds):
        for _ in range(rounds):
            for call in few:
                try:
                    call()
                except ValueError:
                    pass
        return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
    import warnings
    warnings.simplefilter("ignore")
    before, references = resident_after(2000), sys.getrefcount(s)
    print(resident_after(10**6 // len(few)) - before < 1 << 20, sys.getrefcount(s) - references)
    """
    assert run(script) == "True 0"


def test_every_cpu_level_gives_the_same_bits():
    script = """
    for rows in (4000, 40_000, 300_000):
        print({name: digest(call()) for name, call in long_calls(*data(rows)).items()})
    """
    assert len({run(script, ROCAUC_CPU=level) for level in ("", "avx2", "sse4.2", "portable")}) == 1


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_score_takes_one_key_per_row(dtype):
    script = f"""
    import patterns
    def peak():
        return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
    for shape in ("smooth", "clusters", "spike"):
        y, s = patterns.binary(6_000_000, shape, dtype="{dtype}")
        open("/proc/self/clear_refs", "w").write("5")
        before = peak()
        rocauc.score(y, s)
        print((peak() - before) * 1024 - s.nbytes)
    """
    assert max(map(int, run(script).split())) < 6 << 20


@pytest.mark.slow
def test_ties_and_large_groups_take_no_more_memory():
    script = """
    import memory
    limits = {"score with weights": 17, "by_group, 1 group": 17, "compare": 33}
    print(max(
        memory.peak_bytes_per_row(name, 6_000_000, shape) / limit
        for name, limit in limits.items()
        for shape in memory.SHAPES
    ))
    """
    assert float(run(script)) < 1.2


def test_an_unknown_cpu_level_is_refused():
    command = [sys.executable, "-c", "import rocauc"]
    environment = os.environ | {"ROCAUC_CPU": "sse4"}
    refused = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert "ValueError: ROCAUC_CPU must be avx2, sse4.2, portable or empty" in refused.stderr
