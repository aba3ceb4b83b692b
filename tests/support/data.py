"""Real prints, which cannot be distributed with the project."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("RIDGELATCH_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs real prints: set RIDGELATCH_DATA")
