"""The engines by themselves, in this process."""

import cProfile
import pstats
import time
import timeit
from collections.abc import Callable, Iterator
from functools import cache, partial

import numba
import numpy as np
import torch
from baselines import NETWORK_STEPS, network_seconds

from relatum.adaptation.cell import Cell, Phase, Training
from relatum.adaptation.encoders.compiled_engine import SCRATCH, CompiledEngine, compile_kernels
from relatum.adaptation.encoders.network import initial_weights
from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import RANGES, draw_pairs
from relatum.adaptation.stimuli.table import stimulus_table
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.train import train_shard
from relatum.alignment.config import Design
from relatum.alignment.experiment.design import trial_list
from relatum.alignment.interface import Task
from relatum.alignment.networks.batches import learn
from relatum.alignment.networks.learners import HIDDEN, STEPS
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.simulation import yet_to_answer
from relatum.compute.simd import aligned_zeros, rows_of, store
from relatum.modelling.models.model import Model

PAPER = Training()
OPTIMISERS = {
    "SGD with weight decay": Training(weight_decay=1e-3),
    "momentum": Training(learning_rate=4e-4, optimiser="momentum"),
    "Adam": Training(learning_rate=1e-3, optimiser="adam"),
    "Adam with weight decay": Training(learning_rate=1e-3, optimiser="adam", weight_decay=1e-2),
}
RULES = (0.15, 0.35, 0.55, 0.75, 0.95)
TASK = yet_to_answer(trial_list(Design().resolved(), 0, 1), "").task
VALUES = {"learning_rate": 0.03, "temperature": 0.4, "alpha": 0.9}
VALUES |= {"lambda_cycle": 1, "lambda_distribution": 0.005}
# Those met in a step. Each is multiplied and added once forward, and about twice backward.
WEIGHTS = {"classifier": 8 * HIDDEN, "regression": 4 * HIDDEN, "aligner": 24 * 4 * HIDDEN}


def seconds(work: Callable[[], object], times: int = 1) -> float:
    work()
    return timeit.timeit(work, number=times) / times


def multiply_add_flops(width: int, steps: int = 10**7) -> float:
    """Three chains of multiply-adds, on rows that stay in registers if they fit."""
    load, _ = rows_of(width)

    @numba.njit
    def chains(rows: np.ndarray, x: np.float32) -> None:
        a, b, c = load(rows, 0), load(rows, 1), load(rows, 2)
        for _ in range(steps):
            a, b, c = a * x + x, b * x + x, c * x + x
        store(rows, 0, a + b + c)

    run = partial(chains, aligned_zeros(3, width), np.float32(0.5))
    return 6 * width * steps / min(timeit.repeat(run, number=1, repeat=10))


@cache
def peak_flops() -> float:
    return max(multiply_add_flops(width) for width in (16, 32, 64, 128))


def reversals(
    feature: str,
    rules: tuple[float, ...],
    networks: int,
    device: str = "",
    pairs: int = 160,
    training: Training = PAPER,
) -> float:
    """Seconds a network, with its stimuli, labelling and probes. A device selects torch."""
    start = time.perf_counter()
    for rule in rules:
        cell = Cell(0, feature, (Phase(rule, pairs), Phase(-rule, pairs)), training)
        stimuli = stimulus_table(cell, range(networks))
        train_shard(Apparatus(cell, "torch" if device else "compiled", device or "cpu"), stimuli)
    return (time.perf_counter() - start) / len(rules) / networks


def kernel_flops() -> float:
    """The products and sums that the training kernel really does in conv3, per second."""
    rng, operations, spent = np.random.default_rng(0), 0, 0.0
    for _ in range(200):
        engine = CompiledEngine([initial_weights(rng)], PAPER)
        (batch,) = engine.prepare([render(draw_pairs("size", 0.5, 2, rng))])
        spent += timeit.timeit(partial(engine.train, [batch], np.ones(1, bool)), number=1)
        labels, (activity, _, routes) = batch.whole, SCRATCH.arrays
        changed = np.bitwise_count(activity.changed[1 : len(labels.pool1)]).sum()
        windows = np.concatenate([each[1 : 1 + each[0]] for each in labels.pool2])
        rows = 2 * 9 * changed + labels.conv3[windows, 0].sum() + 4 * routes.bounds[-1]
        operations += PAPER.steps * 32 * int(rows)
    return operations / spent


def encoder() -> Iterator[str]:
    dense = {name: network_seconds(name) for name in ("eager", "channels-last", "torch.compile")}
    for name, time_taken in dense.items():
        yield f"dense, {name}: {time_taken:.0f} s a network"
    compile_kernels()
    for feature in RANGES:
        ours = reversals(feature, RULES, 4)
        ratios = f"{dense['eager'] / ours:.0f}x eager, {min(dense.values()) / ours:.0f}x best dense"
        yield f"compiled, {feature}: {ours:.2f} s a network, {ratios}"
    for name, training in OPTIMISERS.items():
        times = {feature: reversals(feature, RULES, 2, training=training) for feature in RANGES}
        parts = (f"{key} {it:.2f} s, {dense['eager'] / it:.0f}x" for key, it in times.items())
        yield f"compiled, {name}, against eager SGD: {'; '.join(parts)}"
    flops = kernel_flops()
    yield f"kernel: {flops / 1e9:.0f} GFLOP/s, {flops / peak_flops():.0%} of the core's peak"
    yield f"peak, by multiply-adds in registers: {peak_flops() / 1e9:.0f} GFLOP/s"
    with cProfile.Profile() as profile:
        reversals("size", RULES, 1)
    calls = pstats.Stats(profile).get_stats_profile().func_profiles
    for name in ("train", "label", "render", "delta_z"):  # the last labels its own pairs
        yield f"time in {name}: {calls[name].cumtime / calls['reversals'].cumtime:.0%}"


def _learner_line(name: str, taken: float) -> str:
    share = 6 * WEIGHTS[name] * STEPS * TASK.n_trials / taken / peak_flops()
    return f"{name}: {taken * 1000:.2f} ms a run of 90 trials, {share:.0%} of the core's peak"


def learners() -> Iterator[str]:
    for name in WEIGHTS:
        run = partial(
            Model(WITH_NETWORKS[name].spec()).predict, TASK, VALUES, np.random.default_rng(0)
        )
        yield _learner_line(name, seconds(run, 100))


def lanes() -> Iterator[str]:
    """The share of the peak counts the plain algorithm's arithmetic, of which these do less."""
    for name in WEIGHTS:
        run = partial(learn, name, TASK, [VALUES] * 256, np.random.default_rng(0))
        yield _learner_line(name, min(seconds(run) for _ in range(3)) / 256)
    yield from _torch_batches("cpu", (1, 256))


def _torch_batches(device: str, sizes: tuple[int, ...]) -> Iterator[str]:
    """Timed on 12 trials, and scaled to 90."""
    short = Task(TASK.features, TASK.options, TASK.answers, TASK.items[:12], TASK.is_choice[:12])
    for size in sizes:
        rng = np.random.default_rng(0)
        run = partial(learn, "regression", short, [VALUES] * size, rng)
        taken = seconds(partial(run, engine="torch", device=device))
        yield f"regression in torch, a batch of {size}: {taken * 7500 / size:.1f} ms a run"


def cuda() -> Iterator[str]:
    if not torch.cuda.is_available():
        yield "not run: there is no CUDA GPU"
        return
    eager = network_seconds("eager", "cuda")
    yield f"{torch.cuda.get_device_name()}, eager: {eager:.1f} s a network of {NETWORK_STEPS} steps"
    for networks in (10, 50):
        reversals("size", RULES[:1], networks, "cuda", pairs=2)
        ours = reversals("size", RULES[:1], networks, "cuda")
        memory = f"{torch.cuda.max_memory_allocated() / 1e9:.1f} GB"
        yield f"batch of {networks}: {ours:.2f} s a network, {eager / ours:.1f}x eager, {memory}"
    yield from _torch_batches("cuda", (256, 4096))
