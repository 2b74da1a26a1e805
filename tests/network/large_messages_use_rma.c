/* machines: 1+1 */
#include "../p2p/pattern.h"
#include "counter.h"

enum { BYTES = 3 << 20, PACKET = 64 << 10 };

/* The byte after the message must stay as it was. */
static void pass(MPI_Datatype sent, MPI_Datatype received, size_t step, int probes)
{
    unsigned char *data = new_pattern((size_t)2 * BYTES, rank);
    if (rank == 0) {
        MPI_Send(data, 1, sent, 1, 0, WORLD);
    } else {
        if (probes)
            MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(data, 1, received, 0, 0, WORLD, MPI_STATUS_IGNORE);
        for (size_t i = 0; i < BYTES; i++)
            CHECK_EQUAL(data[i], pattern_byte(i * step, 0));
        check_pattern(data, BYTES, BYTES + 1, 1);
    }
    free(data);
}

int main(void)
{
    start();
    counter moved = start_counter("network_rma_bytes", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Datatype whole, scattered;
    MPI_Type_contiguous(BYTES, MPI_BYTE, &whole);
    MPI_Type_vector(BYTES, 1, 2, MPI_BYTE, &scattered);
    MPI_Type_commit(&whole);
    MPI_Type_commit(&scattered);

    /* The first packet's worth may come ahead, unless the offer had to wait for its receive. */
    pass(whole, whole, 1, 0);
    long long first = read_counter(moved);
    CHECK(rank == 1 ? first == BYTES || first == BYTES - PACKET : first == 0);
    pass(whole, whole, 1, 1);
    CHECK_EQUAL(read_counter(moved) - first, rank == 1 ? BYTES : 0);
    pass(scattered, whole, 2, 0);
    CHECK_EQUAL(read_counter(moved) - first, rank == 1 ? BYTES : 0);

    MPI_Type_free(&whole);
    MPI_Type_free(&scattered);
    MPI_T_finalize();
    return MPI_Finalize();
}
