/* What the tests of background progress share: ranks that stay outside MPI until others say that they are
 * done. They say so through a mapped file, which pretended machines share too. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

#include "../p2p/pattern.h"

/* An absence that lasts this long has waited for something that only a call of its own would do. */
enum { HOPELESS_SECONDS = 60 };

static atomic_int *signals;
static int signals_expected;
static char scratch_path[256];

static inline int new_scratch_file(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(scratch_path, sizeof scratch_path, "%s/dunlin-test-XXXXXX", parent ? parent : "/tmp");
    return mkstemp(scratch_path);
}

/* Collective. `scratch_path` then names a file that does not exist. */
static inline void start_with_signals(int level)
{
    start_at_level(level);
    int file = rank == 0 ? new_scratch_file() : -1;
    CHECK(rank > 0 || ftruncate(file, sizeof *signals) == 0);
    MPI_Bcast(scratch_path, sizeof scratch_path, MPI_CHAR, 0, WORLD);
    if (rank > 0)
        file = open(scratch_path, O_RDWR);
    signals = mmap(NULL, sizeof *signals, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(signals != MAP_FAILED && close(file) == 0);
    MPI_Barrier(WORLD);
    CHECK(rank > 0 || unlink(scratch_path) == 0);
    MPI_Barrier(WORLD);
}

/* Every rank calls one of these two in each step, and `present` of them the first. */
static inline void say_done(int present)
{
    signals_expected += present;
    ++*signals;
}

static inline void stay_away(int present, bool computes, const char *step)
{
    signals_expected += present;
    for (time_t start = time(NULL); *signals < signals_expected;) {
        if (time(NULL) - start > HOPELESS_SECONDS)
            FAIL("%s has not finished while rank %d was outside MPI", step, rank);
        if (!computes)
            usleep(300);
    }
}

/* The number of Dunlin's helper thread, or 0 if there is none. */
static inline int helper_thread(void)
{
    int found = 0;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(threads));) {
        char path[300], name[32] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", entry->d_name);
        FILE *file = fopen(path, "r");
        if (file && fgets(name, sizeof name, file) && strcmp(name, "dunlin-helper\n") == 0)
            found = atoi(entry->d_name);
        if (file)
            fclose(file);
    }
    closedir(threads);
    return found;
}
