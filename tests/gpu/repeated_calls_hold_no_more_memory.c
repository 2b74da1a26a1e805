/* ranks: 2 */
/* labels: alone */
/* Once MPI has what it needs, more of the same takes no more device memory or pinned memory. The buffers are
 * new in each round, so a mapping that kept a peer's freed memory alive would show too. */
#include "ring.h"

/* The allowance is less than the rounds would leak with one short staging buffer each. */
enum { FIRST_ROUNDS = 24, MORE_ROUNDS = 72, ALLOWANCE = 4 * MIB };

typedef struct {
    long device, pinned;
} usage;

/* The driver knows each pinned allocation, but has no list of them. */
static long pinned_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    long total = 0;
    for (char line[1024]; fgets(line, sizeof line, maps);) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
        unsigned type = 0;
        CUDA(cuPointerGetAttributes(1, &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_MEMORY_TYPE},
                                    (void *[]){&type}, start));
        total += type == CU_MEMORYTYPE_HOST ? (long)(end - start) : 0;
    }
    fclose(maps);
    return total;
}

static usage run_and_measure(CUcontext context, int rounds)
{
    static uint64_t round;
    while (rounds-- > 0)
        ring_exercise(context, rounds % 4 ? PLAIN_MEMORY : MAPPED_MEMORY, ++round, MPI_COMM_WORLD);
    size_t available, total;
    MPI_Barrier(MPI_COMM_WORLD);
    CUDA(cuMemGetInfo_v2(&available, &total));
    MPI_Barrier(MPI_COMM_WORLD);
    return (usage){(long)(total - available), pinned_bytes()};
}

static void check_growth(const char *kind, long before, long after)
{
    if (after > before + ALLOWANCE)
        FAIL("%s memory grew from %ld to %ld KiB, expected at most %d more", kind, before / KIB, after / KIB,
             ALLOWANCE / KIB);
}

int main(void)
{
    CUcontext context = ring_start();
    long unpinned = pinned_bytes();
    void *pinned = gpu_allocate(PINNED_MEMORY, 2 * ALLOWANCE);
    CHECK(pinned_bytes() > unpinned + ALLOWANCE); /* or the measure sees nothing */
    gpu_free(pinned);

    usage before = run_and_measure(context, FIRST_ROUNDS), after = run_and_measure(context, MORE_ROUNDS);
    check_growth("device", before.device, after.device);
    check_growth("pinned", before.pinned, after.pinned);
    return MPI_Finalize();
}
