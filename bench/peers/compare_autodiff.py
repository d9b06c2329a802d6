"""The value and gradient of each operation beside PyTorch's, as in bench/autodiff."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from harness import Row, duration, peer_time, run_json

Operation = Callable[[torch.Tensor], torch.Tensor]

OPERATIONS: dict[str, Operation] = {
    "exp": torch.exp,
    "log": torch.log,
    "log1p": torch.log1p,
    "sqrt": torch.sqrt,
    "pow": lambda x: x**1.7,
    "cube": lambda x: x**3,
    "sin": torch.sin,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "softplus": torch.nn.functional.softplus,
    "abs": torch.abs,
    "relu": torch.relu,
    # PyTorch's rows are contiguous, so they stand for our columns.
    "add_column": lambda x: x + x[:1],
    "divide_by_row": lambda x: x / x[:, :1],
    "times_transpose": lambda x: x * x.T,
    "matmul": lambda x: x @ x,
    "sum_rows": lambda x: x.sum(0).square(),
    "max_columns": lambda x: x.max(1).values,
    "max_rows": lambda x: x.max(0).values,
    "log_sum_exp": lambda x: x.logsumexp(1),
}


def gradient(operation: Operation, x: torch.Tensor) -> None:
    torch.autograd.grad(operation(x).sum(), x)


def rows() -> Iterator[Row]:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    report = run_json("bench_autodiff", "--benchmark_min_time=0.1", "--benchmark_format=json")
    ours = {run["name"]: 1e-9 * run["real_time"] for run in report["benchmarks"]}
    for precision, dtype in (("float", torch.float32), ("double", torch.float64)):
        x = (torch.randn(256, 256, dtype=dtype).abs() + 0.1).requires_grad_()
        ratios = []
        for name, operation in OPERATIONS.items():
            peer = peer_time(partial(gradient, operation, x), budget=0.1)
            ratios.append((peer / ours[f"{precision}/{name}"], name, peer))
        ratios.sort()
        for place, i in (("worst", 0), ("median", len(ratios) // 2), ("best", -1)):
            ratio, name, peer = ratios[i]
            yield Row(
                f"{len(ratios)} operations on 256 x 256, {precision}: the {place}, `{name}`",
                f"PyTorch: {duration(peer)}",
                f"{duration(peer / ratio)}, {ratio:.1f}x",
            )
