/* Spawns as often as its argument says, and checks that neither it nor its launcher grows. */
#include "../family.h"

#include <glob.h>

enum { WARM_UP = 20 };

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

static usage usage_of(int process)
{
    usage used = {.mappings = count_characters(process, "maps", '\n'),
                  .children = count_characters(process, "children", ' ')};
    char path[64];
    glob_t descriptors;

    snprintf(path, sizeof path, "/proc/%d/fd/*", process);
    CHECK_EQUAL(glob(path, 0, NULL, &descriptors), 0);
    used.descriptors = descriptors.gl_pathc;
    globfree(&descriptors);

    snprintf(path, sizeof path, "/proc/%d/statm", process);
    FILE *pages = fopen(path, "r");
    long resident, shared;
    CHECK_EQUAL(fscanf(pages, "%*d %ld %ld", &resident, &shared), 2);
    fclose(pages);
    used.private_kib = (resident - shared) * getpagesize() / 1024;
    return used;
}

/* The last few children may still be on their way out, each with a handful of the launcher's descriptors. */
static void check_growth(int process, usage before, int stragglers, bool sanitized)
{
    usage after = usage_of(process);
    for (int tries = 0; tries < 1000 && after.children > before.children + stragglers; tries++) {
        usleep(10000);
        after = usage_of(process);
    }
    CHECK(after.children <= before.children + stragglers);
    CHECK(after.descriptors <= before.descriptors + 8 * stragglers);
    CHECK(sanitized || after.mappings <= before.mappings + 4);
    CHECK(sanitized || after.private_kib <= before.private_kib + 256);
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
    check_growth(getpid(), own, 0, sanitized);
    check_growth(launcher, launchers, 2, sanitized);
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
