"""A wide matrix from a real model: next-token probabilities of Hugging Face's DistilGPT2.

The model (distilbert/distilgpt2, Apache 2.0) is small enough to run in NumPy, which spares the
benchmarks a deep-learning framework.
"""

import pydoc_data.topics
from importlib.resources import files

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "distilbert/distilgpt2"
LAYERS, HEADS = 6, 12
CONTEXT = 128
ROWS, CLASSES = 25_000, 1000


def _text(which):
    """Returns Python's language reference for "tuning", and scikit-learn's prose for "report"."""
    if which == "tuning":
        pages = dict.fromkeys(pydoc_data.topics.topics.values())
    else:
        descriptions = sorted(files("sklearn.datasets.descr").iterdir(), key=lambda file: file.name)
        pages = [file.read_text("utf-8") for file in descriptions if file.name.endswith(".rst")]
        pages += _estimator_descriptions()
    # Indents and ruled lines would be the commonest tokens.
    words = " ".join(pages).split()
    return " ".join(word for word in words if any(map(str.isalnum, word)))


def _estimator_descriptions():
    from sklearn.utils import all_estimators

    return [(kind.__doc__ or "").split("Parameters\n")[0] for _, kind in all_estimators()]


def _hidden_states(weights, tokens):
    """Runs the transformer on one passage, and returns the final hidden state at each token."""

    def normalized(states, name):
        centred = states - states.mean(axis=1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5)
        return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def linear(states, name):
        return states @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    count = len(tokens)
    hide_the_future = np.triu(np.full((count, count), -np.inf, np.float32), 1)
    states = weights["wte.weight"][tokens] + weights["wpe.weight"][:count]
    for layer in (f"h.{number}" for number in range(LAYERS)):
        projected = linear(normalized(states, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        queries, keys, values = projected.reshape(count, 3, HEADS, -1).transpose(1, 2, 0, 3)
        affinity = queries @ keys.swapaxes(1, 2) / keys.shape[2] ** 0.5
        attended = (_softmax(affinity + hide_the_future) @ values).swapaxes(0, 1)
        states += linear(attended.reshape(count, -1), f"{layer}.attn.c_proj")
        inner = linear(normalized(states, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        states += linear(_gelu(inner), f"{layer}.mlp.c_proj")
    return normalized(states, "ln_f")


def _gelu(x):
    return 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))


def _softmax(logits):
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _shortest_prefix(tokens):
    """Returns a prefix of `tokens` just long enough for `ROWS` rows, and its commonest tokens.

    Those `CLASSES` tokens are counted within the prefix, so that every class occurs.
    """
    for length in range(ROWS, len(tokens), CONTEXT):
        counts = np.bincount(tokens[1:length])
        commonest = np.sort(np.argsort(-counts, kind="stable")[:CLASSES])
        if counts[commonest].sum() >= ROWS:
            return tokens[:length], commonest
    raise ValueError(f"{len(tokens):,} tokens are too few for {ROWS:,} rows")


def next_token(which):
    """Returns the output "next-token", as `{name: (labels, scores)}`.

    It has a row for each position whose next token is among the commonest, with the probabilities
    renormalised over those tokens.
    """
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    tokens, commonest = _shortest_prefix(np.array(tokenizer.encode(_text(which)).ids))
    stored = load_file(hf_hub_download(MODEL, "model.safetensors"))
    weights = {name.removeprefix("transformer."): array for name, array in stored.items()}
    read, following = tokens[:-1], tokens[1:]
    passages = np.split(read, range(CONTEXT, len(read), CONTEXT))
    states = np.concatenate([_hidden_states(weights, passage) for passage in passages])
    kept = np.isin(following, commonest)
    scores = _softmax(states[kept] @ weights["wte.weight"][commonest].T)
    return {"next-token": (np.searchsorted(commonest, following[kept]), scores)}
