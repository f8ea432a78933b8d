import pytest
from conftest import BUILD, MPI_ENVIRONMENT, needs, run


@needs("tests/mpi_ranks")
@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_any_number_of_ranks_gives_the_bits_of_mpfr(ranks):
    done = run("mpirun", "-n", ranks, BUILD / "tests/mpi_ranks", env=MPI_ENVIRONMENT, status=None)
    assert done.returncode == 0, done.stderr
