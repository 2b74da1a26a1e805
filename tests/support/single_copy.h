/* For tests of the kernel's single copy. */
#pragma once

#include <sys/syscall.h>
#include <sys/uio.h>

#include "counter.h"

/* So many messages between the same two buffers include some by each way of copying. */
enum { ENOUGH_FOR_A_TRIAL = 80 };

/* Collective. Whether the system lets each rank read the memory of the next. */
static inline bool ranks_reach_each_other(void)
{
    int rank, size, reaches;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long own[] = {getpid(), (long)&rank}, theirs[2];
    int next = (rank + 1) % size, found = -1;
    MPI_Sendrecv(own, 2, MPI_LONG, (rank + size - 1) % size, 0, theirs, 2, MPI_LONG, next, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    struct iovec here = {&found, sizeof found}, there = {(void *)theirs[1], sizeof found};
    syscall(SYS_process_vm_readv, theirs[0], &here, 1L, &there, 1L, 0L);
    MPI_Allreduce(&(int){found == next}, &reaches, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return reaches;
}

static inline void skip_unless_ranks_reach_each_other(void)
{
    if (ranks_reach_each_other())
        return;
    MPI_Finalize();
    exit(TEST_SKIPPED);
}

/* What the kernel has copied for this rank since the last call. */
static inline long long own_direct_bytes(void)
{
    static counter direct;
    static long long before;
    if (!direct.handle)
        direct = start_counter("direct_bytes", MPI_T_PVAR_CLASS_COUNTER);
    long long since = read_counter(direct) - before;
    before += since;
    return since;
}

/* Collective. The same for all ranks. */
static inline long long direct_bytes(void)
{
    long long sum;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Allreduce(&(long long){own_direct_bytes()}, &sum, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

/* ---- Buffers between guards, whose every byte depends on a seed. They are quick to fill and to check. ----
 */

enum { GUARD = 4096, GUARD_BYTE = 0xee, NOISE = 5 << 20, SEEDS = 4093 };

static inline const char *noise_for(int seed)
{
    static char *noise;
    if (!noise) {
        noise = malloc(NOISE + SEEDS);
        random_state random = {1};
        for (size_t i = 0; i + sizeof(uint64_t) <= NOISE + SEEDS; i += sizeof(uint64_t))
            memcpy(noise + i, &(uint64_t){random_next(&random)}, sizeof(uint64_t));
    }
    return noise + seed % (SEEDS - 8);
}

static inline char *new_guarded(size_t bytes)
{
    char *room = malloc(bytes + 2 * GUARD);
    CHECK(room != NULL);
    return (char *)memset(room, GUARD_BYTE, bytes + 2 * GUARD) + GUARD;
}

static inline void free_guarded(char *data, size_t bytes)
{
    for (size_t i = 0; i < GUARD; i++) {
        CHECK_EQUAL((unsigned char)(data - GUARD)[i], GUARD_BYTE);
        CHECK_EQUAL((unsigned char)data[bytes + i], GUARD_BYTE);
    }
    free(data - GUARD);
}

static inline void fill(char *data, size_t bytes, int seed)
{
    memcpy(data, noise_for(seed), bytes);
}

static inline void check_filled(const char *data, size_t bytes, int seed)
{
    const char *expected = noise_for(seed);
    if (memcmp(data, expected, bytes) == 0)
        return;
    size_t first = 0;
    while (data[first] == expected[first])
        first++;
    FAIL("with seed %d, byte %zu of %zu is %d, expected %d", seed, first, bytes, data[first],
         expected[first]);
}
