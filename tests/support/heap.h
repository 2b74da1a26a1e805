/* Measuring what malloc has handed out. Under a sanitizer, that is always 0. */
#pragma once

#include <malloc.h>
#include <mpi.h>
#include <unistd.h>

static inline size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* A rank empties its pools when it has polled in vain for a while, at most once a second. */
static inline void rest(void)
{
    sleep(1);
    for (int polls = 0, found; polls < 256; polls++)
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
}
