import os
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Without this, importing PETSc makes OpenMPI listen on every network interface.
os.environ["OMPI_MCA_btl"] = "self"  # noqa: SIM112

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public test data and reference outputs."""
    if not os.environ.get("VELOFLOW_TEST_DATA"):
        pytest.skip("VELOFLOW_TEST_DATA does not name the folder of reference data")
    return Path(os.environ["VELOFLOW_TEST_DATA"]).resolve()


@pytest.fixture
def as_saved(tmp_path):
    """All that an AnnData holds, as bytes to compare."""

    def save(adata):
        adata.copy().write_h5ad(tmp_path / "saved.h5ad")
        return sha256((tmp_path / "saved.h5ad").read_bytes()).digest()

    return save
