/* boot/neighbours.c: finds which ranks share a node, from names in another launcher's store. */
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "boot/launchers.h"
#include "topology/node.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NEIGHBOUR_KEY "dunlin-neighbour"

typedef struct {
    dn_map_entry entry;
    int first_rank;
    char name[];
} named_host;

/* The first rank that was seen on the host of this name, which may be `rank` itself. */
static int first_rank_on(dn_map *known, const char *name, int rank)
{
    uint64_t key = dn_hash_text(name);

    for (dn_map_entry *each = dn_map_find(known, key); each; each = dn_map_find_next(each))
        if (strcmp(dn_container_of(each, named_host, entry)->name, name) == 0)
            return dn_container_of(each, named_host, entry)->first_rank;
    named_host *added = dn_allocate(sizeof *added + strlen(name) + 1);
    added->first_rank = rank;
    strcpy(added->name, name);
    dn_map_add(known, &added->entry, key);
    return rank;
}

static void forget_host(dn_map_entry *entry, void *unused)
{
    (void)unused;
    free(dn_container_of(entry, named_host, entry));
}

int dn_neighbours_locate(const dn_store *store, const char *key, int size, int hosts[])
{
    dn_map known = {0};
    dn_boot_text name;
    int code = MPI_SUCCESS;

    for (int rank = 0; rank < size && (code = store->get(rank, key, name)) == MPI_SUCCESS; rank++)
        hosts[rank] = first_rank_on(&known, name, rank);
    dn_map_visit(&known, forget_host, NULL);
    dn_map_clear(&known);
    return code;
}

/* The nearest lower rank on this node, or -1. */
static int find_neighbour(const dn_store *store, int rank, int *neighbour)
{
    dn_boot_text own, other;

    snprintf(own, sizeof own, "%" PRIx64, dn_node_identity());
    dn_try(store->put(DN_NODE_KEY, own));
    dn_try(store->fence());
    for (*neighbour = rank - 1; *neighbour >= 0; --*neighbour) {
        dn_try(store->get(*neighbour, DN_NODE_KEY, other));
        if (strcmp(own, other) == 0)
            break;
    }
    return MPI_SUCCESS;
}

/* Following the chain of neighbours spares all but the leader a look at every lower rank. */
int dn_neighbours_find_leader(const dn_store *store, int rank, int *leader)
{
    dn_boot_text text;
    int neighbour;

    dn_try(find_neighbour(store, rank, &neighbour));
    snprintf(text, sizeof text, "%d", neighbour);
    dn_try(store->put(NEIGHBOUR_KEY, text));
    dn_try(store->fence());
    for (*leader = rank; neighbour >= 0 && neighbour < *leader; neighbour = atoi(text)) {
        *leader = neighbour;
        dn_try(store->get(neighbour, NEIGHBOUR_KEY, text));
    }
    return MPI_SUCCESS;
}
