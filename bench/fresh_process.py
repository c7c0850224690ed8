"""Runs a measurement where nothing has been loaded, compiled or set before."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def in_fresh_process(*command: str, **variables: str) -> dict[str, Any]:
    """The JSON that a module prints."""
    printed = subprocess.check_output(
        [sys.executable, "-m", *command], cwd=Path(__file__).parents[1], env=os.environ | variables
    )
    return dict(json.loads(printed))
