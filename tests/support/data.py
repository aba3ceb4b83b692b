"""Real prints, which cannot be distributed with the project."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("RIDGELATCH_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs real prints: set RIDGELATCH_DATA")

# An independent scorer, and the maker of other sensors' images from the prints.
TOOLS = DATA.parent / "tools"
needs_tools = pytest.mark.skipif(not TOOLS.is_dir(), reason="needs the folder tools beside RIDGELATCH_DATA")
