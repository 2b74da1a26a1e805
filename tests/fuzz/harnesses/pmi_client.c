/* What a PMI launcher answers to a rank that joins its job, and then the network addresses that mpiexec
 * sends. */
#include "harness.h"

#include "boot/launchers.h"
#include "boot/pmi.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { SIZE = 6 };

static input answers;

/* Each read gets one line. */
ssize_t recv(int descriptor, void *bytes, size_t room, int flags)
{
    (void)descriptor;
    const uint8_t *newline = memchr(answers.data, '\n', answers.size);
    size_t size = newline ? (size_t)(newline + 1 - answers.data) : answers.size;
    input copy = answers;
    take_bytes(flags & MSG_PEEK ? &copy : &answers, bytes, size < room ? size : room);
    return (ssize_t)(size < room ? size : room);
}

ssize_t recvmsg(int descriptor, struct msghdr *message, int flags)
{
    message->msg_controllen = 0;
    return recv(descriptor, message->msg_iov->iov_base, message->msg_iov->iov_len, flags);
}

ssize_t sendmsg(int descriptor, const struct msghdr *message, int flags)
{
    (void)descriptor, (void)flags;
    return (ssize_t)message->msg_iov->iov_len;
}

/* The library checks that the descriptor is a socket. It is never connected. */
void harness_start(void)
{
    char number[16];
    snprintf(number, sizeof number, "%d", socket(AF_UNIX, SOCK_STREAM, 0));
    setenv("PMI_FD", number, true);
    setenv("PMI_RANK", "3", true);
    snprintf(number, sizeof number, "%d", SIZE);
    setenv("PMI_SIZE", number, true);
    int node_map = dn_node_map_make(&(dn_job_facts){.size = SIZE}, NULL, 0, NULL);
    REQUIRE(dn_boot_read_node_map(node_map, &(dn_boot_job){0}) == MPI_SUCCESS);
}

static void check_mapping(const dn_store *store, int own_rank, int leader)
{
    int hosts[SIZE];

    store->locate(SIZE, hosts);
    REQUIRE(hosts[leader] == hosts[own_rank]);
    for (int rank = 0; rank < SIZE; rank++)
        REQUIRE(hosts[rank] >= 0 && (rank >= leader || hosts[rank] != hosts[leader]));
}

bool harness_run(input bytes)
{
    const dn_store *store = &dn_pmi_store;
    dn_boot_job job;
    dn_boot_text text;
    unsigned char net_address[DN_NET_ADDRESS_SIZE];
    int leader;

    answers = bytes;
    if (store->open(&job, &leader) != MPI_SUCCESS)
        return false;
    if (leader >= 0)
        check_mapping(store, job.rank, leader);
    else if (dn_neighbours_find_leader(store, job.rank, &leader) != MPI_SUCCESS)
        return false;
    REQUIRE(leader >= 0 && leader <= job.rank);
    if (store->put("address", "00") != MPI_SUCCESS || store->fence() != MPI_SUCCESS ||
        store->get(0, "address", text) != MPI_SUCCESS)
        return false;
    dn_pmi_decode(text, net_address, sizeof net_address);
    return dn_mpiexec_seek_net_address(0) == MPI_SUCCESS && answers.size == 0;
}

#define OPENING                                                  \
    "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0\n" \
    "cmd=appnum rc=0 appnum=0\n"                                 \
    "\n"                                                         \
    "cmd=universe_size rc=0 size=-1\n"                           \
    "cmd=my_kvsname rc=0 kvsname=kvs_1\n"
#define FENCE "cmd=put_result rc=0 msg=success\ncmd=barrier_out\n"
#define NODE "cmd=get_result rc=0 value=elsewhere\n"
#define EXCHANGE FENCE "cmd=get_result rc=0 value=0az041b2c\n\nrank=0 address=0a1b\n"

void harness_seeds(void)
{
    SEED("blocks", true, OPENING "cmd=get_result rc=0 value=(vector,(0,2,2),(2,1,2))\n" EXCHANGE);
    SEED("nested", true, OPENING "cmd=get_result rc=0 value=(vector,[0,[(1,2,1)]x2]x3,4x2)\n" EXCHANGE);
    SEED("no mapping", true,
         OPENING "cmd=get_result rc=-1 msg=key_not_found\n" FENCE NODE NODE NODE FENCE EXCHANGE);
    SEED("refusal", false, "cmd=response_to_init rc=-1 msg=no such version\n");
    SEED("early end", false, OPENING);
}
