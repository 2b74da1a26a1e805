/* After every kind of collective, from several roots, a rank's page tables must still be small on average. */
#include "check.h"

enum { MOST_RANKS = 256, LONG = 32, MOST_KIB = 512 };

static double in[MOST_RANKS * LONG], out[MOST_RANKS * LONG];

static long kib_of_page_tables(void)
{
    long kib = -1;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && sscanf(line, "VmPTE: %ld", &kib) != 1)
        continue;
    fclose(status);
    CHECK(kib > 0);
    return kib;
}

static void use_collectives(MPI_Comm comm, int size, int count, int root)
{
    int counts[MOST_RANKS], places[MOST_RANKS];
    for (int i = 0; i < size; i++) {
        counts[i] = count;
        places[i] = i * count;
    }
    MPI_Barrier(comm);
    MPI_Bcast(in, count, MPI_DOUBLE, root, comm);
    MPI_Reduce(in, out, count, MPI_DOUBLE, MPI_SUM, root, comm);
    MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Scan(in, out, count, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Reduce_scatter_block(in, out, count, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Gather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, root, comm);
    MPI_Scatter(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, root, comm);
    MPI_Allgatherv(in, count, MPI_DOUBLE, out, counts, places, MPI_DOUBLE, comm);
    MPI_Alltoall(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, comm);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= MOST_RANKS);
    use_collectives(MPI_COMM_WORLD, size, 1, size - 1);
    use_collectives(MPI_COMM_WORLD, size, LONG, size / 2);
    long kib = kib_of_page_tables();
    MPI_Allreduce(MPI_IN_PLACE, &kib, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && kib / size >= MOST_KIB)
        FAIL("a rank has %ld KiB of page tables, expected under %d", kib / size, MOST_KIB);
    return MPI_Finalize();
}
