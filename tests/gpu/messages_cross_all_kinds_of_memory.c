/* ranks: 2 1 */
/* machines: 1+1 */
/* stand-in: noexport noimport full gpueach */
/* A message of any size and alignment goes from each kind of memory to each, whether its receive comes
 * before it or after. Nothing beyond its end is written. */
#include "ring.h"

static void shift(memory_kind from, memory_kind to, int size, random_state *random)
{
    guarded out = guarded_new(from, size, random_between(random, 0, 1) * random_between(random, 1, 17));
    guarded in = guarded_new(to, size + random_between(random, 0, 1) * 100,
                             random_between(random, 0, 1) * random_between(random, 1, 17));
    ring_load(&out, &in, random_next(random));

    MPI_Request requests[2];
    MPI_Status statuses[2];
    bool is_expected = random_between(random, 0, 1);
    if (is_expected) {
        MPI_Irecv(in.data, (int)in.size, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Isend(out.data, size, MPI_BYTE, next, 0, MPI_COMM_WORLD, &requests[1]);
    if (!is_expected) {
        MPI_Probe(previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(in.data, (int)in.size, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &requests[0]);
    }
    MPI_Waitall(2, requests, statuses);

    int received;
    MPI_Get_count(&statuses[0], MPI_BYTE, &received);
    CHECK_EQUAL(received, size);
    ring_check(&out, &in, is_expected ? "an expected message" : "an unexpected message");
    guarded_free(&out);
    guarded_free(&in);
}

int main(void)
{
    static const int sizes[] = {0, 1, 33, 4099, 64 * KIB, 64 * KIB + 1, 256 * KIB, 700001};
    ring_start();
    random_state random = {1}; /* the same on every rank */
    for (memory_kind from = 0; from < MEMORY_KINDS; from++)
        for (memory_kind to = 0; to < MEMORY_KINDS; to++) {
            for (int i = 0; i < COUNT(sizes); i++)
                shift(from, to, sizes[i], &random);
            if ((from == PLAIN_MEMORY && to != PINNED_MEMORY) ||
                (from == HOST_MEMORY && to == PLAIN_MEMORY) || (from == POOLED_MEMORY && to == PLAIN_MEMORY))
                shift(from, to, 5 * MIB + 3, &random);
        }
    return MPI_Finalize();
}
