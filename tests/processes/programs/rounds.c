/* Spawns as often as its argument says, and checks that neither it nor its launcher grows. */
#include "../family.h"

#include <glob.h>

enum { WARM_UP = 20, SECONDS_TO_SETTLE = 60 };

typedef struct {
    long descriptors, mappings, private_kib, children;
} usage;

static long count_characters(int process, const char *file, int wanted)
{
    char path[64];
    long count = 0;
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, process, file);
    FILE *text = fopen(path, "r");
    for (int letter; text && (letter = fgetc(text)) != EOF;)
        count += letter == wanted;
    if (text)
        fclose(text);
    return count;
}

/* The figures in statm and status lag by a few hundred KiB. These are counted when they are read. */
static long private_kib_of(int process)
{
    char path[64], line[256];
    long kib = -1;
    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", process);
    FILE *sizes = fopen(path, "r");
    CHECK(sizes);
    while (fgets(line, sizeof line, sizes))
        sscanf(line, "Anonymous: %ld", &kib);
    fclose(sizes);
    CHECK(kib > 0);
    return kib;
}

static usage usage_of(int process)
{
    usage used = {.mappings = count_characters(process, "maps", '\n'),
                  .private_kib = private_kib_of(process),
                  .children = count_characters(process, "children", ' ')};
    char path[64];
    glob_t descriptors;

    snprintf(path, sizeof path, "/proc/%d/fd/*", process);
    CHECK_EQUAL(glob(path, 0, NULL, &descriptors), 0);
    used.descriptors = descriptors.gl_pathc;
    globfree(&descriptors);
    return used;
}

#define CHECK_GROWTH(field, allowed)                                         \
    do {                                                                     \
        if (after.field > before.field + (allowed))                          \
            FAIL(#field " grew from %ld to %ld", before.field, after.field); \
    } while (0)

/* The last children may still be on their way out, each with some of the launcher's descriptors. */
static void check_growth(int process, usage before, bool sanitized)
{
    usage after = usage_of(process);
    for (double end = MPI_Wtime() + SECONDS_TO_SETTLE;
         (after.children > before.children || after.descriptors > before.descriptors) && MPI_Wtime() < end;
         after = usage_of(process))
        usleep(10000);
    CHECK_GROWTH(children, 0);
    CHECK_GROWTH(descriptors, 0);
    if (sanitized)
        return;
    CHECK_GROWTH(mappings, 4);
    CHECK_GROWTH(private_kib, 256);
}

static int one_round(void)
{
    int launcher;
    MPI_Comm child = spawn_self(NULL, 1, MPI_COMM_WORLD);
    MPI_Bcast(&launcher, 1, MPI_INT, 0, child);
    check_traffic(child, 1, 100);
    MPI_Comm_disconnect(&child);
    return launcher;
}

static void be_child(MPI_Comm parent)
{
    int size;
    MPI_Comm_remote_size(parent, &size);
    MPI_Bcast(&(int){getppid()}, 1, MPI_INT, MPI_ROOT, parent);
    check_traffic(parent, size, 100);
    MPI_Comm_disconnect(&parent);
}

static void be_parent(int rounds, bool sanitized)
{
    int launcher = 0;
    for (int round = 0; round < WARM_UP; round++)
        launcher = one_round();
    usage_of(getpid()); /* measuring takes memory too, the first time */
    usage own = usage_of(getpid()), launchers = usage_of(launcher);
    for (int round = WARM_UP; round < rounds; round++)
        one_round();
    check_growth(getpid(), own, sanitized);
    check_growth(launcher, launchers, sanitized);
    puts("steady");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (parents() != MPI_COMM_NULL)
        be_child(parents());
    else
        be_parent(atoi(argv[1]), argc > 2);
    MPI_Finalize();
    return 0;
}
