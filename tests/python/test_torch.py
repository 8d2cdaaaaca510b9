"""`rocauc.torch` against torchmetrics, and as a `Metric`."""

import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import numpy as np
import pytest
import sklearn.metrics

import rocauc

SKIPPED = "the tests of rocauc.torch need PyTorch: run scripts/test-torch"
torch = pytest.importorskip("torch", reason=SKIPPED)
torchmetrics = pytest.importorskip("torchmetrics", reason=SKIPPED)
ours = pytest.importorskip("rocauc.torch")
from rocauc.torch import _rows  # noqa: E402

TASKS = {
    "binary": {"task": "binary"},
    "multiclass": {"task": "multiclass", "num_classes": 4},
    "multilabel": {"task": "multilabel", "num_labels": 4},
}


def batch(rng, task, rows=150, extra=(), *, logits=False, ignore_index=None):
    shape = (rows, *extra) if task == "binary" else (rows, 4, *extra)
    target = (
        rng.integers(4, size=(rows, *extra))
        if task == "multiclass"
        else rng.integers(2, size=shape)
    )
    hot = np.moveaxis(np.eye(4)[target], -1, 1) if task == "multiclass" else target
    preds = torch.tensor(rng.normal(hot), dtype=torch.float32)
    if not logits:
        preds = preds.softmax(1) if task == "multiclass" else preds.sigmoid().round(decimals=2)
    if ignore_index is not None:
        target[rng.random(target.shape) < 0.2] = ignore_index
    return preds, torch.tensor(target)


def epoch(metric, batches):
    for each in batches:
        metric.update(*each)
    return metric.compute()


@pytest.mark.parametrize("seed", range(90))
def test_it_agrees_with_torchmetrics(seed):
    rng = np.random.default_rng(seed)
    task, name = [*TASKS][seed % 3], ["AUROC", "AveragePrecision"][seed % 2]
    options = TASKS[task] | {"ignore_index": [None, -100, 255][rng.integers(3)]}
    if task != "binary":
        options["average"] = ["macro", "weighted", "none", None, "micro"][
            rng.integers(4 + (task == "multilabel"))
        ]
    elif name == "AUROC":
        options["max_fpr"] = [None, 0.3, 1.0][rng.integers(3)]
    kind = {"extra": [(), (3,), (2, 2)][rng.integers(3)], "logits": rng.random() < 0.5}
    batches = [batch(rng, task, **kind, ignore_index=options["ignore_index"]) for _ in range(3)]
    got, expected = (getattr(library, name)(**options) for library in (ours, torchmetrics))
    assert isinstance(got, torchmetrics.Metric)
    assert type(got).__name__ == type(expected).__name__
    torch.testing.assert_close(got(*batches[0]), expected(*batches[0]))
    torch.testing.assert_close(epoch(got, batches[1:]), epoch(expected, batches[1:]))
    got.reset()
    expected.reset()
    torch.testing.assert_close(epoch(got, batches[:1]), epoch(expected, batches[:1]))


def test_large_logits_are_ranked_exactly():
    assert ours.BinaryAUROC()(torch.tensor([30.0, 40, 50, 60]), torch.tensor([0, 0, 1, 1])) == 1
    preds = torch.tensor([[300.0, 0, 0], [200, 0, -500], [200, -500, 0]])
    assert ours.MulticlassAUROC(3, None)(preds, torch.tensor([0, 1, 2])).tolist() == [1, 1, 1]


def test_binary_scores_are_ranked_as_they_are_in_every_batch():
    batches = [([0.5, 0.6], [0, 1]), ([-3.0, 0.2], [0, 0])]
    assert epoch(ours.BinaryAUROC(), [map(torch.tensor, each) for each in batches]) == 1


def test_the_first_batch_settles_logits_or_probabilities():
    rng = np.random.default_rng(0)
    for logits in (False, True):
        metric = ours.MulticlassAUROC(4)
        expected = metric(*batch(rng, "multiclass", logits=logits))
        for add in (metric.update, metric):
            with pytest.raises(ValueError, match="do not rank alike"):
                add(*batch(rng, "multiclass", logits=not logits))
        assert metric.compute() == expected
        metric.reset()
        assert metric(*batch(rng, "multiclass", logits=not logits)) > 0.6
    preds, target = batch(rng, "multiclass")
    expected = rocauc.multi_class(target, preds.bfloat16(), require_probabilities=False)
    assert ours.MulticlassAUROC(4)(preds.bfloat16(), target) == np.float32(expected)


@pytest.mark.parametrize("name", ["AUROC", "AveragePrecision"])
@pytest.mark.parametrize("average", ["macro", "weighted", None])
def test_an_absent_class_is_nan_and_is_skipped(name, average):
    preds, target = torch.eye(4)[[0, 1, 3]], torch.tensor([0, 1, 3])
    expected = torch.tensor(1.0 if average else [1, 1, np.nan, 1])
    for task, labels in [("multiclass", target), ("multilabel", preds.long())]:
        with pytest.warns(rocauc.UndefinedMetricWarning, match=r"no negatives.*: 2\."):
            got = getattr(ours, name)(**TASKS[task], average=average)(preds, labels)
        torch.testing.assert_close(got, expected, equal_nan=True)
    with pytest.warns(rocauc.UndefinedMetricWarning):
        assert getattr(ours, name)("binary")(torch.ones(2), torch.zeros(2)).isnan()


@pytest.mark.parametrize("task", TASKS)
def test_a_refused_batch_changes_nothing(task):
    preds, target = batch(np.random.default_rng(0), task)
    metric = ours.AUROC(**TASKS[task])
    expected, with_nan = metric(preds, target), preds.clone()
    with_nan[-1] = np.nan
    for bad, text in [
        ((with_nan, target), "NaN"),
        ((preds, target - 1), "from 0 to"),
        ((preds[1:], target), "shape"),
    ]:
        for add in (metric.update, metric):
            with pytest.raises(ValueError, match=text):
                add(*bad)
    assert metric.compute() == expected


def test_thresholds_bound_the_memory_and_keep_small_probabilities_apart():
    target = torch.arange(100_000) % 2
    preds = 1e-9 * (target + torch.rand(100_000, generator=torch.Generator().manual_seed(0)) * 2)
    metric = ours.BinaryAUROC(thresholds=200)
    assert epoch(metric, [(preds, target)] * 30) == pytest.approx(
        rocauc.score(target, preds), abs=1e-4
    )
    assert sys.getsizeof(metric.rows.accumulator()) < 8e6


@pytest.mark.parametrize(
    "groups", [True, [["auroc", "ap"], ["other"], ["flipped"]]], ids=["found", "given"]
)
def test_a_collection_shares_only_what_is_the_same(groups):
    class Flipped(ours.MultilabelAUROC):
        def update(self, preds, target):
            super().update(-preds, target)

    def members():
        return {
            "auroc": ours.MultilabelAUROC(4),
            "ap": ours.MultilabelAveragePrecision(4, "micro"),
            "other": ours.MultilabelAUROC(4, thresholds=9),
            "flipped": Flipped(4),
        }

    rng = np.random.default_rng(0)
    collection = torchmetrics.MetricCollection(members(), compute_groups=groups)
    for steps in ("uffuu", "ffuf"):
        batches = [batch(rng, "multilabel") for _ in steps]
        for step, each in zip(steps, batches, strict=True):
            (collection.update if step == "u" else collection)(*each)
        assert collection.compute() == {name: epoch(m, batches) for name, m in members().items()}
        collection = collection.clone()
        collection.reset()
    assert sorted(map(len, collection.compute_groups.values())) == [1, 1, 2]


@pytest.mark.parametrize("task", TASKS)
def test_copies_and_checkpoints(task):
    rng = np.random.default_rng(0)
    first, second, metric = batch(rng, task), batch(rng, task), ours.AUROC(**TASKS[task])
    alone, both = metric(*first), epoch(ours.AUROC(**TASKS[task]), [first, second])
    assert metric.state_dict() == {}
    metric.persistent(True)
    torch.save(torch.nn.ModuleList([metric]).state_dict(), file := io.BytesIO())
    loaded = ours.AUROC(**TASKS[task])
    torch.nn.ModuleList([loaded]).load_state_dict(
        torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    )
    for twin in (
        metric.clone(),
        pickle.loads(pickle.dumps(metric)),
        loaded,
        metric.clone().to("cpu").half(),
    ):
        assert epoch(twin, [second]) == both
    assert metric.compute() == alone
    other = ours.AUROC(**TASKS[task])
    other.update(*second)
    metric.merge_state(other)
    assert metric.compute() == both
    assert metric.to("meta").compute().device.type == "meta"


class OnDevice(torch.Tensor):
    """Stands in for a GPU's tensor: its values can be had only by a copy, which is counted."""

    copies: ClassVar[list] = []
    device = torch.device("cuda")

    def cpu(self):
        self.copies.append(self.numel())
        return self.as_subclass(torch.Tensor)

    def _refuse(self, *_, **__):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")

    numpy = __array__ = item = tolist = __bool__ = _refuse


def on_device(tensors):
    return [each.clone().as_subclass(OnDevice) for each in tensors]


@pytest.mark.parametrize("task", TASKS)
def test_batches_on_a_device_are_copied_together(task, monkeypatch):
    monkeypatch.setattr(OnDevice, "copies", [])
    rng = np.random.default_rng(0)
    batches = [
        batch(rng, task, 5 + rows, ignore_index=-1) for rows in range(_rows.MAX_WAITING_BATCHES + 9)
    ]
    metric, on_host = (ours.AUROC(**TASKS[task], ignore_index=-1) for _ in range(2))
    for count, each in enumerate(batches, 1):
        preds, target = on_device(each)
        metric.update(preds.requires_grad_(), target)
        target.zero_()
        assert len(OnDevice.copies) == 2 * (count // _rows.MAX_WAITING_BATCHES)
    assert metric.compute() == epoch(on_host, batches)
    assert len(OnDevice.copies) == 4


def test_a_refusal_of_a_waiting_batch_keeps_the_others(monkeypatch):
    good, metric = batch(np.random.default_rng(0), "binary"), ours.BinaryAUROC()
    metric.update(*on_device([good[0] * np.nan, good[1]]))
    metric.update(*on_device(good))
    with pytest.raises(ValueError, match="NaN"):
        metric.compute()
    assert metric.compute() == ours.BinaryAUROC()(*good)
    monkeypatch.setattr(_rows, "MAX_WAITING_BYTES", 1000)
    with pytest.raises(ValueError, match="NaN"):
        metric.update(*on_device([good[0] * np.nan, good[1]]))


def test_every_call_takes_tensors_on_a_device_and_lists_of_them():
    preds, target = batch(np.random.default_rng(0), "multiclass")
    expected = sklearn.metrics.roc_auc_score(target, preds, multi_class="ovr")
    preds, target = on_device([preds, target])
    for arguments in [(target, preds.requires_grad_()), (list(target), list(preds))]:
        assert rocauc.multi_class(*arguments) == pytest.approx(expected, abs=1e-15)


def test_rocauc_alone_imports_none_of_it():
    subprocess.run(
        [sys.executable, "-c", "import rocauc, sys; assert 'torch' not in sys.modules"], check=True
    )


def binary_batches(count):
    return [batch(np.random.default_rng(seed), "binary", 30) for seed in range(count)]


def test_a_collection_shares_no_rows_that_a_member_never_saw():
    first, second = binary_batches(2)
    early, late = ours.BinaryAUROC(), ours.BinaryAUROC()
    early.update(*first)
    found = epoch(torchmetrics.MetricCollection({"early": early, "late": late}), [second] * 2)
    assert found["late"] == epoch(ours.BinaryAUROC(), [second])
    assert found["early"] == epoch(ours.BinaryAUROC(), [first, second, second])


class Counting(ours.BinaryAUROC):
    def __init__(self, **options):
        super().__init__(**options)
        self.sign = 1
        self.add_state("seen", torch.tensor(0), "sum")

    def update(self, preds, target):
        super().update(self.sign * preds, target)
        self.seen += len(preds)

    def compute(self):
        return super().compute(), int(self.seen)


def test_a_clone_of_a_subclass_has_rows_of_its_own():
    metrics = {"plain": (plain := Counting()), "flipped": plain.clone()}
    metrics["flipped"].sign = -1
    found = epoch(torchmetrics.MetricCollection(metrics), binary_batches(3))
    assert found["plain"][0] + found["flipped"][0] == pytest.approx(1)


def test_a_subclass_may_add_states():
    metric = Counting(
        dist_sync_fn=lambda tensor, group: [tensor, tensor], distributed_available_fn=lambda: True
    )
    assert [metric(*each)[1] for each in binary_batches(2)] == [30, 30]
    assert (metric.compute()[1], metric.seen) == (120, 60)
    other = Counting()
    other.merge_state(metric)
    assert other.seen == 60


def test_a_running_window():
    window, batches = torchmetrics.wrappers.Running(ours.BinaryAUROC(), 3), binary_batches(5)
    assert epoch(window, batches[:1]) == epoch(ours.BinaryAUROC(), batches[:1])
    window.reset()
    assert epoch(window, batches) == epoch(ours.BinaryAUROC(), batches[2:])
    # Lightning moves every metric when training ends.
    window.cpu().update(*batches[0])
    assert window.cpu().compute() == epoch(ours.BinaryAUROC(), batches[3:] + batches[:1])


def test_a_row_of_logits_may_sum_to_1():
    logits, target = torch.tensor([[2, -1], [0.4, 0.6], [1, 0.5]]), torch.tensor([0, 0, 1])
    one_by_one = zip(logits.split(1), target.split(1), strict=True)
    assert epoch(ours.MulticlassAUROC(2), one_by_one) == 0.5


@pytest.mark.parametrize("method", ["update", "forward"])
@pytest.mark.parametrize("alike", [1, 3])
@pytest.mark.filterwarnings("ignore::rocauc.UndefinedMetricWarning")
def test_the_first_rows_of_logits_may_sum_to_1(method, alike):
    logits = torch.tensor(
        [[0.9, 0.1], [0.3, 0.7], [0.4, 0.6], [2, -1], [1, 4], [3, 3]][-3 - alike :]
    )
    target, metric = torch.arange(len(logits)) % 2, ours.MulticlassAUROC(2)
    for row in zip(logits.split(1), target.split(1), strict=True):
        getattr(metric, method)(*row)
    assert metric.compute() == epoch(ours.MulticlassAUROC(2), [(logits, target)])
    metric.reset()
    for _ in range(4):
        getattr(metric, method)(logits[:1], target[:1])
    with pytest.raises(ValueError, match="the first ones were probabilities"):
        getattr(metric, method)(logits, target)


def test_a_pickle_without_rows_as_logits_opens():
    preds, target = batch(np.random.default_rng(0), "multiclass", logits=False)
    (metric := ours.MulticlassAUROC(4)).update(preds, target)
    del metric.rows._as_logits
    opened = pickle.loads(pickle.dumps(metric))
    assert epoch(opened, [(preds, target)]) == metric.compute()


def test_a_sigmoid_for_each_class_is_pointed_out():
    preds, target = batch(np.random.default_rng(0), "multiclass", logits=True)
    with pytest.warns(UserWarning, match="ranked as logits"):
        ours.MulticlassAUROC(4).update(preds.sigmoid(), target)


@pytest.mark.parametrize("options", [{"num_labels": 5}, {"num_labels": 4, "thresholds": 9}])
def test_a_state_of_other_settings_is_refused(options):
    full, empty = ours.MultilabelAUROC(4), ours.MultilabelAUROC(**options)
    full.update(*batch(np.random.default_rng(0), "multilabel"))
    full.persistent(True)
    for take in (lambda: empty.merge_state(full), lambda: empty.load_state_dict(full.state_dict())):
        with pytest.raises(ValueError, match="another number of"):
            take()


def test_only_tensors_are_taken():
    with pytest.raises(ValueError, match="dense tensors"):
        ours.BinaryAUROC().update([0.5], torch.tensor([1]))


@pytest.mark.parametrize(
    "thresholds", [100_000, torch.linspace(0, 1, 100_000)], ids=["number", "tensor"]
)
def test_thresholds_are_never_coarser_than_their_bins(thresholds):
    target = torch.arange(20_000) % 2
    noise = torch.randn(20_000, generator=torch.Generator().manual_seed(0))
    preds = torch.sigmoid(noise + 2 * target + 9)
    exact, binned = rocauc.score(target, preds), rocauc.score(target, (preds * 99_999).floor())
    assert abs(ours.BinaryAUROC(thresholds=thresholds)(preds, target) - exact) < abs(binned - exact)


@pytest.mark.parametrize("edges", [np.linspace(0, 1, 20_001), np.logspace(-9, 0, 20_001)])
def test_scores_a_bin_apart_never_tie(edges):
    middles = torch.tensor(edges[1:] + edges[:-1]) / 2
    for preds in (middles, middles.logit()):
        metric = ours.BinaryAUROC(thresholds=edges.tolist())
        metric.update(preds, torch.arange(20_000) % 2)
        assert len(metric.rows.accumulator().roc().table()["threshold"]) == 1 + 20_000


def test_a_checkpoint_of_twelve_bits_loads_under_any_thresholds():
    first, second = binary_batches(2)
    coarse, fine = ours.BinaryAUROC(thresholds=9), ours.BinaryAUROC(thresholds=100_000)
    coarse.update(*first)
    coarse.persistent(True)
    fine.load_state_dict(coarse.state_dict())
    assert (fine(*second), fine.compute()) == (coarse(*second), coarse.compute())
    fine.reset()
    assert fine(torch.tensor([0.99998, 0.99999]), torch.tensor([0, 1])) == 1


def test_members_of_a_collection_may_be_reset_one_by_one():
    first, *later = binary_batches(3)
    collection = torchmetrics.MetricCollection([ours.BinaryAUROC(), ours.BinaryAveragePrecision()])
    collection.update(*first)
    for member in collection.values(copy_state=False):
        member.reset()
    assert epoch(collection, later) == {
        name: epoch(getattr(ours, name)(), later) for name in collection
    }


@pytest.mark.parametrize("task", TASKS)
def test_calls_of_a_collection_do_not_copy_all_earlier_rows(task, monkeypatch):
    rng, copied, copy = np.random.default_rng(0), [], _rows.copy.copy
    batches = [batch(rng, task, 60, logits=True) for _ in range(200)]
    members = {name: getattr(ours, name)(**TASKS[task]) for name in ("AUROC", "AveragePrecision")}
    collection = torchmetrics.MetricCollection(members)
    collection.update(*batches[0])
    collection.reset()
    with monkeypatch.context() as patch:
        patch.setattr(_rows.copy, "copy", lambda x: copied.append(getattr(x, "rows", 0)) or copy(x))
        for each in batches:
            collection(*each)
    assert 0 < sum(copied) < 10 * 60 * 200
    assert collection.compute() == {
        name: epoch(getattr(ours, name)(**TASKS[task]), batches) for name in members
    }


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.metric = ours.BinaryAUROC()

    def forward(self, inputs):
        return inputs * 2


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this PyTorch has no TorchScript")
def test_a_model_that_holds_a_metric_can_be_scripted():
    model = Model()
    model.metric.update(*binary_batches(1)[0])
    assert torch.jit.script(model)(torch.ones(1)) == 2


def test_replicas_on_many_threads_add_to_the_one_metric():
    metric, batches = ours.BinaryAUROC(), binary_batches(200)
    known = {metric: "found"}
    replicas = [metric._replicate_for_data_parallel() for _ in batches]
    with ThreadPoolExecutor(4) as pool:
        values = [*pool.map(lambda replica, each: replica(*on_device(each)), replicas, batches)]
    assert values == [ours.BinaryAUROC()(*each) for each in batches]
    assert metric.compute() == epoch(ours.BinaryAUROC(), batches)
    assert known[metric] == "found"


def test_the_checkpoint_of_a_running_window_loads():
    windows = [torchmetrics.wrappers.Running(ours.BinaryAUROC(), 2) for _ in range(2)]
    for window in windows:
        window.persistent(True)
    expected = epoch(windows[0], binary_batches(3))
    torch.save(windows[0].state_dict(), file := io.BytesIO())
    windows[1].load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    windows[1]._num_vals_seen = windows[1]._update_count = 3
    assert windows[1].compute() == expected


needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@needs_cuda
@pytest.mark.parametrize("task", TASKS)
def test_batches_on_a_gpu(task):
    rng = np.random.default_rng(0)
    batches = [batch(rng, task) for _ in range(_rows.MAX_WAITING_BATCHES + 9)]
    on_gpu = [[tensor.cuda() for tensor in each] for each in batches]
    got = epoch(ours.AUROC(**TASKS[task]).cuda(), on_gpu)
    assert got.is_cuda
    assert got == epoch(ours.AUROC(**TASKS[task]), batches)


@needs_cuda
def test_a_batch_from_a_busy_stream_is_waited_for():
    target = torch.arange(1000, device="cuda") % 2
    for sign in (1, -1, 1, -1):
        metric = ours.BinaryAUROC()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            preds = sign * target.float()
            torch.cuda._sleep(10**9)
            metric.update(preds, target)
        assert metric.compute() == (sign > 0)


@needs_cuda
def test_data_parallel():
    class Scored(Model):
        def forward(self, preds, target):
            return self.metric(preds, target)[None]

    preds, target = batch(np.random.default_rng(0), "binary", 400)
    model = Scored().cuda()
    values = torch.nn.DataParallel(model, [0, 0])(preds, target)
    halves = zip(preds.split(200), target.split(200), strict=True)
    assert values.tolist() == [ours.BinaryAUROC()(*half) for half in halves]
    assert model.metric.compute() == ours.BinaryAUROC()(preds, target)


def test_the_module_is_an_attribute_of_the_package():
    code = "import rocauc, sys; assert 'torch' not in sys.modules; print(rocauc.torch.AUROC)"
    assert b"AUROC" in subprocess.check_output([sys.executable, "-c", code])


def test_average_precision_of_one_class_warns_in_its_own_words():
    with pytest.warns(rocauc.UndefinedMetricWarning, match="^The rows have no positives"):
        assert ours.BinaryAveragePrecision()(torch.rand(4), torch.zeros(4, dtype=int)).isnan()
