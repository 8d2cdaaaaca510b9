"""Two models on a simulated loan book, from AUC to a decision. docs/guide.md walks through it.

python examples/loan_book.py [folder for the pictures]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import rocauc


def loan_book(loans=4000, seed=5):
    """Which loans defaulted, and two models' risk scores.

    Model A sees the risk less clearly and gives honest probabilities. Model B sees it more
    clearly, but was trained on balanced classes, so its probabilities are far too high.
    """
    rng = np.random.default_rng(seed)
    base_rate = 0.02
    defaulted = rng.random(loans) < base_rate
    shared = rng.normal(size=loans)

    def model(separation, prior):
        signal = separation * defaulted + 0.8 * shared + 0.6 * rng.normal(size=loans)
        odds = prior / (1 - prior) * np.exp(separation * signal - separation**2 / 2)
        return odds / (1 + odds)

    return defaulted, model(1.7, prior=base_rate), model(2.1, prior=0.5)


def main(folder):
    defaulted, risk_a, risk_b = loan_book()
    a, b = rocauc.Roc(defaulted, risk_a), rocauc.Roc(defaulted, risk_b)
    models = {"A": a, "B": b}
    print("Is B better?", rocauc.compare(defaulted, risk_b, risk_a))
    print("B, catching as many as A at 0.1:", b.at(tp=a.at(threshold=0.1).tp))
    for name, model in models.items():
        print(f"{name}, with 120 reviews:", model.at(alerts=120))

    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.6), layout="constrained")
    rocauc.plot.roc(models, mark={"alerts": 120}, band=0.95, ax=left)
    rocauc.plot.precision_recall(models, mark={"alerts": 120}, ax=right)
    figure.savefig(folder / "curves.png", dpi=90)
    rocauc.plot.calibration(models, bins=20).figure.savefig(folder / "calibration.png", dpi=90)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
