"""Time `read_table` beside `pandas.read_csv` on large CSV files made by repeating real tables.

Run as `python benchmarks/read_table.py [--megabytes 1000]`, with $CENTROLAB_DATA set.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from centrolab.data.readers import read_table

TARGET_RATIO = 1.5
TURNS = range(3)


def tables(folder: Path) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any], dict[str, Any]]]:
    """Each table with the options that pandas needs to write it and to read it back."""
    beans = pd.read_csv(folder / "benchmark/dry_bean.csv.gz")
    credit = pd.read_csv(folder / "german_credit/credit_g.csv")
    survey = pd.read_csv(folder / "brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz")
    gaps = np.random.default_rng(0).random(beans.shape) < 0.02
    european = {"sep": ";", "decimal": ","}
    yield "dry bean (long decimals)", beans, {}, {}
    yield "BRFSS (short numbers)", survey, {}, {}
    yield "German credit (quoted text)", credit, {"quoting": 2}, {}
    yield "dry bean (; and , with NA)", beans.mask(gaps), {**european, "na_rep": "NA"}, european


def write_repeated(table: pd.DataFrame, path: Path, megabytes: int, **options: Any) -> None:
    header, rows = table.to_csv(index=False, **options).encode().split(b"\n", 1)
    with path.open("wb") as file:
        file.write(header + b"\n")
        while file.tell() < megabytes * 10**6:
            file.write(rows)


def timed(
    read: Callable[..., pd.DataFrame], path: Path, **options: Any
) -> tuple[Any, float, float]:
    """A fingerprint of the table, the wall time and the CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    frame = read(path, **options)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    numbers = frame.select_dtypes("number")
    return (frame.shape, list(numbers.columns), numbers.sum().to_numpy()), wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes = parser.parse_args().megabytes
    folder = Path(os.environ["CENTROLAB_DATA"])

    small = folder / "german_credit/credit_g.csv"
    for name, read in (("read_table", read_table), ("pandas", pd.read_csv)):
        median = statistics.median(timed(read, small)[1] for _ in range(9))
        print(f"German credit, 1,000 rows: {name} {median * 1000:.0f} ms")

    print(f"\n{megabytes:,} MB; best wall (CPU) seconds of 3; target: at most {TARGET_RATIO}")
    print(f"{'table':30}{'read_table':>16}{'pandas':>16}{'ratio':>16}")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "table.csv")
        for name, table, writing, reading in tables(folder):
            write_repeated(table, path, megabytes, **writing)
            # In turns, because whichever goes first also pays for memory that is new to the system.
            turns = [(timed(read_table, path), timed(pd.read_csv, path, **reading)) for _ in TURNS]
            (ours, wall, cpu), (theirs, peer_wall, peer_cpu) = (
                min(side, key=lambda each: each[1]) for side in zip(*turns, strict=True)
            )
            assert ours[:2] == theirs[:2], f"{name}: the tables differ in shape or types"
            np.testing.assert_allclose(ours[2], theirs[2], rtol=1e-9)
            pairs = [(wall, cpu), (peer_wall, peer_cpu), (wall / peer_wall, cpu / peer_cpu)]
            print(f"{name:30}" + "".join(f"{a:.2f} ({b:.2f})".rjust(16) for a, b in pairs))


if __name__ == "__main__":
    main()
