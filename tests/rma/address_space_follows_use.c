/* ranks: 6 */
/* fabric: none */
/* profile: none */
/* A large allocated window maps only the parts in use, and limits of the process give clear errors. */
#include "descriptors.h"
#include "windows.h"

#include <sys/resource.h>

/* Parts do not start at pages. The slack is less than a part, and more than the 8 MiB of each rank that
 * messages and collectives may map at any time. */
enum { PART = (96 << 20) + 1000, SLACK = 72 << 20 };

static int rank, size;

static rlim_t address_space(void)
{
    char pages[64] = "";
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(fgets(pages, sizeof pages, statm));
    fclose(statm);
    return strtoull(pages, NULL, 10) * (rlim_t)getpagesize();
}

/* Gives the one before. */
static rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    CHECK_EQUAL(setrlimit(resource, &(struct rlimit){value, limit.rlim_max}), 0);
    return limit.rlim_cur;
}

static void check_limit_is_named(int code, const char *limit)
{
    char words[MPI_MAX_ERROR_STRING];
    CHECK_ERROR(code, MPI_ERR_NO_MEM);
    MPI_Error_string(code, words, &(int){0});
    if (!strstr(words, limit))
        FAIL("the error is \"%s\", expected it to name %s", words, limit);
}

static int put_last_int(int target, MPI_Win win)
{
    return MPI_Put(&rank, 1, MPI_INT, target, PART - sizeof rank, 1, MPI_INT, win);
}

static void room_for_two_parts_is_enough(void)
{
    rlim_t before = set_limit(RLIMIT_AS, address_space() + 2 * (rlim_t)PART + SLACK);
    MPI_Win win;
    int *mine, next = (rank + 1) % size, far = (rank + 2) % size;
    check_limit_is_named(MPI_Win_allocate_shared(PART, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win),
                         "ulimit -v");
    CHECK_ERROR(MPI_Win_allocate(PART, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win), MPI_SUCCESS);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);

    MPI_Win_lock_all(0, win);
    CHECK_ERROR(put_last_int(next, win), MPI_SUCCESS);
    check_limit_is_named(put_last_int(far, win), "ulimit -v");
    MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(mine[PART / sizeof(int) - 1], (rank + size - 1) % size);

    set_limit(RLIMIT_AS, before);
    int *theirs;
    MPI_Aint bytes;
    CHECK_ERROR(MPI_Win_shared_query(win, far, &bytes, &(int){0}, &theirs), MPI_SUCCESS);
    CHECK_EQUAL(bytes, PART);
    CHECK_EQUAL(theirs[PART / sizeof(int) - 1], next);
    MPI_Win_free(&win);
}

static void file_size_limit_is_an_error(void)
{
    MPI_Win win;
    void *mine;
    rlim_t before = set_limit(RLIMIT_FSIZE, rank == 1 ? 2 * (rlim_t)PART : (rlim_t)(size + 1) * PART);
    check_limit_is_named(MPI_Win_allocate(PART, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win), "ulimit -f");
    CHECK_ERROR(MPI_Win_allocate(PART / size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win), MPI_SUCCESS);
    MPI_Win_free(&win);
    set_limit(RLIMIT_FSIZE, before);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    file_size_limit_is_an_error();
    int descriptors = count_descriptors();
    rlim_t before = address_space();
    room_for_two_parts_is_enough();
    CHECK_EQUAL(count_descriptors(), descriptors);
    CHECK(address_space() < before + SLACK);
    MPI_Finalize();
}
