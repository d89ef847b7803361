import pandas as pd
import pytest

from centrolab.data.readers import read_table, stream_table


@pytest.fixture
def read(tmp_path):
    """Write a file and read it, checking on the way that streaming gives the same table."""

    def write_and_read(contents, name="table.csv", **options):
        path = tmp_path / name
        if contents is not None:
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        frame = read_table(path, **options)
        chunks = list(stream_table(path, chunk_rows=len(frame) // 2 + 1, **options))
        assert all(chunk.dtypes.equals(frame.dtypes) for chunk in chunks)
        pd.testing.assert_frame_equal(pd.concat(chunks), frame, check_exact=True)
        assert chunks[0].attrs["notes"] == frame.attrs["notes"]
        return frame

    return write_and_read


@pytest.fixture
def clean():
    return pd.DataFrame(
        {
            "code": ["007", "008", "010", "011"],
            "größe": [1234.5, None, -0.25, 3.0],
            "count": [1, 20, 300, 4],
            "when": pd.to_datetime(["2024-01-15", "2024-02-03", None, "2024-12-01"]).as_unit("us"),
            "region": ["NA", "none", None, "São Paulo, SP"],
            "label": ["<=50K", "très bon", "True", "0.0"],
        }
    )
