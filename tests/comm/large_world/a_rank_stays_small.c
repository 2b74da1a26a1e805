/* A rank's memory follows what it uses, and not the size of its job. */
#include <sys/prctl.h>

#include "check.h"
#include "heap.h"
#include "transport/fabric/connection.h"
#include "world.h"

enum { NEIGHBORS = 6, COMMS = 10, WINDOWS = 10, MOST_KIB = 4096 };

static int neighbors[NEIGHBORS];
static long kib_at_start;

/* Resident memory, private or shared, and page tables. The pages of the libraries' files are left out. */
static long kib_in_use(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long total = 0;
    while (fgets(line, sizeof line, status))
        if (strstr(line, "RssAnon:") || strstr(line, "RssShmem:") || strstr(line, "VmPTE:"))
            total += atol(strchr(line, ':') + 1);
    fclose(status);
    return total;
}

/* The heap also counts what has been allocated and never touched. The room that is posted for TCP's long
 * packets is the same in any job, and counts only as far as it is resident. */
static void check_memory(const char *after)
{
    size_t for_long_packets = DN_TCP_RECEIVES * (dn_largest_arrival() - DN_LARGEST_PAYLOAD);
    long resident = kib_in_use() - kib_at_start, allocated = (long)(heap_in_use() - for_long_packets) / 1024;
    printf("%5ld KiB resident, %5ld KiB allocated and %2d connections after %s\n", resident, allocated,
           count_contacts(), after);
    if (resident >= MOST_KIB || allocated >= MOST_KIB)
        FAIL("after %s, expected both under %d KiB", after, MOST_KIB);
}

static MPI_Comm make_grid(void)
{
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, 3, (int[]){50, 50, 40}, (int[]){1, 1, 1}, 0, &grid);
    for (int i = 0; i < NEIGHBORS; i += 2)
        MPI_Cart_shift(grid, i / 2, 1, &neighbors[i], &neighbors[i + 1]);
    return grid;
}

static void exchange_messages(MPI_Comm comm)
{
    for (int i = 0; i < NEIGHBORS; i++) {
        int received;
        MPI_Status status;
        MPI_Sendrecv(&neighbors[i], 1, MPI_INT, neighbors[i], 0, &received, 1, MPI_INT, MPI_ANY_SOURCE, 0,
                     comm, &status);
        CHECK_EQUAL(status.MPI_SOURCE, neighbors[i]);
        CHECK_EQUAL(received, neighbors[i]);
    }
    int greatest;
    MPI_Allreduce(&(int){42}, &greatest, 1, MPI_INT, MPI_MAX, comm);
    CHECK_EQUAL(greatest, 42);
}

/* Each neighbour does what this rank does, and so puts its own rank here. */
static void exchange_puts(MPI_Win window, const int *halo)
{
    MPI_Win_fence(0, window);
    for (int i = 0; i < NEIGHBORS; i++)
        MPI_Put(&neighbors[i], 1, MPI_INT, neighbors[i], i, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    for (int i = 0; i < NEIGHBORS; i++)
        CHECK_EQUAL(halo[i], neighbors[i]);
}

/* Every other one is allocated. */
static MPI_Win make_window(int number, MPI_Comm comm)
{
    static int halos[WINDOWS][NEIGHBORS];
    int *halo = halos[number];
    MPI_Win window;
    if (number % 2)
        MPI_Win_allocate(sizeof *halos, sizeof(int), MPI_INFO_NULL, comm, &halo, &window);
    else
        MPI_Win_create(halo, sizeof *halos, sizeof(int), MPI_INFO_NULL, comm, &window);
    exchange_puts(window, halo);
    return window;
}

/* ---- Other calls that must keep nothing for each rank ---- */

static int translate(MPI_Group from, int rank, MPI_Group to)
{
    int result;
    MPI_Group_translate_ranks(from, 1, &rank, to, &result);
    return result;
}

static void hold_many_groups(MPI_Group world)
{
    enum { GROUPS = 100 };
    MPI_Group groups[GROUPS][2];
    for (int i = 0; i < GROUPS; i++) {
        MPI_Group_range_incl(world, 1, (int[][3]){{WORLD_SIZE - 1 - i, 0, -2}}, &groups[i][0]);
        CHECK_EQUAL(translate(world, WORLD_SIZE - 1 - i - 2000, groups[i][0]), 1000);
        CHECK_EQUAL(translate(world, WORLD_SIZE - 2 - i, groups[i][0]), MPI_UNDEFINED);
        MPI_Group_excl(world, 2, (int[]){WORLD_SIZE - 1, 0}, &groups[i][1]);
        CHECK_EQUAL(translate(groups[i][1], i, world), i + 1);
    }
    check_memory("200 large groups");
    for (int i = 0; i < GROUPS; i++) {
        MPI_Group_free(&groups[i][0]);
        MPI_Group_free(&groups[i][1]);
    }
}

/* The slice has, in their order, the ranks that differ from this one only in the kept dimensions. */
static void check_slice(MPI_Comm grid, const int keep[3], MPI_Group world)
{
    MPI_Comm slice;
    MPI_Group members;
    int own[3], its[3], found = 0, size;
    MPI_Cart_sub(grid, keep, &slice);
    MPI_Comm_group(slice, &members);
    MPI_Cart_coords(grid, REAL_RANK, 3, own);
    for (int rank = 0; rank < WORLD_SIZE; rank++) {
        MPI_Cart_coords(grid, rank, 3, its);
        if ((keep[0] || its[0] == own[0]) && (keep[1] || its[1] == own[1]) && (keep[2] || its[2] == own[2]))
            CHECK_EQUAL(translate(world, rank, members), found++);
    }
    MPI_Group_size(members, &size);
    CHECK_EQUAL(size, found);
    MPI_Group_free(&members);
    MPI_Comm_free(&slice);
}

static void make_other_objects(MPI_Comm grid)
{
    MPI_Group world, of_session;
    MPI_Session session;
    int comparison;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &of_session);
    MPI_Group_compare(world, of_session, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);
    hold_many_groups(of_session);
    MPI_Group_free(&of_session);
    MPI_Session_finalize(&session);
    for (int kept = 0; kept < 8; kept++)
        check_slice(grid, (int[]){kept & 4, kept & 2, kept & 1}, world);
    MPI_Group_free(&world);

    MPI_Comm graph, part;
    int sources, destinations, weighted;
    MPI_Dist_graph_create(grid, 1, (int[]){REAL_RANK}, (int[]){NEIGHBORS}, neighbors, MPI_UNWEIGHTED,
                          MPI_INFO_NULL, 0, &graph);
    MPI_Dist_graph_neighbors_count(graph, &sources, &destinations, &weighted);
    CHECK(sources == NEIGHBORS && destinations == NEIGHBORS);
    MPI_Comm_split(graph, 0, 0, &part);
    MPI_Comm_compare(part, grid, &comparison);
    CHECK_EQUAL(comparison, MPI_CONGRUENT);
    MPI_File file;
    CHECK_EQUAL(MPI_File_open(part, "/proc/self/exe", MPI_MODE_RDONLY, MPI_INFO_NULL, &file), MPI_SUCCESS);
    check_memory("a graph, a split and a file");
    MPI_File_close(&file);
    MPI_Comm_free(&part);
    MPI_Comm_free(&graph);
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* or the figure would depend on the machine's settings */
    start_launcher(atoi(argv[1]));
    start_absent_ranks();
    kib_at_start = kib_in_use();

    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_EQUAL(size, WORLD_SIZE);
    check_memory("MPI_Init");

    MPI_Comm grid = make_grid(), comms[COMMS];
    for (int i = 0; i < COMMS; i++) {
        MPI_Comm_dup(grid, &comms[i]);
        exchange_messages(comms[i]);
    }
    check_memory("ten communicators");

    MPI_Win windows[WINDOWS];
    for (int i = 0; i < WINDOWS; i++)
        windows[i] = make_window(i, comms[i]);
    check_memory("ten windows");
    make_other_objects(grid);

    for (int i = 0; i < WINDOWS; i++)
        MPI_Win_free(&windows[i]);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_disconnect(&comms[i]);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    check_memory("MPI_Finalize");
}
