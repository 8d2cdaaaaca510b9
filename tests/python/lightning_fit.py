"""A Lightning fit on two processes. Each writes what it logged, and the rows that it scored."""

import pickle
import sys
from pathlib import Path

import lightning
import torch
import torchmetrics

from rocauc.torch import BinaryAUROC, MulticlassAUROC, MulticlassAveragePrecision, MultilabelAUROC

MISSING = -1


def rows(count, seed):
    random = torch.Generator().manual_seed(seed)
    classes = torch.randint(3, (count,), generator=random)
    features = torch.eye(3)[classes] + torch.randn(count, 3, generator=random)
    tags = (features + torch.randn(count, 3, generator=random) > 0.5).long()
    tags[torch.rand(count, 3, generator=random) < 0.3] = MISSING
    return torch.utils.data.TensorDataset(features, classes, tags)


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = torch.nn.Linear(3, 3)
        self.training_auc, self.binary = BinaryAUROC(), BinaryAUROC()
        self.classes = torchmetrics.MetricCollection(
            {"multiclass": MulticlassAUROC(3), "precision": MulticlassAveragePrecision(3)}
        )
        self.multilabel = MultilabelAUROC(3, ignore_index=MISSING)
        self.one_class_each, self.one_rank_only = BinaryAUROC(), MulticlassAUROC(3)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.5)

    def train_dataloader(self):
        return torch.utils.data.DataLoader(rows(192, self.global_rank), batch_size=64)

    def val_dataloader(self):
        return torch.utils.data.DataLoader(
            rows([250, 200][self.global_rank], 2 + self.global_rank), batch_size=64
        )

    def training_step(self, batch):
        logits = self.layer(batch[0])
        self.training_auc(logits[:, 0], batch[1] == 0)
        self.log("training", self.training_auc, on_step=True, on_epoch=True)
        return torch.nn.functional.cross_entropy(logits, batch[1])

    def on_validation_epoch_start(self):
        self.seen = []

    def validation_step(self, batch):
        features, classes, tags = batch
        logits = 20 * self.layer(features)
        self.seen.append((logits.numpy(), classes.numpy(), tags.numpy()))
        self.binary.update(logits[:, 0], classes == 0)
        self.classes.update(logits, classes)
        self.multilabel.update(logits, tags)
        own = classes == self.global_rank
        self.one_class_each.update(logits[own, 1], classes[own])
        if self.global_rank == 1:
            self.one_rank_only.update(logits, classes)
        self.log_dict(self.classes)
        for name in ("binary", "multilabel", "one_class_each", "one_rank_only"):
            self.log(name, getattr(self, name))


def refusal_by_rank_one(rank):
    metric = MulticlassAUROC(3)
    metric.update(torch.eye(3) * (1 + rank), torch.arange(3))
    try:
        metric.compute()
    except ValueError as error:
        return str(error)


if __name__ == "__main__":
    model = Model()
    trainer = lightning.Trainer(
        accelerator="cpu",
        devices=2,
        strategy="ddp",
        max_epochs=2,
        use_distributed_sampler=False,
        logger=False,
        enable_progress_bar=False,
        default_root_dir=sys.argv[1],
    )
    trainer.fit(model)
    logged = {name: value.item() for name, value in trainer.callback_metrics.items()}
    report = logged, model.seen, refusal_by_rank_one(trainer.global_rank)
    (Path(sys.argv[1]) / f"{trainer.global_rank}.pickle").write_bytes(pickle.dumps(report))
