/* What the point-to-point tests share: start-up, and messages whose every byte depends on a seed. */
#pragma once

#include "check.h"

#define WORLD MPI_COMM_WORLD

static int rank, size, next, previous;

static inline void start_at_level(int level)
{
    int provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    CHECK(provided >= level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
}

static inline void start(void)
{
    start_at_level(MPI_THREAD_SINGLE);
}

static inline unsigned char pattern_byte(size_t index, int seed)
{
    return (unsigned char)((index * 2654435761U >> 13) + index + (size_t)seed * 37);
}

static inline unsigned char *new_pattern(size_t bytes, int seed)
{
    unsigned char *data = malloc(bytes + 1);
    CHECK(data != NULL);
    for (size_t i = 0; i <= bytes; i++)
        data[i] = pattern_byte(i, seed);
    return data;
}

static inline void check_pattern(const unsigned char *data, size_t from, size_t to, int seed)
{
    for (size_t i = from; i < to; i++)
        if (data[i] != pattern_byte(i, seed))
            FAIL("byte %zu of %zu is %d, expected %d", i, to, data[i], pattern_byte(i, seed));
}

static inline void check_status(const MPI_Status *status, int source, int tag, int bytes)
{
    int count, cancelled;
    MPI_Get_count(status, MPI_BYTE, &count);
    MPI_Test_cancelled(status, &cancelled);
    CHECK_EQUAL(status->MPI_SOURCE, source);
    CHECK_EQUAL(status->MPI_TAG, tag);
    CHECK_EQUAL(count, bytes);
    CHECK(!cancelled);
}
