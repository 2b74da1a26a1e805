/* Watches memory over a long run.
 *
 * The verdict is on what a rank holds at rest, when its pools are empty: the least of the last quarter of the
 * run against the most of the first. The heap just after a round is only printed, since it depends on that
 * round. So is shared memory, which has a fixed size, and comes in page by page. */
#include "heap.h"
#include "stress.h"

enum { PRIVATE, HEAP, JUDGED, BUSY_HEAP = JUDGED, SHARED, FIGURES, QUARTER = MEMORY_SAMPLES / 4 };

static const char *const names[JUDGED] = {"private resident memory", "the heap at rest"};
static const long allowed_growth[JUDGED] = {[PRIVATE] = 2048, [HEAP] = 256};
static long samples[MEMORY_SAMPLES][FIGURES]; /* in KiB */

/* malloc_trim leaves the ends of the threads' arenas, where this program's own large buffers have been. */
void memory_prepare(void)
{
    mallopt(M_ARENA_MAX, 1);
}

static void measure(long *figures)
{
    figures[BUSY_HEAP] = (long)(heap_in_use() >> 10);
    MPI_Barrier(MPI_COMM_WORLD);
    rest();
    malloc_trim(0);
    figures[HEAP] = (long)(heap_in_use() >> 10);

    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        fail("cannot read /proc/self/status");
    for (char line[256]; fgets(line, sizeof line, status);) {
        sscanf(line, "RssAnon: %ld", &figures[PRIVATE]);
        sscanf(line, "RssShmem: %ld", &figures[SHARED]);
    }
    fclose(status);
    MPI_Barrier(MPI_COMM_WORLD);
}

void memory_sample(int sample, double seconds, long rounds)
{
    long most[FIGURES];
    measure(samples[sample]);
    MPI_Reduce(samples[sample], most, FIGURES, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
    if (world_rank == 0)
        printf(
            "%5.0f s, %6ld rounds: heap %5ld KiB, and %5ld at rest; resident %6ld private and %6ld shared\n",
            seconds, rounds, most[BUSY_HEAP], most[HEAP], most[PRIVATE], most[SHARED]);
    fflush(stdout);
}

void memory_require_no_growth(void)
{
    for (int figure = 0; figure < JUDGED; figure++) {
        long early = 0, late = samples[MEMORY_SAMPLES - 1][figure];
        for (int i = 0; i < QUARTER; i++) {
            long first = samples[i][figure], last = samples[3 * QUARTER + i][figure];
            early = first > early ? first : early;
            late = last < late ? last : late;
        }
        if (late > early + allowed_growth[figure])
            fail("%s grew from %ld to %ld KiB", names[figure], early, late);
    }
}
