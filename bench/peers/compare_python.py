"""The Python package beside the C++ that it calls, and beside fdasrsf."""

import contextlib
import io
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA, ROOT, Row, duration, saved, speed_row

ENVIRONMENT = "package"
TARGETS = "workflow_timer"
SITE = ROOT / "build" / "wheels" / ENVIRONMENT / "site"
sys.path.insert(0, str(SITE))

import diffeo  # noqa: E402

OVERHEAD = 10e-6
BUDGET, TURNS = 0.1, 3
KINDS: dict[str, dict[str, Any]] = {
    "open": {},
    "closed": {"closed": True, "rotation": True, "scale": True},
    "images": {"kind": "images"},
}


def least_seconds(work: Callable[[], object], budget: float = BUDGET) -> float:
    """As workflow_timer measures."""
    times: list[float] = []
    while budget > 0:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        budget -= times[-1]
    return min(times)


def race(work: Callable[[], object], *arguments: object) -> list[float]:
    """The seconds of Python, of C++ built as the wheel is, and of C++ built for this CPU."""

    def in_cpp(preset: str) -> float:
        command = [ROOT / "build" / preset / "bin" / "workflow_timer", BUDGET, *arguments]
        return float(subprocess.check_output(list(map(str, command))))

    turns = [[least_seconds(work), in_cpp("portable"), in_cpp("release")] for _ in range(TURNS)]
    return np.min(turns, axis=0).tolist()


def feature_row(title: str, seconds: list[float]) -> Row:
    ours, portable, native = seconds
    peer = f"C++: {duration(portable)}; for this CPU: {duration(native)}"
    ratios = f"{duration(ours)}, {ours / portable:.2f}x and {ours / native:.2f}x"
    return Row(title, peer, ratios, "1.1x + 10 us", ours <= 1.1 * portable + OVERHEAD)


def outlines(count: int, points: int) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, points, endpoint=False)
    sizes, phases = np.random.default_rng(1).random((2, count, 4, 1))
    radius = 1 + (0.15 * sizes * np.sin(np.arange(2, 6)[:, None] * angle + 6 * phases)).sum(axis=1)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def functions(count: int, points: int) -> np.ndarray:
    return np.ascontiguousarray(np.linalg.norm(outlines(count, points), axis=-1))


def pictures(side: int) -> list[np.ndarray]:
    u, v = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]
    bent = (u + bend * u * (1 - u) * v for bend in (0, 0.2))
    return [0.5 + 0.5 * np.sin(11 * w * w) * np.cos(9 * v + 3 * w) for w in bent]


def shape_cases() -> Iterator[tuple[str, str, str, Any]]:
    """A title, a task, a kind, and a list of two shapes or an array of many."""
    for n in (100, 5000):
        yield f"two curves of {n} points", "align", "open", list(outlines(2, n))
        yield f"two functions of {n} points", "align", "open", list(functions(2, n))
        yield f"two outlines of {n} points", "align", "closed", list(outlines(2, n))
        yield f"two curves of {n} points", "interpolate", "open", list(outlines(2, n))
        wave = functions(n // 10, 100).ravel()
        yield f"80 samples in {len(wave)}", "find", "open", [wave[10:90], wave]
    for task in ("mean", "distances", "nearest", "k_means", "compare", "outliers"):
        yield "10 functions of 50 points", task, "open", functions(10, 50)
        yield "30 outlines of 100 points", task, "closed", outlines(30, 100)
    yield "1000 functions of 100 points", "mean", "open", functions(1000, 100)
    for side in (64, 512):
        yield f"two images of {side} x {side}", "align", "images", pictures(side)
    u, v = np.mgrid[0:1:32j, 0:1:32j]
    yield "two surfaces", "align", "open", [np.stack([u, v, z / 9], -1) for z in pictures(32)]
    takes = sorted(DATA.glob("cmu/35/*.amc"))[:2]
    if takes:
        yield "two motions", "align", "open", takes


def shape_rows(folder: Path) -> Iterator[Row]:
    for title, task, kind, data in shape_cases():
        inputs = data if isinstance(data, list) else [data]
        if isinstance(inputs[0], Path):
            files, inputs = inputs, [diffeo.read_motion(path) for path in inputs]
        else:
            files = [saved(folder / f"{k}.npy", array) for k, array in enumerate(inputs)]
        own = {
            "mean": {"components": 3},
            "k_means": {"k": 2},
            "compare": {"labels": np.arange(len(data)) % 2},
        }
        call = partial(
            getattr(diffeo, task), *inputs, threads=1, **KINDS[kind], **own.get(task, {})
        )
        seconds = race(call, task, kind, *files)
        yield feature_row(f"`{task}`, {title}", seconds)


def overhead_row(folder: Path) -> Row:
    a, b = outlines(2, 100)
    files = saved(folder / "a.npy", a), saved(folder / "b.npy", b)
    ours, cpp, _ = race(lambda: diffeo.align(a, b).distance, "align", "open", *files)
    title = "Overhead of `align(a, b).distance`, 100 points"
    return Row(
        title,
        f"C++: {duration(cpp)}",
        f"{(ours - cpp) * 1e6:+.1f} us",
        "10 us",
        ours - cpp <= OVERHEAD,
    )


def density_rows(folder: Path) -> Iterator[Row]:
    def moons(count: int) -> np.ndarray:
        random = np.random.default_rng(2)
        angle, side = random.uniform(0, np.pi, count), np.arange(count) % 2 * 2 - 1
        arcs = np.column_stack([np.cos(angle) + side / 2, side * (np.sin(angle) - 0.25)])
        return arcs + random.normal(0, 0.06, (count, 2))

    model = diffeo.fit(moons(2000), steps=300).model
    model.save(flow := folder / "moons.safetensors")
    for task, sizes, work in (
        ("fit", (300, 100_000), lambda x: diffeo.fit(x, steps=100, threads=1)),
        ("cluster", (300, 20_000), lambda x: diffeo.cluster(x, iterations=3, threads=1)),
        ("log_density", (10, 100_000), lambda x: model.log_density(x, threads=1)),
        ("sample", (10, 100_000), lambda x: model.sample(len(x), seed=0, threads=1)),
    ):
        for rows in map(moons, sizes):
            seconds = race(partial(work, rows), task, flow, saved(folder / "rows.npy", rows))
            yield feature_row(f"`{task}`, {len(rows)} rows", seconds)


def stored_rows(folder: Path) -> Iterator[Row]:
    """What is done with a saved model, a warp or a table."""
    model = diffeo.mean(functions(50, 100), components=3).model
    assert model is not None
    model.save(stored := folder / "model.safetensors")
    for count in (50, 5000):
        many, scores = functions(count, 100), np.zeros((count, 3))
        file = saved(folder / "many.npy", many)
        for task, work in (
            ("project", partial(model.project, many, threads=1)),
            ("generate", partial(model.generate, scores)),
        ):
            yield feature_row(f"`{task}`, {count} functions", race(work, task, stored, file))

        long = {"id": np.repeat(np.arange(count), 100), "y": many.ravel()}
        diffeo.write_table(file := folder / "long.csv", long)
        for source, given in (("a file", file), ("a data frame, beside the file", long)):
            seconds = race(partial(diffeo.Shapes, given), "read", "open", file)
            yield feature_row(f"`Shapes`, {count} functions in {source}", seconds)

    flow = diffeo.fit(outlines(20, 100).reshape(-1, 2), given=[0], steps=100).model
    flow.save(stored)
    for count in (10, 10_000):
        given = np.linspace(-1, 1, count)[:, None]
        work = partial(flow.quantiles, [0.05, 0.5, 0.95], given=given, threads=1)
        seconds = race(work, "quantiles", stored, saved(folder / "given.npy", given))
        yield feature_row(f"`quantiles`, {count} rows", seconds)

    for side in (64, 1024):
        a, b = pictures(side)
        warp = np.asarray(diffeo.align(a, b, kind="images").warp)
        files = saved(folder / "warp.npy", warp), saved(folder / "b.npy", b)
        seconds = race(partial(diffeo.warp, warp, b, threads=1), "warp", *files)
        yield feature_row(f"`warp`, an image of {side} x {side}", seconds)


def import_row() -> Row:
    code = (
        "import numpy, time; t = time.perf_counter(); import diffeo; print(time.perf_counter() - t)"
    )
    runs = [
        float(subprocess.check_output([sys.executable, "-c", code], cwd=SITE)) for _ in range(5)
    ]
    seconds = float(np.median(runs))
    return Row("`import diffeo`, after NumPy", "", duration(seconds), "50 ms", seconds <= 0.05)


def threads_row(points: int, pairs: int) -> Row:
    a, b = outlines(2, points)

    def half(_: int) -> None:
        for _ in range(pairs // 2):
            diffeo.align(a, b, threads=1)

    def seconds(threads: int) -> float:
        with ThreadPoolExecutor(threads) as pool:
            return least_seconds(lambda: list(pool.map(half, range(2))), 1)

    one, two = seconds(1), seconds(2)
    title = f"Two Python threads, {pairs} pairs of {points} points"
    return speed_row(title, "one thread", one, two, 1.8)


def analysis_rows() -> Iterator[Row]:
    """Runs the code of the page for those who come from fdasrsf."""
    page = (ROOT / "docs" / "migrating.md").read_text().split("\n## ")[1]
    setup, *blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    titles = re.findall(r"^\*\*(.*?)\.?\*\*", page, re.MULTILINE)
    names: dict[str, Any] = {}
    exec(setup, names)
    for title, theirs, ours in zip(titles, blocks[::2], blocks[1::2], strict=True):
        with contextlib.redirect_stdout(io.StringIO()):
            peer, own = (
                partial(exec, compile(code, title, "exec"), names) for code in (theirs, ours)
            )
            peer()  # It imports and compiles.
            seconds = least_seconds(peer), least_seconds(own)
        its, lines = (len(code.splitlines()) - 1 for code in (theirs, ours))
        row = speed_row(
            f"{title} of 21 functions, in {lines} lines", f"fdasrsf, in {its}", *seconds, 100
        )
        row.met = row.met and lines <= its
        yield row


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield overhead_row(Path(folder))
        yield import_row()
        yield threads_row(100, 2000)
        yield threads_row(1000, 100)
        yield from analysis_rows()
        yield from shape_rows(Path(folder))
        yield from density_rows(Path(folder))
        yield from stored_rows(Path(folder))
