"""Times a transformer's training step under each of several wrappers, such as "shmoo watch --".

Usage: training-step.py WRAPPER...
Prints a line for each: its milliseconds, and the percent that this adds to the first one's.

The model is so small that the host sets the pace, which is the worst case for a tool that works on
each launch. Host times differ from process to process and drift, so each wrapper gets several
processes, and all of them take turns.
"""

import os
import shlex
import statistics
import subprocess
import sys
import time

PROCESSES = 6
ROUNDS = 20
STEPS = 5
PROCESSORS = sorted(os.sched_getaffinity(0))[-2:]


def serve() -> None:
    """Answers each line of input with the median seconds of a few steps."""
    import torch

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
    # All of them then run on the same two processors: one for each of PyTorch's two busy threads.
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), PROCESSORS)
    print(0, flush=True)
    for _ in sys.stdin:
        print(statistics.median(step() for _ in range(STEPS)), flush=True)


def answer(process: subprocess.Popen[str], request: str) -> float:
    assert process.stdin and process.stdout
    print(request, end="", file=process.stdin, flush=True)
    return float(process.stdout.readline())


def compare(wrappers: list[str]) -> None:
    commands = [[*shlex.split(wrapper), sys.executable, __file__] for wrapper in wrappers]
    processes = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for command in commands * PROCESSES
    ]
    for process in processes:
        answer(process, "")
    rounds = [[answer(process, "\n") for process in processes] for _ in range(ROUNDS)]
    for process in processes:
        process.communicate()
        if process.returncode:
            sys.exit(f"training-step.py: {process.args!r} exited with {process.returncode}")
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    seconds = [statistics.median(medians[i :: len(wrappers)]) for i in range(len(wrappers))]
    for each in seconds:
        print(f"{each * 1000:.2f} {100 * (each / seconds[0] - 1):.1f}")


if len(sys.argv) > 1:
    compare(sys.argv[1:])
else:
    serve()
