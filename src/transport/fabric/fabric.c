/* transport/fabric/fabric.c: starting the network, one round of its work, and sleeping on it. */
#include <poll.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "boot/boot.h"
#include "transport/fabric/connection.h"

_Static_assert(sizeof(dn_net_address) <= DN_NET_ADDRESS_SIZE, "the launcher can carry a network address");

/* Rails that no connection uses, and the watch, are looked at once in this many rounds, and after each sleep.
 */
enum { ROUNDS_BETWEEN_FULL_LOOKS = 32 };

/* When nothing would wake the process: the provider has no descriptor, or has said to try again. */
#define POLLING_NAP DN_MILLISECOND

dn_net_address dn_this_net_address;
dn_fabric_user dn_fabric_above;
bool dn_fabric_has_news;

static unsigned rounds;
static dn_wake_socket wake_socket;

int dn_fabric_start(dn_fabric_user user)
{
    if (!dn_ofi_open)
        return dn_error(MPI_ERR_OTHER, "this Dunlin cannot reach other machines: install libfabric's headers "
                                       "(libfabric-dev on Debian), and build it again");
    dn_name name = dn_this_peer->name;
    dn_net_address net_address = {.name = name,
                                  .key = dn_boot.secret[0] + dn_hash_pair(dn_boot.secret[1], name),
                                  .node = dn_name_node(name),
                                  .job_size = (uint32_t)dn_boot.size};
    gethostname(net_address.host, sizeof net_address.host - 1);
    dn_try(dn_ofi_open(&net_address));
    dn_try(dn_wake_socket_open(&wake_socket));
    dn_this_net_address = net_address;
    dn_fabric_above = user;
    dn_receives_start();
    return dn_multi_node && dn_boot.size > 1
               ? dn_boot_publish(&net_address, dn_net_address_size(&net_address))
               : MPI_SUCCESS;
}

bool dn_fabric_advance(void)
{
    bool looks_at_all = rounds++ % ROUNDS_BETWEEN_FULL_LOOKS == 0 || !dn_rails_in_use;
    dn_burst_round_begin();
    for (int rail = 0; rail < dn_this_net_address.rails; rail++)
        if (looks_at_all || dn_rails_in_use & 1U << rail)
            dn_ofi_poll(rail);
    dn_burst_round_end();
    dn_receives_advance();
    dn_connections_do_work();
    if (looks_at_all)
        dn_watch();
    bool news = dn_fabric_has_news;
    dn_fabric_has_news = false;
    return news;
}

uint64_t dn_fabric_balance(void)
{
    uint64_t balance = dn_transfers_unfinished;
    dn_list_each (link, &dn_connections) {
        const dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (!dn_connection_has_ended(connection))
            balance +=
                dn_connection_has_backlog(connection) +
                connection->put * dn_hash_pair(dn_this_net_address.name, connection->net_address.name) -
                connection->taken * dn_hash_pair(connection->net_address.name, dn_this_net_address.name);
    }
    return balance;
}

/* A connection that has long been waiting to open is tried seldom, and need not keep the process awake. */
static int64_t time_to_next_work(void)
{
    int64_t now = dn_now(), soonest = INT64_MAX;
    dn_list_each (link, &dn_connections_with_work) {
        const dn_connection *connection = dn_container_of(link, dn_connection, work_link);
        soonest = dn_min(soonest, connection->is_open ? 0 : connection->next_greeting - now);
    }
    return dn_max(soonest, POLLING_NAP);
}

int64_t dn_fabric_longest_nap(int64_t wish)
{
    int64_t nap = dn_min(wish, dn_watch_period()), next_work = time_to_next_work();
    rounds = 0;
    for (int rail = 0; rail < dn_this_net_address.rails; rail++) {
        if (dn_ofi_descriptor(rail) < 0)
            nap = dn_min(nap, POLLING_NAP);
        else if (!dn_ofi_may_sleep(rail))
            return 0;
    }
    return dn_min(nap, next_work);
}

void dn_fabric_sleep(uint32_t armed, int64_t nanoseconds)
{
    struct pollfd descriptors[1 + DN_MOST_RAILS];
    for (int rail = 0; rail < dn_this_net_address.rails; rail++)
        descriptors[1 + rail] = (struct pollfd){.fd = dn_ofi_descriptor(rail), .events = POLLIN};
    dn_doorbell_sleep_polling(dn_this_doorbell, armed, nanoseconds, &wake_socket, descriptors,
                              1 + dn_this_net_address.rails);
}
