/* net_addresses.c: keeps network addresses, and the questions that come before them. */
#include "net_addresses.h"

#include "boot/pmi.h"
#include "server.h"

#include <stdlib.h>

struct net_address {
    char *text; /* NULL until it is published */
    rank **askers;
    int asker_count;
};

/* NULL unless `member` has joined a round, and `number` is a rank. */
static struct net_address *net_address_of(const rank *member, long long number)
{
    job *owner = member->job;

    if (member->rounds == 0 || number < 0 || number >= owner->size)
        return NULL;
    job_round *round = &owner->rounds[member->rounds - 1];
    if (!round->net_addresses)
        round->net_addresses = allocate(owner->size, sizeof *round->net_addresses);
    return &round->net_addresses[number];
}

void net_addresses_publish(rank *owner, const char *line)
{
    struct net_address *net_address = net_address_of(owner, owner->number);

    if (!net_address)
        return;
    replace(&net_address->text, dn_pmi_find(line, "card"));
    while (net_address->asker_count > 0)
        rank_tell(net_address->askers[--net_address->asker_count], "rank=%d card=%s", owner->number,
                  net_address->text);
}

void net_addresses_look_up(rank *asker, const char *line)
{
    long long number = dn_pmi_number(line, "rank");
    struct net_address *net_address = net_address_of(asker, number);

    if (!net_address) {
        rank_tell(asker, "rc=1 msg=there is no such rank");
    } else if (net_address->text) {
        rank_tell(asker, "rank=%lld card=%s", number, net_address->text);
    } else {
        net_address->askers = grow(net_address->askers, net_address->asker_count, sizeof(rank *));
        net_address->askers[net_address->asker_count++] = asker;
    }
}

void net_addresses_free(job_round *round, int size)
{
    for (int i = 0; round->net_addresses && i < size; i++) {
        free(round->net_addresses[i].text);
        free(round->net_addresses[i].askers);
    }
    free(round->net_addresses);
}
