/* Splitting a communicator: one allgather of colours and keys, and the rest is local. */
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "coll/coll.h"
#include "comm/create.h"

/* Once the choices of one colour are picked out, each holds its old rank in place of the colour. */
typedef struct {
    union {
        int color, rank;
    };
    int key;
} split_choice;

/* Up to this many choices stay on the stack, and are sorted by insertion. */
enum { FEW = 16 };

static int compare_choices(const void *first, const void *second)
{
    const split_choice *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->rank - b->rank;
}

static bool is_sorted(const split_choice *choices, int count)
{
    for (int i = 1; i < count; i++)
        if (choices[i - 1].key > choices[i].key)
            return false;
    return true;
}

static void sort_choices(split_choice *choices, int count)
{
    if (count > FEW) {
        qsort(choices, (size_t)count, sizeof *choices, compare_choices);
        return;
    }
    for (int i = 1; i < count; i++) {
        split_choice moving = choices[i];
        int place = i;
        for (; place > 0 && choices[place - 1].key > moving.key; place--)
            choices[place] = choices[place - 1];
        choices[place] = moving;
    }
}

typedef enum { ANYWHERE, ON_THIS_NODE } split_reach;

static dn_group *group_of_color(const dn_comm *comm, split_choice *choices, int color, split_reach reach)
{
    int count = 0;
    for (int rank = 0; rank < comm->peer_count; rank++)
        if (choices[rank].color == color && color != MPI_UNDEFINED &&
            (reach == ANYWHERE ||
             dn_name_node(dn_comm_peer_name(comm, rank)) == dn_name_node(dn_this_peer->name)))
            choices[count++] = (split_choice){.rank = rank, .key = choices[rank].key};
    bool keeps_order = is_sorted(choices, count);
    if (!keeps_order)
        sort_choices(choices, count);

    /* Sharing the group also shares what collectives have worked out about it. */
    if (count == comm->peer_count && keeps_order)
        return dn_group_retain(comm->peer_group);
    dn_group_builder group = {.capacity = count};
    for (int i = 0; i < count; i++)
        dn_group_add(&group, dn_comm_peer_name(comm, choices[i].rank));
    return dn_group_finish(&group, comm->session);
}

/* Those of the communicator's peers that chose this process's colour, in the order of their keys. */
static int gather_group(dn_comm *comm, split_choice mine, split_reach reach, dn_group **group)
{
    split_choice few[FEW];
    split_choice *all = comm->peer_count <= FEW ? few : dn_allocate((size_t)comm->peer_count * sizeof *all);
    dn_buffer send = dn_bytes(&mine, sizeof mine), receive = dn_bytes(all, sizeof mine);
    int code = dn_allgather(&send, &receive, comm, DN_BLOCKING);
    *group = code == MPI_SUCCESS ? group_of_color(comm, all, mine.color, reach) : &dn_group_empty;
    if (all != few)
        free(all);
    return code;
}

static int split(dn_comm *comm, int color, int key, split_reach reach, dn_comm **result)
{
    if (color < 0 && color != MPI_UNDEFINED)
        return dn_error(MPI_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or not negative", color);

    dn_context context = dn_context_derive(dn_comm_next_context(comm), (uint64_t)color);
    if (reach == ON_THIS_NODE)
        context = dn_context_derive(context, dn_name_node(dn_this_peer->name));
    split_choice mine = {.color = color, .key = key};
    dn_group *group = NULL, *remote = NULL;
    int code = gather_group(comm->local ? comm->local : comm, mine, reach, &group);
    if (code == MPI_SUCCESS && comm->local)
        code = gather_group(comm, mine, reach, &remote);

    if (group->size > 0 && (!remote || remote->size > 0)) {
        *result = dn_comm_new(group, remote, context, comm);
        return code;
    }
    *result = NULL;
    dn_group_release(group);
    if (remote)
        dn_group_release(remote);
    return code;
}

int dn_comm_split(dn_comm *comm, int color, int key, dn_comm **result)
{
    return split(comm, color, key, ANYWHERE, result);
}

int dn_comm_split_nodes(dn_comm *comm, int color, int key, dn_comm **result)
{
    return split(comm, color, key, ON_THIS_NODE, result);
}
