"""Fits the scorer's network: a softmax over each question's candidates, by Adam."""

import numpy as np

from benchmarks.recall.examples import Example
from memory.embedding.model import Vector
from memory.recall.scorer import Network

MEMBERS = 4  # small networks from different seeds, averaged into one wide one
UNITS = 16
EPOCHS = 8
BATCH = 32
RATE = 0.01
DECAY = 0.004


def fit(examples: list[Example]) -> Network:
    examples = [example for example in examples if example.is_evidence.any()]
    sample = np.concatenate([example.matrix for example in examples[::5]])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    inputs = [np.ascontiguousarray((example.matrix - mean) / spread) for example in examples]
    targets = [(example.is_evidence / example.evidence).astype(np.float32) for example in examples]
    linear, hidden, bias, output = zip(
        *(_train(inputs, targets, seed) for seed in range(MEMBERS)), strict=True
    )
    wide = np.hstack(hidden) / spread[:, None]
    return Network(
        features=examples[0].names,
        linear=np.mean(linear, axis=0) / spread,
        hidden=wide,
        bias=np.concatenate(bias) - mean @ wide,
        output=np.concatenate(output) / MEMBERS,
    )


def _train(inputs: list[Vector], targets: list[Vector], seed: int) -> list[Vector]:
    random, width = np.random.default_rng(seed), inputs[0].shape[1]
    shapes = ((width,), (width, UNITS), (UNITS,), (UNITS,))
    weights = [random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    pace, power = [np.zeros_like(each) for each in weights], [np.zeros_like(each) for each in weights]
    order = np.concatenate([random.permutation(len(inputs)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // BATCH)
    for step, batch in enumerate(batches, 1):
        rate = RATE * (1 - step / len(batches))
        gradients = _gradients(weights, [inputs[at] for at in batch], [targets[at] for at in batch])
        for at, gradient in enumerate(gradients):
            pull = gradient + DECAY * weights[at]
            pace[at] += 0.1 * (pull - pace[at])
            power[at] += 0.01 * (pull**2 - power[at])
            weights[at] -= rate * pace[at] / (1 - 0.9**step) / (np.sqrt(power[at] / (1 - 0.99**step)) + 1e-8)
    return weights


def _gradients(weights: list[Vector], inputs: list[Vector], targets: list[Vector]) -> list[Vector]:
    linear, hidden, bias, output = weights
    matrix, target, sizes = np.concatenate(inputs), np.concatenate(targets), [len(each) for each in targets]
    starts = np.cumsum([0, *sizes[:-1]])
    active = np.maximum(matrix @ hidden + bias, 0)
    scores = matrix @ linear + active @ output
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    scale = np.add.reduceat(target, starts) / np.add.reduceat(odds, starts)
    error = (odds * np.repeat(scale, sizes) - target) / len(inputs)
    inner = (active > 0) * error[:, None] * output
    return [error @ matrix, matrix.T @ inner, inner.sum(axis=0), error @ active]
