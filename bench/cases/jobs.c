/* Sessions, new processes, and what a job takes from its machine. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "harness.h"

/* A session is opened, gives a communicator of all ranks for one barrier, and is closed. */
CASE(session)
{
    while (timing()) {
        MPI_Session session;
        MPI_Group all;
        MPI_Comm comm;
        int new_rank;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
        MPI_Comm_create_from_group(all, "bench", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_rank(comm, &new_rank);
        REQUIRE(new_rank == rank);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
        MPI_Group_free(&all);
        MPI_Session_finalize(&session);
    }
}

/* A process is started, answers, and disconnects. */
CASE(spawn)
{
    while (timing()) {
        MPI_Comm child;
        int parents = 0;
        MPI_Comm_spawn(program, (char *[]){"spawned", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &child,
                       MPI_ERRCODES_IGNORE);
        MPI_Bcast(&parents, 1, MPI_INT, 0, child);
        REQUIRE(parents == size);
        MPI_Comm_disconnect(&child);
    }
}

/* That process's side. */
CASE(spawned)
{
    MPI_Comm parent;
    int parents;
    MPI_Comm_get_parent(&parent);
    MPI_Comm_remote_size(parent, &parents);
    MPI_Bcast(&parents, 1, MPI_INT, MPI_ROOT, parent);
    MPI_Comm_disconnect(&parent);
}

/* The microseconds of processor time that a rank uses while it waits AMOUNT milliseconds for another. */
CASE(idle_cpu)
{
    MPI_Barrier(WORLD);
    clock_t began = clock();
    if (rank == 0)
        usleep(1000 * amount);
    MPI_Barrier(WORLD);
    double used = 1e6 * (double)(clock() - began) / CLOCKS_PER_SEC;
    report_mean(rank == 0 ? 0 : used * size / (size - 1));
}

/* The KiB of a rank's proportional set size, after all have sent AMOUNT bytes to all. */
CASE(memory)
{
    for (int shift = 1; shift < size; shift++) {
        int source = (rank + size - shift) % size;
        fill(out, rank);
        MPI_Sendrecv(out, words, MPI_DOUBLE, (rank + shift) % size, 0, in, words, MPI_DOUBLE, source, 0,
                     WORLD, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, source));
    }
    MPI_Barrier(WORLD);
    char line[200] = "";
    FILE *sizes = fopen("/proc/self/smaps_rollup", "r");
    while (strncmp(line, "Pss:", 4) != 0)
        REQUIRE(sizes && fgets(line, sizeof line, sizes));
    fclose(sizes);
    report_mean(strtod(line + 4, NULL));
}
