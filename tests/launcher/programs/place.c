/* Prints where the engine finds this rank, then finalizes and checks every address. It uses no transport.
 * Rank 0 is the last to publish. With "late", only it checks them, after the others have had time to exit.
 * With a number, only that many addresses are checked. */
#include "check.h"

#include "boot/boot.h"

#include <dlfcn.h>
#include <inttypes.h>

#define ENGINE(name) (*(__typeof__(name) *)dlsym(engine, #name))

static void *engine;

static void check_address(int owner)
{
    char address[DN_NET_ADDRESS_SIZE], expected[DN_NET_ADDRESS_SIZE] = {0};

    memset(address, 1, sizeof address);
    memset(expected, 0xff - owner, owner % 2 ? DN_NET_ADDRESS_SIZE : 3);
    for (bool found = false; !found; usleep(found ? 0 : 1000))
        CHECK_EQUAL(ENGINE(dn_boot_lookup)(owner, address, &found), MPI_SUCCESS);
    CHECK(memcmp(address, expected, DN_NET_ADDRESS_SIZE) == 0);
}

static void check_index(int rank)
{
    int node = ENGINE(dn_boot_node_of)(rank), lower = 0;
    for (int other = 0; other < rank; other++)
        lower += ENGINE(dn_boot_node_of)(other) == node;
    CHECK_EQUAL(ENGINE(dn_boot_local_rank)(rank), node == ENGINE(dn_boot).node ? lower : -1);
}

int main(int argc, char **argv)
{
    int initialized;
    MPI_Initialized(&initialized);
    engine = dlopen("libdunlin.so", RTLD_NOW | RTLD_NOLOAD);
    CHECK(engine);
    if (ENGINE(dn_boot_start)() != MPI_SUCCESS)
        FAIL("%s", ((const char *(*)(void))dlsym(engine, "dn_error_detail"))());

    const dn_boot_job *job = &ENGINE(dn_boot);
    char address[DN_NET_ADDRESS_SIZE];
    memset(address, 0xff - job->rank, sizeof address);
    if (job->rank == 0)
        usleep(100 * 1000);
    CHECK_EQUAL(ENGINE(dn_boot_publish)(address, job->rank % 2 ? DN_NET_ADDRESS_SIZE : 3), MPI_SUCCESS);
    CHECK_EQUAL(ENGINE(dn_boot_local_rank)(job->rank), job->local_rank);
    printf("%d of %d: local %d of %d, machines ", job->rank, job->size, job->local_rank, job->local_size);
    for (int rank = 0; rank < job->size; rank++) {
        printf("%d", ENGINE(dn_boot_node_of)(rank));
        CHECK_EQUAL(ENGINE(dn_boot_local_rank)(rank) >= 0, ENGINE(dn_boot_node_of)(rank) == job->node);
        check_index(rank);
    }
    printf("; %" PRIx64 " %" PRIx64 " %" PRIx64 "\n", job->job, job->secret[0], job->secret[1]);

    bool late = argc > 1 && strcmp(argv[1], "late") == 0;
    ENGINE(dn_boot_set_active)(false);
    if (late && job->rank == 0)
        usleep(300 * 1000);
    int checked = argc > 1 && !late ? atoi(argv[1]) : job->size;
    for (int rank = 0; rank < checked && (!late || job->rank == 0); rank++)
        check_address(rank);
    return 0;
}
