#include "comm/meeting.h"

#include <string.h>

#include "base/error.h"
#include "object/errhandler.h"
#include "p2p/p2p.h"

dn_context dn_meeting_place(const dn_comm *comm, int tag)
{
    /* The parent derives its other contexts from small numbers, so the inverted tag collides with none. */
    return dn_context_derive(comm->context, ~(uint64_t)tag);
}

int dn_meeting_named(const char *tag, const dn_errhandler *errhandler, dn_context *place)
{
    dn_try(dn_errhandler_check(errhandler, DN_KIND_COMM));
    if (strlen(tag) > MPI_MAX_STRINGTAG_LEN)
        return dn_error(MPI_ERR_ARG, "stringtag has %zu characters, but may have %d", strlen(tag),
                        MPI_MAX_STRINGTAG_LEN);
    *place = 0;
    for (; *tag; tag++)
        *place = dn_context_derive(*place, (unsigned char)*tag);
    return MPI_SUCCESS;
}

int dn_meeting_conclude(int code, const dn_info *info, dn_errhandler *errhandler, dn_comm *result)
{
    if (code != MPI_SUCCESS) {
        dn_error_blame_handler(errhandler, DN_KIND_COMM);
        return code;
    }
    if (!result)
        return MPI_SUCCESS;
    dn_comm_set_info(result, info);
    return dn_scope_set_errhandler(&result->scope, errhandler);
}

/* A member's place in a binary tree, in which node n has the children 2n + 1 and 2n + 2. A relative that it
 * does not have is MPI_PROC_NULL. */
typedef struct {
    int parent, children[2];
} relatives;

static relatives relatives_in(const dn_comm *meeting, int root)
{
    int size = meeting->size, node = (meeting->rank - root + size) % size;
    relatives found = {.parent = node > 0 ? ((node - 1) / 2 + root) % size : MPI_PROC_NULL};
    for (int i = 0, child = 2 * node + 1; i < 2; i++, child++)
        found.children[i] = child < size ? (child + root) % size : MPI_PROC_NULL;
    return found;
}

int dn_meeting_assemble(dn_comm *meeting, int root)
{
    dn_buffer nothing = dn_bytes(NULL, 0);
    relatives tree = relatives_in(meeting, root);
    for (int i = 0; i < 2; i++)
        dn_try(dn_receive(&nothing, tree.children[i], 0, meeting, NULL));
    return dn_send(&nothing, tree.parent, 0, meeting);
}

int dn_meeting_announce(dn_comm *meeting, int root, dn_context *context)
{
    dn_buffer buffer = dn_bytes(context, sizeof *context);
    relatives tree = relatives_in(meeting, root);
    dn_try(dn_receive(&buffer, tree.parent, 0, meeting, NULL));
    for (int i = 0; i < 2; i++)
        dn_try(dn_send(&buffer, tree.children[i], 0, meeting));
    return MPI_SUCCESS;
}

int dn_meeting_swap(dn_comm *meeting, int partner, const void *mine, size_t my_size, void *theirs,
                    size_t their_size)
{
    dn_buffer send = dn_bytes(mine, my_size), receive = dn_bytes(theirs, their_size);
    return dn_exchange(&send, partner, 0, &receive, partner, 0, meeting, NULL);
}
