/* The clients: each keeps the temperatures of its block of the fuse. chemistry.h says how to run it. */
#include "chemistry.h"

enum { LENGTH = 240, LIT = 10, STEPS = 400 };

/* Cells 0 and cells + 1 mirror the neighbours' ends. No heat leaves the fuse. */
static void diffuse(double *temperature, int cells, MPI_Comm own, int rank, int size)
{
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    temperature[0] = temperature[1];
    temperature[cells + 1] = temperature[cells];
    MPI_Sendrecv(&temperature[1], 1, MPI_DOUBLE, left, 0, &temperature[cells + 1], 1, MPI_DOUBLE, right, 0,
                 own, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&temperature[cells], 1, MPI_DOUBLE, right, 0, &temperature[0], 1, MPI_DOUBLE, left, 0, own,
                 MPI_STATUS_IGNORE);
    double before = temperature[0];
    for (int i = 1; i <= cells; i++) {
        double here = temperature[i];
        temperature[i] = here + 0.4 * (before - 2 * here + temperature[i + 1]);
        before = here;
    }
}

int main(void)
{
    MPI_Comm own, servers;
    int rank, size;
    MPI_Init(NULL, NULL);
    couple(true, &own, &servers);
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &size);

    const dunlin_method methods[] = {
        [LOAD] = {"load", 1, &cell_count, 0, NULL, NULL}, [REACT] = {"react", 1, state, 2, state, NULL}};
    dunlin_client *client;
    dunlin_proxy *chemistry;
    check(dunlin_connect(servers, &client));
    check(dunlin_bind(client, &(dunlin_service){"chemistry", 2, methods, NULL}, &chemistry));

    MPI_Count first = dunlin_block_start(LENGTH, rank, size);
    int cells = (int)(dunlin_block_start(LENGTH, rank + 1, size) - first), burnt;
    double temperature[LENGTH + 2] = {0}, *block = &temperature[1];
    for (int i = 0; i < cells; i++)
        block[i] = first + i < LIT ? 1.2 : 0.2;

    check(dunlin_call(chemistry, LOAD, (dunlin_value[]){dunlin_one(&cells)}, NULL));
    for (int step = 1; step <= STEPS; step++) {
        diffuse(temperature, cells, own, rank, size);
        check(dunlin_call(chemistry, REACT, (dunlin_value[]){dunlin_block(block, first, cells, LENGTH)},
                          (dunlin_received[]){dunlin_into(block, cells), dunlin_into(&burnt, 1)}));
        if (rank == 0 && step % 100 == 0)
            printf("step %d: %d of %d cells have burnt\n", step, burnt, LENGTH);
    }
    check(dunlin_stop(client));
    MPI_Finalize();
    return 0;
}
