/* call/greeting.c: opening a link. The merge and the greeting are the same in every version of the protocol,
 * so that two versions can tell each other apart. Every process sees every greeting and draws the same
 * conclusion. */
#include "link.h"

#include <stdlib.h>

typedef struct {
    uint64_t protocol, side, failed, catalogue_hash;
} greeting;

enum { GREETING_WORDS = sizeof(greeting) / sizeof(uint64_t) };
enum { MOST_BROADCAST = 1 << 30 };

/* FNV-1a. */
static uint64_t hash(const dn_bytes *bytes)
{
    uint64_t state = 0xcbf29ce484222325U;
    for (size_t i = 0; i < bytes->size; i++)
        state = (state ^ bytes->data[i]) * 0x100000001b3U;
    return state;
}

static bool broadcast(const dn_link *link, int root, dn_bytes *bytes)
{
    uint64_t size = bytes->size;
    MPI_Bcast(&size, 1, MPI_UINT64_T, root, link->comm);
    if (size > MOST_BROADCAST)
        return false;
    if (size > bytes->size)
        dn_bytes_reserve(bytes, size - bytes->size);
    bytes->size = size;
    if (size > 0)
        MPI_Bcast(bytes->data, (int)size, MPI_BYTE, root, link->comm);
    return true;
}

static dunlin_failure *share_failure(const dn_link *link, int root, dn_bytes *own)
{
    dunlin_failure *list = NULL;
    if (!broadcast(link, root, own) || !dn_failure_read(dn_bytes_cursor(own), &list) || !list)
        return dn_failure(DUNLIN_BAD_PROTOCOL, "another process failed, and its reason cannot be read");
    return list;
}

static dunlin_failure *check_greetings(const dn_link *link, const greeting *greetings, int size,
                                       dn_bytes *own)
{
    for (int rank = 0; rank < size; rank++)
        if (greetings[rank].protocol != DUNLIN_CALL_PROTOCOL)
            return dn_failure(DUNLIN_BAD_PROTOCOL, "this process speaks protocol %d, and another speaks %llu",
                              DUNLIN_CALL_PROTOCOL, (unsigned long long)greetings[rank].protocol);
    int servers = link->side == DUNLIN_SERVER ? link->address.receivers : link->address.senders;
    for (int rank = 0; rank < size; rank++)
        if (greetings[rank].side != (rank < servers ? DUNLIN_SERVER : DUNLIN_CLIENT))
            return dn_failure(DUNLIN_MISUSE,
                              "all of one group must serve, and all of the other must connect");
    for (int rank = 0; rank < size; rank++)
        if (greetings[rank].failed)
            return share_failure(link, rank, own);
    for (int rank = 1; rank < servers; rank++)
        if (greetings[rank].catalogue_hash != greetings[DN_HUB].catalogue_hash)
            return dn_failure(DUNLIN_DISAGREEMENT, "servers 0 and %d declare different methods", rank);
    return NULL;
}

static dunlin_failure *greet(const dn_link *link, dn_bytes *catalogue, dunlin_failure *own)
{
    int size = link->address.senders + link->address.receivers;
    greeting *greetings = dn_allocate((size_t)size, sizeof *greetings);
    MPI_Allgather(&(greeting){DUNLIN_CALL_PROTOCOL, link->side, own != NULL, hash(catalogue)}, GREETING_WORDS,
                  MPI_UINT64_T, greetings, GREETING_WORDS, MPI_UINT64_T, link->comm);

    dn_bytes reason = {0};
    dn_failure_write(&reason, dn_failure_at((dn_failure_origin){link->side, link->address.rank, ""}, own));
    dunlin_failure *failure = check_greetings(link, greetings, size, &reason);
    dn_bytes_free(&reason);
    free(greetings);
    if (!failure && !broadcast(link, DN_HUB, catalogue))
        return dn_failure(DUNLIN_BAD_PROTOCOL, "the servers' list of methods is longer than 1 GiB");
    return failure;
}

dunlin_failure *dn_link_locate(dn_link *link, MPI_Comm intercomm, dunlin_side side)
{
    int is_inter = false;
    if (intercomm != MPI_COMM_NULL)
        MPI_Comm_test_inter(intercomm, &is_inter);
    if (!is_inter)
        return dn_failure(DUNLIN_MISUSE,
                          "calls need an intercommunicator between the clients and the servers");

    *link = (dn_link){.comm = MPI_COMM_NULL, .side = side};
    MPI_Comm_rank(intercomm, &link->address.rank);
    MPI_Comm_size(intercomm, &link->address.receivers);
    MPI_Comm_remote_size(intercomm, &link->address.senders);
    link->first_remote = side == DUNLIN_SERVER ? link->address.receivers : 0;
    return NULL;
}

dunlin_failure *dn_link_open(dn_link *link, MPI_Comm intercomm, dn_bytes *catalogue, dunlin_failure *own)
{
    if (MPI_Intercomm_merge(intercomm, link->side == DUNLIN_CLIENT, &link->comm) != MPI_SUCCESS) {
        dunlin_failure_free(own);
        return dn_failure(DUNLIN_MISUSE, "MPI could not merge the intercommunicator");
    }
    MPI_Comm_set_errhandler(link->comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_name(link->comm, "dunlin/call");

    dunlin_failure *failure = greet(link, catalogue, own);
    if (failure)
        dn_link_close(link);
    return failure;
}
