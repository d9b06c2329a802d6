"""Reading and writing a table of a million rows, beside pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, benchmark, peer_time, speed_row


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
    return found
