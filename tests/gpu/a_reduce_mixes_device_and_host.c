/* ranks: 2 3 */
/* One rank offers to reduce on the devices, and the others have the host's memory. */
#include "gpu.h"

enum { CALLS = 3 };

static int rank, size;

static void reduce(int rank_on_device, int count)
{
    size_t bytes = (size_t)count * sizeof(int);
    memory_kind kind = rank == rank_on_device ? PLAIN_MEMORY : HOST_MEMORY;
    int *values = malloc(bytes), *mine = gpu_allocate(kind, bytes), *sums = gpu_allocate(kind, bytes);
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < count; i++)
            values[i] = i + call;
        gpu_write(mine, values, bytes);
        gpu_finish_writes(mine);
        MPI_Reduce(mine, sums, count, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
        gpu_read(values, sums, bytes);
        for (int i = 0; rank == 0 && i < count; i++)
            CHECK_EQUAL(values[i], size * (i + call));
    }
    gpu_free(mine);
    gpu_free(sums);
    free(values);
}

int main(void)
{
    gpu_start();
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int rank_on_device = 0; rank_on_device < 2; rank_on_device++)
        for (int count = 32 << 10; count < 400 * 1000; count = 3 * count + 1)
            reduce(rank_on_device, count);
    return MPI_Finalize();
}
