/* One rank's size differs by enough for another algorithm. Somebody must report it, and all must stay in
 * step. */
#include "check.h"

enum { SMALL = 3, LARGE = 100000 };

static int rank, size, in[LARGE], out[LARGE];

static void check_reported(int code)
{
    int class, reports;
    MPI_Error_class(code, &class);
    CHECK(class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE || class == MPI_ERR_COUNT);
    int failed = class != MPI_SUCCESS;
    CHECK_EQUAL(MPI_Allreduce(&failed, &reports, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
    CHECK(reports > 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int odd = 0; odd < size; odd += size / 3 + 1)
        for (int usual = SMALL; usual <= LARGE; usual += LARGE - SMALL) {
            int count = rank == odd ? SMALL + LARGE - usual : usual;
            check_reported(MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
            check_reported(MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD));
            check_reported(MPI_Scan(in, out, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
        }
    return MPI_Finalize();
}
