/* ranks: 2 5 */
/* fabric: none */
/* profile: none */
#include "forms.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__GLIBC__)
int main(void)
{
    return 77;
}
#else

enum { MOST_RANKS = 8, COUNT = 40 };

static long allocations;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

static void use_collectives(form f, int size)
{
    static int in[MOST_RANKS * COUNT], out[MOST_RANKS * COUNT], counts[MOST_RANKS], places[MOST_RANKS];
    MPI_Comm world = MPI_COMM_WORLD;
    for (int i = 0; i < size; i++) {
        counts[i] = COUNT;
        places[i] = i * COUNT;
    }
    RUN(f, Bcast, Ibcast, in, COUNT, MPI_INT, 0, world);
    RUN(f, Allreduce, Iallreduce, in, out, COUNT / 4, MPI_DOUBLE_INT, MPI_MAXLOC, world);
    RUN(f, Scan, Iscan, in, out, COUNT, MPI_INT, MPI_SUM, world);
    RUN(f, Scatter, Iscatter, in, COUNT, MPI_INT, out, COUNT, MPI_INT, 1, world);
    RUN(f, Gatherv, Igatherv, in, COUNT, MPI_INT, out, counts, places, MPI_INT, 1, world);
    RUN(f, Alltoallv, Ialltoallv, in, counts, places, MPI_INT, out, counts, places, MPI_INT, world);
    RUN(f, Reduce_scatter, Ireduce_scatter, in, out, counts, MPI_INT, MPI_SUM, world);
}

int main(int argc, char **argv)
{
    setenv("DUNLIN_DETECT_DEADLOCK", "0", 1); /* a long wait allocates for it */
    MPI_Init(&argc, &argv);
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (form f = BLOCKING; f <= NONBLOCKING; f++) {
        use_collectives(f, size);
        use_collectives(f, size);
        allocations = 0;
        use_collectives(f, size);
        CHECK_EQUAL(allocations, 0);
    }
    return MPI_Finalize();
}
#endif
