"""Under DDP every rank gets the value of all ranks' rows."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.special
from sklearn.metrics import average_precision_score, roc_auc_score

pytest.importorskip("lightning", reason="the Lightning fit needs PyTorch: run scripts/test-torch")


@pytest.mark.slow
def test_a_fit_on_two_processes(tmp_path):
    script = Path(__file__).with_name("lightning_fit.py")
    on_loopback = {"MASTER_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [sys.executable, script, tmp_path], env=os.environ | on_loopback, check=True, timeout=300
    )
    reports = [pickle.loads((tmp_path / f"{rank}.pickle").read_bytes()) for rank in (0, 1)]
    seen = [batch for _, own, _ in reports for batch in own]
    logits, classes, tags = map(np.concatenate, zip(*seen, strict=True))
    assert len(logits) == 450

    hot, of_rank_one, wide = np.eye(3)[classes], np.arange(450) >= 250, logits.astype(float)
    odds = np.transpose(
        [wide[:, c] - scipy.special.logsumexp(np.delete(wide, c, 1), 1) for c in range(3)]
    )
    own = classes == of_rank_one
    expected = {
        "binary": roc_auc_score(hot[:, 0], logits[:, 0]),
        "multiclass": roc_auc_score(hot, odds),
        "precision": average_precision_score(hot, odds),
        "multilabel": np.mean(
            [roc_auc_score(t[t >= 0], s[t >= 0]) for t, s in zip(tags.T, logits.T, strict=True)]
        ),
        "one_class_each": roc_auc_score(classes[own], logits[own, 1]),
        "one_rank_only": roc_auc_score(hot[of_rank_one], odds[of_rank_one]),
    }
    for logged, _, refusal in reports:
        assert {name: logged[name] for name in expected} == pytest.approx(expected, abs=1e-6)
        assert logged["training_epoch"] == reports[0][0]["training_epoch"] > 0.6
        assert "do not rank alike" in refusal
