"""Whole default comparisons: the demo, and a table of 253,680 rows."""

import os

from _tools import CENTROLAB, measure, scratch, show


def main() -> None:
    with scratch() as folder:
        cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
        demo = measure([*CENTROLAB, "compare", "--register", "demo", "--json"], env=cold)
        assert [result["status"] for result in demo.results] == ["ok"] * 30
        show("the demo, compilation included", f"{demo.seconds:.0f} s", "120 s")
    with scratch():
        large = measure([*CENTROLAB, "compare", "data=brfss", "--json"], memory=True)
        assert {result["status"] for result in large.results} == {"ok"}
        figure = f"{large.seconds:.0f} s, {large.peak_bytes / 1e9:.2f} GB in all processes"
        show(f"BRFSS, {len(large.results)} models", figure, "300 s, 2 GB")


if __name__ == "__main__":
    main()
