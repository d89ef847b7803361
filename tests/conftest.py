import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets; tests that ask for it skip where it is absent."""
    folder = os.environ.get("CENTROLAB_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real data sets: set CENTROLAB_DATA to their folder")
    return Path(folder).resolve()
