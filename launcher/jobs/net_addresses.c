/* jobs/net_addresses.c: keeps network addresses, and the lookups that come before they are published. */
#include "jobs/net_addresses.h"

#include "jobs/pmi_socket.h"
#include "support/allocate.h"

#include <stdlib.h>
#include <string.h>

struct net_address {
    char *text; /* NULL until it is published */
    rank **askers;
    int asker_count;
};

/* NULL unless there is such a world, and such a rank. */
static struct net_address *net_address_of(job *owner, int index, long long number)
{
    if (index < 0 || index >= owner->world_count || number < 0 || number >= owner->size)
        return NULL;
    job_world *world = &owner->worlds[index];
    if (!world->net_addresses)
        world->net_addresses = allocate(owner->size, sizeof *world->net_addresses);
    return &world->net_addresses[number];
}

void net_addresses_keep(job *owner, int world, const char *lines)
{
    for (char *text, *end; owner->local_size > 0 && (end = strchr(lines, '\n')); lines = end + 1) {
        long number = strtol(lines, &text, 10);
        struct net_address *net_address = net_address_of(owner, world, number);
        if (!net_address || net_address->text || text >= end)
            continue;
        net_address->text = needed(strndup(text + 1, end - text - 1));
        while (net_address->asker_count > 0)
            rank_tell(net_address->askers[--net_address->asker_count], "rank=%ld address=%s", number,
                      net_address->text);
    }
}

bool net_addresses_look_up(rank *asker, long long number)
{
    struct net_address *net_address = net_address_of(asker->job, asker->worlds_joined - 1, number);

    if (!net_address) {
        rank_tell(asker, "rc=1 msg=there is no such rank");
    } else if (net_address->text) {
        rank_tell(asker, "rank=%lld address=%s", number, net_address->text);
    } else {
        net_address->askers = grow(net_address->askers, net_address->asker_count, sizeof(rank *));
        net_address->askers[net_address->asker_count++] = asker;
        const rank *owner = job_rank(asker->job, number);
        return owner && !rank_is_remote(owner);
    }
    return true;
}

void net_addresses_free(job_world *world, int size)
{
    for (int i = 0; world->net_addresses && i < size; i++) {
        free(world->net_addresses[i].text);
        free(world->net_addresses[i].askers);
    }
    free(world->net_addresses);
    world->net_addresses = NULL;
}
