/* Watches memory over a long run.
 *
 * Shared memory is only printed: it has a fixed size, and comes in page by page. Pools keep the most that
 * they ever needed, so the verdict compares the last quarter of the run with the second. */
#include "stress.h"

#include <malloc.h>

enum { PRIVATE, SHARED, HEAP, FIGURES, QUARTER = MEMORY_SAMPLES / 4 };

static const char *const names[] = {"private resident memory", "shared resident memory", "heap in use"};
static const long allowed_growth[] = {[PRIVATE] = 4096, [HEAP] = 1024};
static long samples[MEMORY_SAMPLES][FIGURES]; /* in KiB */

/* malloc_trim leaves the ends of the threads' arenas, where this program's own large buffers have been. */
void memory_prepare(void)
{
    mallopt(M_ARENA_MAX, 1);
}

static void measure(long *figures)
{
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    figures[HEAP] = (long)((heap.uordblks + heap.hblkhd) >> 10);

    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        fail("cannot read /proc/self/status");
    for (char line[256]; fgets(line, sizeof line, status);) {
        sscanf(line, "RssAnon: %ld", &figures[PRIVATE]);
        sscanf(line, "RssShmem: %ld", &figures[SHARED]);
    }
    fclose(status);
}

void memory_sample(int sample, double seconds, long rounds)
{
    long most[FIGURES];
    measure(samples[sample]);
    MPI_Reduce(samples[sample], most, FIGURES, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
    if (world_rank == 0)
        printf("%6.0f s, %7ld rounds: resident %6ld KiB private and %6ld KiB shared, heap %6ld KiB\n",
               seconds, rounds, most[PRIVATE], most[SHARED], most[HEAP]);
    fflush(stdout);
}

void memory_require_no_growth(void)
{
    for (int figure = 0; figure < FIGURES; figure++) {
        long early = 0, late = samples[MEMORY_SAMPLES - 1][figure];
        for (int i = 0; i < QUARTER; i++) {
            long second = samples[QUARTER + i][figure], last = samples[3 * QUARTER + i][figure];
            early = second > early ? second : early;
            late = last < late ? last : late;
        }
        if (figure != SHARED && late > early + allowed_growth[figure])
            fail("%s grew from %ld to %ld KiB", names[figure], early, late);
    }
}
