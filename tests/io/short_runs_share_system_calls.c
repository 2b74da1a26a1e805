/* Independent writes of many short runs, which all ranks make into the same pages at once. */
/* ranks: 1 3 */
/* fabric: none */
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "files.h"
#include "forbid.h"

enum { RUN = 120, RUNS = 20 * 1000, BYTES = RUN * RUNS, GAP = 0x55 };

static char data[BYTES];

static char byte_of(int writer, long index)
{
    return (char)(index % 251 + writer);
}

static long write_calls(void)
{
    long calls = 0;
    FILE *counts = fopen("/proc/thread-self/io", "r");
    if (counts) {
        CHECK_EQUAL(fscanf(counts, "rchar: %*d wchar: %*d syscr: %*d syscw: %ld", &calls), 1);
        fclose(counts);
    }
    return calls;
}

/* Each turn has a run of each rank, and then one that nobody writes. */
static MPI_File open_in_turns(MPI_Comm comm, const char *path)
{
    MPI_File file;
    MPI_Datatype run, turn;
    MPI_Type_contiguous(RUN, MPI_CHAR, &run);
    MPI_Type_create_resized(run, 0, RUN * (ranks + 1), &turn);
    MPI_Type_commit(&turn);
    MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    MPI_File_set_view(file, RUN * rank, MPI_CHAR, turn, "native", MPI_INFO_NULL);
    MPI_Type_free(&turn);
    MPI_Type_free(&run);
    return file;
}

/* The first half of the file is there already. Gives the number of calls that this rank's write took. */
static long write_and_check(void)
{
    long turn = RUN * (ranks + 1), size = turn * RUNS - RUN, old = size / 2;
    char *all = memset(malloc(size + 1), GAP, old);
    if (rank == 0) {
        int descriptor = creat("runs", 0600);
        CHECK(write(descriptor, all, old) == old && close(descriptor) == 0);
    }
    MPI_File file = open_in_turns(MPI_COMM_WORLD, "runs");
    long calls = write_calls();
    CHECK_ERROR(MPI_File_write(file, data, BYTES, MPI_CHAR, MPI_STATUS_IGNORE), MPI_SUCCESS);
    calls = write_calls() - calls;
    MPI_File_close(&file);

    CHECK_EQUAL(peek("runs", all, size + 1, 0), size);
    for (long at = 0; at < size; at++) {
        int writer = (int)(at % turn / RUN);
        CHECK_EQUAL(all[at], writer < ranks ? byte_of(writer, at / turn * RUN + at % RUN)
                             : at < old     ? GAP
                                            : 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || unlink("runs") == 0);
    free(all);
    return calls;
}

/* On average these runs lie close together. */
static void holes_stay_holes(void)
{
    enum { CLUSTERS = 32, INTS = 1024, APART = 1 << 20 };
    MPI_File file = open_scratch();
    MPI_Datatype cluster, clusters;
    struct stat facts;
    MPI_Type_vector(INTS, 1, 2, MPI_INT, &cluster);
    MPI_Type_create_hvector(CLUSTERS, 1, APART, cluster, &clusters);
    MPI_Type_commit(&clusters);
    MPI_File_set_view(file, 0, MPI_INT, clusters, "native", MPI_INFO_NULL);
    MPI_File_write(file, data, CLUSTERS * INTS, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(stat("scratch", &facts), 0);
    if (facts.st_blocks * 512 > CLUSTERS * APART / 4)
        FAIL("a file of %d small clusters takes %ld bytes", CLUSTERS, (long)facts.st_blocks * 512);
    MPI_File_close(&file);
    MPI_Type_free(&clusters);
    MPI_Type_free(&cluster);
}

static bool is_mapped(const char *name)
{
    char line[1024];
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        found |= strstr(line, name) != NULL;
    fclose(maps);
    return found;
}

/* A mapping is kept from one write to the next. The second place lies across the end of one. */
static void writes_follow_a_truncation(void)
{
    enum { INTS = 10 * 1000 };
    static int back[INTS][2];
    MPI_File file = open_scratch();
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, sizeof *back, &spaced);
    MPI_Type_commit(&spaced);
    for (int round = 0; round < 4; round++) {
        off_t place = round < 2 ? 0 : (64 << 20) - 1002;
        MPI_File_set_size(file, 0);
        MPI_File_set_view(file, place, MPI_INT, spaced, "native", MPI_INFO_NULL);
        MPI_File_write(file, data + round, INTS, MPI_INT, MPI_STATUS_IGNORE);
        CHECK_EQUAL(peek("scratch", back, sizeof back, place), sizeof back - sizeof(int));
        for (int i = 0; i < INTS; i++)
            CHECK(memcmp(back[i], data + round + i * sizeof(int), sizeof(int)) == 0 && back[i][1] == 0);
    }
    MPI_File_close(&file);
    CHECK(!is_mapped("/scratch (deleted)"));
    MPI_Type_free(&spaced);
}

/* Only root can make a small disk. Its room ends within a mapping whose last byte has been written. */
static void full_disk(void)
{
    CHECK_EQUAL(mkdir("small", 0700), 0);
    if (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
        mount("none", "small", "tmpfs", 0, "size=1m") == 0) {
        MPI_Status status;
        MPI_File file = open_in_turns(MPI_COMM_SELF, "small/runs");
        long calls = write_calls();
        CHECK_ERROR(MPI_File_write(file, data, BYTES, MPI_CHAR, &status), MPI_ERR_NO_SPACE);
        CHECK(write_calls() - calls < 10);
        long written = count_of(&status, MPI_CHAR);
        CHECK(written > 0 && written <= (1 << 20) / 2);
        char last;
        CHECK_EQUAL(peek("small/runs", &last, 1, (written - 1) / RUN * 2 * RUN + (written - 1) % RUN), 1);
        CHECK_EQUAL(last, data[written - 1]);
        MPI_File_close(&file);
        CHECK_EQUAL(umount("small"), 0);
    }
    CHECK_EQUAL(rmdir("small"), 0);
}

int main(void)
{
    enum { EXT4 = 0xef53 };
    struct statfs system;
    enter(MPI_THREAD_SINGLE);
    for (long i = 0; i < BYTES; i++)
        data[i] = byte_of(rank, i);
    CHECK_EQUAL(statfs(".", &system), 0);
    long calls = write_and_check();
    if (system.f_type == EXT4 && calls > 10)
        FAIL("a write of %d runs took %ld system calls", RUNS, calls);
    if (ranks == 1 && system.f_type == EXT4)
        holes_stay_holes();
    if (ranks == 1) {
        writes_follow_a_truncation();
        full_disk();
    }
    forbid(SYS_process_vm_readv);
    write_and_check();
    return leave();
}
