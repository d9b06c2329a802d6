"""Surfaces and images: the loss beside the same in PyTorch, and whole registrations."""

import statistics
import tempfile
from collections.abc import Callable
from math import pi
from pathlib import Path

import numpy as np
import torch
from compare_network import fit_row, loss_row, pace
from harness import DATA, PROGRAMS, Row, cost_of, diffeo, duration
from torch import Tensor

N = 10


def q_of_cylinder(x: Tensor, y: Tensor) -> Tensor:
    area = torch.hypot(2 * pi * torch.cos(2 * pi * x), 4 * pi * torch.cos(4 * pi * x))
    return area.sqrt() * torch.stack((torch.sin(2 * pi * x), torch.sin(4 * pi * x), y))


def twisted_q(u: Tensor, v: Tensor) -> Tensor:
    u, v = u.clone().requires_grad_(), v.clone().requires_grad_()
    x, y = 0.9 * u * u + 0.1 * u, pace(v)
    angle = pi / 2 * torch.sin(pi * x) * torch.sin(pi * y)
    turned = torch.complex(x - 0.5, y - 0.5) * torch.exp(1j * angle) + (0.5 + 0.5j)
    x_u, x_v = torch.autograd.grad(turned.real.sum(), (u, v), retain_graph=True)
    y_u, y_v = torch.autograd.grad(turned.imag.sum(), (u, v))
    return ((x_u * y_v - x_v * y_u).sqrt() * q_of_cylinder(turned.real, turned.imag)).detach()


def surface_loss() -> Callable[[Tensor], Tensor]:
    """Loss (5.7). Both components of a layer go through one batched, separable product."""
    nodes = torch.linspace(0, 1, 32, dtype=torch.float64)
    start = torch.cartesian_prod(nodes, nodes).T.contiguous()
    q = twisted_q(start[0], start[1])
    along = pi * torch.arange(1, N + 1, dtype=torch.float64)[:, None]
    across = 2 * along
    # Our order of the waves across is 1, cos, sin, cos, sin, ...; here the cosines come first.
    order = [0, *range(1, 2 * N, 2), *range(2, 2 * N + 1, 2)]
    omega = torch.cat((torch.zeros(1, 1), across, across)).T
    scales = ((along**2 + omega**2) * torch.where(omega == 0, 0.5, 0.25)).rsqrt()

    def loss(weights: Tensor) -> Tensor:
        points, jacobian = start, torch.ones_like(start[0])
        for c in weights.view(-1, 2, N, 2 * N + 1)[..., order] * scales:
            constant, of_cos, of_sin = c.split((1, N, N), dim=2)
            angles, others = along * points[:, None], across * points.flip(0)[:, None]
            waves = torch.cat((others.cos(), others.sin()), dim=1)
            values = torch.baddbmm(constant, c[..., 1:], waves)
            slopes = torch.cat((of_sin * across.T, -of_cos * across.T), dim=2) @ waves
            sines = angles.sin()
            u_x, v_y = 1 + (along * angles.cos() * values).sum(1)
            u_y, v_x = (sines * slopes).sum(1)
            jacobian = jacobian * (u_x * v_y - u_y * v_x)
            points = points + (sines * values).sum(1)
        return (q - jacobian.sqrt() * q_of_cylinder(points[0], points[1])).square().sum(0).mean()

    return loss


def read_digit(path: Path) -> np.ndarray:
    return np.frombuffer(path.read_bytes()[-28 * 28 :], np.uint8).reshape(28, 28) / 255


def digits_row(folder: Path, transform: str) -> Row:
    """Five pairs of each class: 0 with 1, 2 with 3, and so on."""
    ratios, jacobians, times = [], [], []
    for digit in range(10):
        for k in range(0, 10, 2):
            a, b = (DATA / "mnist" / f"{digit}_{k + i}.pgm" for i in (0, 1))
            out = folder / "aligned.pgm"
            match = diffeo("align", a, b, "--transform", transform, "--aligned", out)
            before, after = (np.mean((read_digit(a) - read_digit(x)) ** 2) for x in (b, out))
            ratios.append(after / before)
            jacobians.append(match["min_jacobian"])
            times.append(match["seconds"])
    ratio, smallest = statistics.median(ratios), min(jacobians)
    ours = f"{ratio:.3f}, least Jacobian {smallest:.2g}, {duration(statistics.median(times))} each"
    work = f"50 MNIST pairs, {transform}: median squared difference, after over before"
    return Row(work, "", ours, "0.25, no fold", ratio <= 0.25 and smallest > 0)


def cost_of_images(folder: Path, side: int) -> tuple[float, float]:
    """Seconds and megabytes of the command on a pattern and its warped copy."""
    u, v = np.meshgrid(*2 * [np.linspace(0, 1, side)], indexing="ij")
    files = [folder / "a.pgm", folder / "b.pgm"]
    for file, shift in zip(files, (0.08 * np.sin(pi * u) * np.sin(pi * v), 0 * u), strict=True):
        x, y = u + shift, v - shift
        grey = 128 + 70 * np.sin(9 * x + 4 * y * y) + 50 * np.cos(14 * y * x + 3 * y)
        file.write_bytes(f"P5 {side} {side} 255\n".encode() + grey.astype(np.uint8).tobytes())
    command: list[str | Path] = [PROGRAMS / "diffeo", "align", *files, "--threads", "1"]
    cost = cost_of([*command, "--aligned", "c.png"], folder)
    return cost.seconds, cost.megabytes


def scaling_rows(folder: Path) -> list[Row]:
    costs = {side: cost_of_images(folder, side) for side in (128, 512, 2048)}
    result = []
    for small, large in ((128, 512), (512, 2048)):
        time, memory = (x / y for x, y in zip(costs[large], costs[small], strict=True))
        ours = f"{duration(costs[large][0])}, {time:.1f}x; {costs[large][1]:.0f} MB, {memory:.1f}x"
        work = f"Images of side {large} against {small}"
        result.append(Row(work, "", ours, "at most 16x", max(time, memory) <= 16))
    return result


def rows() -> list[Row]:
    work = "Surface loss and gradient, 10 layers, frequency 10, 32 x 32 points"
    result = [loss_row(work, "surface_loss", surface_loss(), 0.002, 2 * N * (2 * N + 1), 5)]
    for source in ("functions", "samples"):
        work, name = f"Twisted cylinder, Q, {source}", f"twisted_cylinder/q_{source}"
        result.append(fit_row(work, name, "4e-3, 0.085, 84 s", 1e-4, 0.02, 84 / 20))
        work, name = (
            f"Twisted cylinder, normal field, {source}",
            f"twisted_cylinder/normal_{source}",
        )
        result.append(fit_row(work, name, "0.25, 99 s", 1e-3, None, 99 / 20))
    with tempfile.TemporaryDirectory() as folder:
        result += [digits_row(Path(folder), transform) for transform in ("srv", "q")]
        result += scaling_rows(Path(folder))
    return result
