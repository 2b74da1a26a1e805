/* Two ranks bounce a counter in a mapped file, without MPI. */
#define _GNU_SOURCE 1
#include "placement.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

enum { TRIALS = 8, CROSSINGS = 40, SPINS_BEFORE_YIELD = 2000, BYSTANDER_MICROSECONDS = 400 };

/* On a Zen 5 a line crosses in 30 to 50 ns within a chiplet, and in over 110 ns between two. */
static const double FAR_SECONDS = 90e-9;

static atomic_int *map_counter(void)
{
    int file = open("placement", O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, sizeof(atomic_int)) == 0);
    atomic_int *counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(counter != MAP_FAILED);
    close(file);
    return counter;
}

/* The best trial's seconds for one crossing. One side starts at turn 0, and the other at 1. */
static double bounce(atomic_int *counter, int turn)
{
    double best = 1;
    for (int trial = 1; trial <= TRIALS; trial++) {
        double began = MPI_Wtime();
        for (; turn < trial * CROSSINGS; turn += 2) {
            for (long spins = 0; atomic_load(counter) != turn; spins++)
                if (spins > SPINS_BEFORE_YIELD)
                    sched_yield();
            atomic_store_explicit(counter, turn + 1, memory_order_release);
        }
        double seconds = (MPI_Wtime() - began) / CROSSINGS;
        best = seconds < best ? seconds : best;
    }
    return best;
}

const char *find_placement(void)
{
    static atomic_int *counter;
    if (!counter)
        counter = map_counter();
    if (rank == 0)
        atomic_store(counter, 0);

    int cores[size], partner = 1;
    MPI_Allgather(&(int){sched_getcpu()}, 1, MPI_INT, cores, 1, MPI_INT, WORLD);
    while (partner < size && cores[partner] == cores[0])
        partner++;
    if (partner == size)
        return "any";
    if (rank == 0 || rank == partner)
        return bounce(counter, rank == partner) < FAR_SECONDS ? "near" : "far";
    usleep(BYSTANDER_MICROSECONDS);
    return "any";
}
