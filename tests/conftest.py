import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("ULPSUM_BUILD", "build")
# Open MPI refuses root, and more ranks than cores, unless told. MPICH ignores these.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def run(*command, status=0, env=None, **options):
    """Runs a program to its end and checks its exit status, unless that is None."""
    options.setdefault("text", not isinstance(options.get("input"), bytes))
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        check=False,
        timeout=900,
        env={**os.environ, **(env or {})},
        close_fds=False,  # make passes its job slots on in open descriptors
        **options,
    )
    assert status is None or done.returncode == status, (done.stdout, done.stderr)
    return done


def needs(path):
    return pytest.mark.skipif(not (BUILD / path).exists(), reason=f"{path} was not built")
