"""The package under test is the one that the release build leaves in build/release/python."""

import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import lanewise

collect_ignore = [] if importlib.util.find_spec("torch") else ["test_torch.py"]


@pytest.fixture
def blobs():
    """600 rows of 5 columns around three centres, and each row's centre."""
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat([0, 1, 2], [300, 200, 100]))
    return 12 * np.eye(3, 5)[groups] + random.normal(size=(600, 5)), groups


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new interpreter, which must end well, and returns what it printed."""

    def run(script):
        (tmp_path / "script.py").write_text(textwrap.dedent(script))
        environment = {**os.environ, "PYTHONPATH": str(Path(lanewise.__file__).parents[1])}
        done = subprocess.run(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
