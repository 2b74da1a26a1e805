/* ranks: 2 3 */
/* A peer's mapping of a freed buffer must not be taken for the next buffer at the same address. Nor may what
 * MPI knew of an address outlive its memory, when another size or kind comes there. */
#include "ring.h"

enum { ROUNDS = 12, SIZE = 2 * MIB };

static uint64_t round_number;

static void communicate(const guarded *out, const guarded *in)
{
    ring_shift(out, in, ++round_number, MPI_COMM_WORLD);
    ring_sum(out, in, ++round_number, MPI_COMM_WORLD);
}

/* Says whether the address is the same. */
static bool replace(guarded *it, memory_kind kind, size_t size)
{
    const char *old = it->data;
    guarded_free(it);
    *it = guarded_new(kind, size, 0);
    return it->data == old;
}

int main(void)
{
    ring_start();
    guarded out = guarded_new(PLAIN_MEMORY, SIZE, 0), in = guarded_new(PLAIN_MEMORY, SIZE, 0);
    int reuses = 0;
    for (int round = 0; round < ROUNDS; round++) {
        communicate(&out, &in);
        if (round % 3 != 0)
            reuses += replace(&out, PLAIN_MEMORY, SIZE);
        if (round % 3 != 1 && (round < ROUNDS / 2 || rank == 0))
            reuses += replace(&in, PLAIN_MEMORY, SIZE);
    }
    if (reuses == 0)
        FAIL("no allocation came at the address of the one before, expected most to");

    static const memory_kind kinds[] = {PLAIN_MEMORY, MANAGED_MEMORY, PLAIN_MEMORY,  PINNED_MEMORY,
                                        PLAIN_MEMORY, POOLED_MEMORY,  MAPPED_MEMORY, PLAIN_MEMORY};
    for (int i = 0; i < COUNT(kinds); i++) {
        size_t size = SIZE / 4 + i * 64 * KIB;
        replace(&out, kinds[i], size);
        replace(&in, kinds[i], size);
        communicate(&out, &in);
    }
    guarded_free(&out);
    guarded_free(&in);
    return MPI_Finalize();
}
