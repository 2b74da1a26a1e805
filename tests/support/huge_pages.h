/* For tests of transparent huge pages. They are skipped where those are not of 2 MiB. */
#pragma once

#include <sys/mman.h>
#include <sys/prctl.h>

#include "check.h"

#define HUGE_PAGE_SETTINGS "/sys/kernel/mm/transparent_hugepage"

enum { HUGE_PAGE = 2 << 20, HUGE_PAGE_KIB = HUGE_PAGE >> 10 };

typedef struct {
    long resident_kib, huge_kib;
    bool is_advised;
} mapping_facts;

/* Of the mapping that holds an address. */
static inline mapping_facts facts_of(const void *address)
{
    mapping_facts facts = {0};
    FILE *file = fopen("/proc/self/smaps", "r");
    CHECK(file != NULL);
    bool is_inside = false;
    for (char line[512]; fgets(line, sizeof line, file);) {
        uintptr_t low, high;
        if (sscanf(line, "%lx-%lx ", &low, &high) == 2)
            is_inside = low <= (uintptr_t)address && (uintptr_t)address < high;
        else if (is_inside && strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0)
            facts.is_advised = strstr(line, " hg");
        else if (is_inside && sscanf(line, "Rss: %ld", &facts.resident_kib) != 1)
            sscanf(line, "AnonHugePages: %ld", &facts.huge_kib);
    }
    fclose(file);
    return facts;
}

/* A mapping that could be one huge page, of which the first bytes are resident on small ones. */
static inline char *new_frame(size_t resident)
{
    char *room = mmap(NULL, 3 * (size_t)HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(room != MAP_FAILED);
    char *frame = room + HUGE_PAGE - (uintptr_t)room % HUGE_PAGE;
    CHECK_EQUAL(mprotect(frame, HUGE_PAGE, PROT_READ | PROT_WRITE), 0);
    int were_off = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    memset(frame, 1, resident);
    prctl(PR_SET_THP_DISABLE, were_off != 0, 0, 0, 0);
    return frame;
}

static inline bool setting_says(const char *path, const char *word)
{
    char line[128];
    FILE *file = fopen(path, "r");
    bool says = file && fgets(line, sizeof line, file) && strstr(line, word);
    if (file)
        fclose(file);
    return says;
}

/* Collective. Whether the kernel collapses pages when it is asked to, and never by itself. */
static inline bool huge_pages_come_on_request(void)
{
    enum { COLLAPSE = 25 };
    char *frame = new_frame(HUGE_PAGE);
    int here = setting_says(HUGE_PAGE_SETTINGS "/enabled", "[madvise]") &&
               madvise(frame, HUGE_PAGE, COLLAPSE) == 0 && facts_of(frame).huge_kib == HUGE_PAGE_KIB;
    munmap(frame, HUGE_PAGE);
    MPI_Allreduce(MPI_IN_PLACE, &here, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return here;
}

/* Rank 0 sends the start of its frame to rank 1, as often as a collapse takes, and as a second try does. */
static inline void use_again_and_again(char *frame, int bytes)
{
    enum { PASSES = 260 };
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long sent = 0; sent < (long)PASSES * HUGE_PAGE; sent += bytes)
        if (rank == 0)
            MPI_Send(frame, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(frame, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
