/* ranks: 2 */
/* machines: 1+1 */
/* labels: large */
/* Buffers that are far longer than any staging area or pipeline. */
#include "ring.h"

enum { SIZE = 80 * MIB + 12 };

int main(void)
{
    static const memory_kind pairs[][2] = {
        {PLAIN_MEMORY, PLAIN_MEMORY}, {POOLED_MEMORY, MAPPED_MEMORY}, {HOST_MEMORY, PLAIN_MEMORY}};
    ring_start();
    for (int i = 0; i < COUNT(pairs); i++) {
        guarded out = guarded_new(pairs[i][0], SIZE, 0), in = guarded_new(pairs[i][1], SIZE, 4 * i);
        ring_shift(&out, &in, 2 * i, MPI_COMM_WORLD);
        if (i < 2)
            ring_sum(&out, &in, 2 * i + 1, MPI_COMM_WORLD);
        guarded_free(&out);
        guarded_free(&in);
    }
    return MPI_Finalize();
}
