/* ranks: 1 */
/* fabric: none */
/* profile: none */
/* The work of an attach and a detach, counted in the pages that they write, hardly grows with the regions. */
#include "check.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A sorted array of as many would fill 782 pages. */
enum { REGIONS = 200000, MOST_PAGES = 200 };

static char bytes[REGIONS + 1];

static long faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

/* After a fork, the first write to each page is a fault. */
static long pages_to_attach_and_detach(MPI_Win win, char *byte)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    long before = faults();
    MPI_Win_attach(win, byte, 1);
    MPI_Win_detach(win, byte);
    return faults() - before;
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    MPI_Init(NULL, NULL);
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 1; i <= REGIONS; i++)
        MPI_Win_attach(win, &bytes[i], 1);
    for (int i = 0; i <= REGIONS; i += REGIONS / 2) {
        if (i > 0)
            MPI_Win_detach(win, &bytes[i]);
        long pages = pages_to_attach_and_detach(win, &bytes[i]);
        if (pages > MOST_PAGES)
            FAIL("region %d wrote %ld pages, expected at most %d", i, pages, MOST_PAGES);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
}
