/* Neighbors trade long messages. Given a shell command, they go on until it succeeds at rank 0. */
#include "../../p2p/pattern.h"

enum { BYTES = 600001, ROUNDS = 4 };

int main(int count, char **arguments)
{
    start();
    for (int round = 0, is_done = 0; !is_done; round++) {
        unsigned char *out = new_pattern(BYTES, rank + round), *in = calloc(BYTES + 1, 1);
        MPI_Sendrecv(out, BYTES, MPI_BYTE, next, 0, in, BYTES, MPI_BYTE, previous, 0, WORLD,
                     MPI_STATUS_IGNORE);
        check_pattern(in, 0, BYTES, previous + round);
        CHECK_EQUAL(in[BYTES], 0);
        free(out);
        free(in);
        /* NOLINTNEXTLINE(cert-env33-c) */
        is_done = round + 1 >= ROUNDS && rank == 0 && (count < 2 || system(arguments[1]) == 0);
        MPI_Bcast(&is_done, 1, MPI_INT, 0, WORLD);
    }
    return MPI_Finalize();
}
