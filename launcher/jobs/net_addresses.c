/* jobs/net_addresses.c: keeps network addresses, and the lookups that come before they are published. */
#include "jobs/net_addresses.h"

#include "jobs/pmi_socket.h"
#include "support/allocate.h"

#include <stdlib.h>

struct net_address {
    char *text; /* NULL until it is published */
    rank **askers;
    int asker_count;
};

/* NULL unless `member` has joined a world, and `number` is a rank. */
static struct net_address *net_address_of(const rank *member, long long number)
{
    job *owner = member->job;

    if (member->worlds_joined == 0 || number < 0 || number >= owner->size)
        return NULL;
    job_world *world = &owner->worlds[member->worlds_joined - 1];
    if (!world->net_addresses)
        world->net_addresses = allocate(owner->size, sizeof *world->net_addresses);
    return &world->net_addresses[number];
}

void net_addresses_publish(rank *owner, const char *line)
{
    struct net_address *net_address = net_address_of(owner, owner->number);

    if (!net_address)
        return;
    replace(&net_address->text, dn_pmi_find(line, "address"));
    while (net_address->asker_count > 0)
        rank_tell(net_address->askers[--net_address->asker_count], "rank=%d address=%s", owner->number,
                  net_address->text);
}

void net_addresses_look_up(rank *asker, const char *line)
{
    long long number = dn_pmi_number(line, "rank");
    struct net_address *net_address = net_address_of(asker, number);

    if (!net_address) {
        rank_tell(asker, "rc=1 msg=there is no such rank");
    } else if (net_address->text) {
        rank_tell(asker, "rank=%lld address=%s", number, net_address->text);
    } else {
        net_address->askers = grow(net_address->askers, net_address->asker_count, sizeof(rank *));
        net_address->askers[net_address->asker_count++] = asker;
    }
}

void net_addresses_free(job_world *world, int size)
{
    for (int i = 0; world->net_addresses && i < size; i++) {
        free(world->net_addresses[i].text);
        free(world->net_addresses[i].askers);
    }
    free(world->net_addresses);
}
