"""Reading and writing tables, arrays and images, beside pandas, NumPy and Pillow."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, benchmark, peer_time, speed_row
from PIL import Image


def binary_rows(folder: Path) -> list[Row]:
    """Both sides hold grey levels as doubles."""
    array, image = folder / "array.npy", folder / "image.png"
    np.save(array, np.ones((100_000, 200)))
    ripples = 0.5 + 0.5 * np.sin(1e-4 * np.outer(*2 * [np.arange(2048)]))

    def write() -> None:
        image.unlink(missing_ok=True)
        Image.fromarray(np.rint(255 * ripples).astype(np.uint8)).save(image)

    def read() -> np.ndarray:
        return np.asarray(Image.open(image)) / 255

    return [
        speed_row(work, peer, peer_time(call), benchmark("io", name)["seconds"], 2)
        for work, peer, call, name in (
            ("Read an array of 160 MB", "NumPy", lambda: np.load(array), "npy_read"),
            ("Write a PNG, 2,048 x 2,048", "Pillow", write, "png/write"),
            ("Read it", "Pillow", read, "png/read"),
        )
    ]


def rows() -> list[Row]:
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 4))).add_prefix("x")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"

        def write() -> None:
            path.unlink(missing_ok=True)
            frame.to_csv(path, index=False)

        def row(work: str, peer: str, seconds: float, name: str) -> Row:
            ours = benchmark("io", name)["seconds"]
            return speed_row(f"{work}, 1,000,000 x 4", peer, seconds, ours, 2)

        def read_row(work: str, name: str, **form: str) -> Row:
            # pandas' default, which is its fastest, may be off in the last digit. Ours is exact.
            return row(work, "pandas read_csv", peer_time(lambda: pd.read_csv(path, **form)), name)

        found = [row("Write a table", "pandas to_csv", peer_time(write), "table_write/0")]
        found.append(read_row("Read a table at full precision", "table_read/0"))
        frame.round(4).to_csv(path, index=False)
        found.append(read_row("Read a table with 4 decimals", "table_read/4"))
        frame.round(4).to_csv(path, index=False, sep=";", decimal=",")
        found.append(read_row("Read decimal commas", "decimal_commas_read", sep=";", decimal=","))
        return found + binary_rows(Path(folder))
