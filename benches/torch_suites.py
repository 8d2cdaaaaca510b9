"""The suite of `compare.py` against torchmetrics: a whole epoch, all updates and then `compute`."""

from functools import partial

import numpy as np
import outputs
from race import Contestant


def epochs(run, which):
    # These are slow to import, and no other suite needs them.
    import torch
    import torchmetrics

    import rocauc.torch

    torch.set_num_threads(1)

    def epoch(library, name, options, batches):
        metric = getattr(library, name)(**options)
        for preds, target in batches:
            metric.update(preds, target)
        return metric.compute().item()

    def row(title, y_true, y_score, size, name="AUROC", **options):
        preds, target = torch.tensor(y_score, dtype=torch.float32), torch.tensor(y_true).long()
        batches = list(zip(preds.split(size), target.split(size), strict=True))
        contestants = {
            # torchmetrics squashes logits, and adds in float32.
            library.__name__.partition(".")[0]: Contestant(
                partial(epoch, library, name, options), tolerance=2e-3
            )
            for library in (rocauc.torch, torchmetrics)
        }
        run(f"{title}, batches of {size:,}", lambda _: (batches,), y_score.size, contestants)

    for name in ("probability-float32", "logit-float32", "boosting"):
        row(f"{name}, 1,000,000 rows", *outputs.slices(which, name, 10**6)(0), 1024, task="binary")
    row(
        "average precision of the last",
        *outputs.slices(which, name, 10**6)(0),
        1024,
        "AveragePrecision",
        task="binary",
    )

    def logits(probabilities):
        return np.log(np.maximum(probabilities, np.finfo(probabilities.dtype).tiny))

    y_true, y_score = outputs.slices(which, "softmax-float64", 200_000)(0)
    row("200,000 x 10 logits", y_true, logits(y_score), 256, task="multiclass", num_classes=10)
    y_true, y_score = outputs.slices(which, "next-token")(0)
    for kind, scores in {"probabilities": y_score, "logits": logits(y_score)}.items():
        row(
            f"next-token {kind}",
            y_true,
            scores,
            256,
            task="multiclass",
            num_classes=y_score.shape[1],
        )
    y_true, y_score = outputs.slices(which, "tags")(0)
    row("tags", y_true, y_score, 256, task="multilabel", num_labels=y_score.shape[1])


ALL = {"epochs": epochs}
