"""Times a transformer's training step with and without watch.

Usage: shmoo watch -- python3 training-step.py [PAIRS]
Prints the milliseconds of a step alone, the percent that watch adds, and its standard error.

The model is so small that the host sets the pace, which is the worst case for a tool that works on
each launch. Host times differ from process to process, and drift, by more than watch adds. So pairs
of processes are forked from this one, half of them unwatched, and take turns on the same processors.
"""

import multiprocessing
import os
import statistics
import sys
import time
from multiprocessing.connection import Connection

import torch

PAIRS = int(sys.argv[1]) if len(sys.argv) > 1 else 12
ROUNDS = 15
STEPS = 4
# One for each of PyTorch's two busy threads.
PROCESSORS = sorted(os.sched_getaffinity(0))[-2:]


def serve(pipe: Connection, is_watched: bool) -> None:
    """Answers each request with the median seconds of a few steps."""
    if not is_watched:
        del os.environ["CUDA_INJECTION64_PATH"]
    torch.set_num_threads(1)
    layer = torch.nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 6).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(8, 128, 256, device="cuda")

    def step() -> float:
        start = time.perf_counter()
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(batch).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    for _ in range(3 * STEPS):
        step()
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), PROCESSORS)
    while pipe.recv():
        pipe.send(statistics.median(step() for _ in range(STEPS)))


def start(is_watched: bool) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(
        target=serve, args=(theirs, is_watched), daemon=True
    ).start()
    theirs.close()
    return ours


def ask(pipe: Connection) -> float:
    pipe.send(True)
    return float(pipe.recv())


pipes = [start(is_watched) for is_watched in [False, True] * PAIRS]
# The first round waits for all of them to start.
rounds = [[ask(pipe) for pipe in pipes] for _ in range(1 + ROUNDS)][1:]
added = [
    100 * statistics.median(times[i + 1] / times[i] - 1 for times in rounds)
    for i in range(0, len(pipes), 2)
]
alone = statistics.median(seconds for times in rounds for seconds in times[::2])
error = statistics.pstdev(added) / max(PAIRS - 1, 1) ** 0.5
print(f"{alone * 1000:.2f} {statistics.mean(added):.1f} {error:.1f}")
