/* machines: 1+1 */
/* A provider that caches registrations must notice when an address gets other pages, however that is done. */
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>

#include "../p2p/pattern.h"

enum { BYTES = 512 << 10, FLAGS = MAP_PRIVATE | MAP_ANONYMOUS, ACCESS = PROT_READ | PROT_WRITE };

static void keep(void *place)
{
    (void)place;
}

static void map_over(void *place)
{
    CHECK(mmap(place, BYTES, ACCESS, FLAGS | MAP_FIXED, -1, 0) == place);
}

/* As the runtimes of some languages do. */
static void map_over_past_the_c_library(void *place)
{
    CHECK(syscall(SYS_mmap, place, BYTES, ACCESS, FLAGS | MAP_FIXED, -1, 0) == (long)place);
}

static void discard(void *place)
{
    CHECK_EQUAL(syscall(SYS_madvise, place, BYTES, MADV_DONTNEED), 0);
}

static void discard_a_part(void *place)
{
    CHECK_EQUAL(madvise((char *)place + BYTES / 2, BYTES / 4, MADV_DONTNEED), 0);
}

static void move_other_pages_in(void *place)
{
    void *other = mmap(NULL, BYTES, ACCESS, FLAGS | MAP_POPULATE, -1, 0);
    CHECK(mremap(other, BYTES, BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place);
}

/* As realloc does. The new pages must not be left waiting for whoever watches the old ones. */
static void grow_and_shrink(void *place)
{
    char *grown = mremap(place, BYTES, 2 * BYTES, MREMAP_MAYMOVE);
    CHECK(grown != MAP_FAILED);
    CHECK_EQUAL(getrandom(grown + 2 * BYTES - 8, 8, 0),
                8); /* the kernel's first touch, and then this one's */
    memset(grown, 1, 2 * BYTES);
    CHECK_EQUAL(munmap(grown, 2 * BYTES), 0);
    map_over(place);
}

int main(void)
{
    static void (*const changes[])(void *) = {keep,
                                              keep,
                                              map_over,
                                              map_over_past_the_c_library,
                                              discard,
                                              discard_a_part,
                                              move_other_pages_in,
                                              grow_and_shrink};
    start();
    unsigned char *data = mmap(NULL, BYTES, ACCESS, FLAGS, -1, 0);
    for (int turn = 0; turn < (int)(sizeof changes / sizeof *changes); turn++) {
        changes[turn](data);
        if (rank == 0) {
            for (size_t i = 0; i < BYTES; i++)
                data[i] = pattern_byte(i, turn);
            MPI_Send(data, BYTES, MPI_BYTE, 1, 0, WORLD);
        } else {
            MPI_Recv(data, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
            check_pattern(data, 0, BYTES, turn);
        }
    }
    return MPI_Finalize();
}
