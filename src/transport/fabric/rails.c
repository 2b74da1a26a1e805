/* transport/fabric/rails.c: opening and closing a provider's endpoints, their addresses, and sleeping on
 * them. */
#include "transport/fabric/rails.h"

#include <rdma/fi_cm.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/error.h"
#include "topology/node.h"

/* Those of mlx and ucx have this size, and are mostly zeroes. */
enum { LONGEST_ADDRESS = 1024 };

bool dn_ofi_is_tcp, dn_ofi_is_stream, dn_ofi_has_ip_addresses, dn_ofi_can_gather, dn_ofi_stripes,
    dn_ofi_packs_receives;
bool dn_ofi_registers_own_memory;
size_t dn_ofi_longest_copy;

dn_open_card dn_open_cards[DN_MOST_CARDS];
dn_open_rail dn_open_rails[DN_MOST_RAILS];
int dn_open_card_count;
const struct fi_info *dn_ofi_facts;

static dn_provider provider;

int dn_ofi_check(long result, const char *step)
{
    if (result == 0)
        return MPI_SUCCESS;
    /* Each provider has its own error for a lack of descriptors. */
    const char *reason = dn_node_lacks_descriptors() ? strerror(EMFILE) : dn_libfabric_explain(result);
    return dn_error(MPI_ERR_OTHER, "libfabric's provider %s cannot %s: %s",
                    dn_ofi_facts->fabric_attr->prov_name, step, reason);
}

static bool is_under_rxm(void)
{
    return strstr(dn_ofi_facts->fabric_attr->prov_name, ";ofi_rxm");
}

/* ---- Opening ---- */

static int open_card(dn_open_card *card, struct fi_info *offer)
{
    struct fi_av_attr vector = {.type = offer->domain_attr->av_type};
    dn_try(dn_ofi_check(dn_libfabric.fabric(offer->fabric_attr, &card->fabric, NULL), "open its fabric"));
    dn_try(dn_ofi_check(fi_domain(card->fabric, offer, &card->domain, NULL), "open its domain"));
    return dn_ofi_check(fi_av_open(card->domain, &vector, &card->addresses, NULL), "make an address vector");
}

/* With manual progress, a packet need not make the descriptor readable. Only the manual of ofi_rxm says that
 * it does. */
static bool promises_to_wake(void)
{
    return dn_ofi_facts->domain_attr->data_progress == FI_PROGRESS_AUTO || is_under_rxm() || dn_ofi_is_tcp;
}

/* The provider "net" leaves its descriptor readable after a completion. */
static void adopt_descriptor(dn_open_rail *rail, int descriptor)
{
    if (strcmp(dn_ofi_facts->fabric_attr->prov_name, "net") == 0) {
        rail->restless = descriptor;
        descriptor = epoll_create1(EPOLL_CLOEXEC);
    }
    rail->descriptor = descriptor;
}

/* The queue has room for all that the receives can hold, and for what can be under way to the expected peers.
 * Beyond the limit, the provider has operations tried again. TCP's queue grows by itself. */
static size_t count_completions(void)
{
    enum { MOST_UNDER_WAY = 16384, SHORTEST_PACKET = 48 };
    size_t under_way = dn_ofi_is_tcp ? dn_ofi_facts->tx_attr->size
                                     : (size_t)dn_libfabric_expected_peers() *
                                           (DN_MOST_SENDS_IN_FLIGHT + DN_MOST_TRANSFERS_IN_FLIGHT);
    size_t in_a_receive =
        dn_ofi_packs_receives ? (DN_MULTI_RECEIVE_SIZE - DN_MULTI_RECEIVE_RESERVE) / SHORTEST_PACKET + 2 : 1;
    return dn_min(under_way, (size_t)MOST_UNDER_WAY) + (size_t)dn_ofi_receives() * in_a_receive;
}

static int open_completions(dn_open_rail *rail, struct fid_domain *domain)
{
    struct fi_cq_attr wanted = {
        .format = FI_CQ_FORMAT_DATA, .size = count_completions(), .wait_obj = FI_WAIT_FD};
    if (promises_to_wake() && fi_cq_open(domain, &wanted, &rail->completions, NULL) == 0) {
        int descriptor;
        if (fi_control(&rail->completions->fid, FI_GETWAIT, &descriptor) == 0)
            adopt_descriptor(rail, descriptor);
        return MPI_SUCCESS;
    }
    wanted.wait_obj = FI_WAIT_NONE;
    return dn_ofi_check(fi_cq_open(domain, &wanted, &rail->completions, NULL), "make a completion queue");
}

static int open_rail(dn_open_rail *rail, const dn_open_card *card, struct fi_info *offer)
{
    dn_try(open_completions(rail, card->domain));
    dn_try(dn_ofi_check(fi_endpoint(card->domain, offer, &rail->endpoint, NULL), "make an endpoint"));
    dn_try(dn_ofi_check(fi_ep_bind(rail->endpoint, &card->addresses->fid, 0), "bind an address vector"));
    dn_try(dn_ofi_check(fi_ep_bind(rail->endpoint, &rail->completions->fid, FI_TRANSMIT | FI_RECV),
                        "bind a completion queue"));
    if (dn_ofi_packs_receives)
        dn_try(dn_ofi_check(fi_setopt(&rail->endpoint->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV,
                                      &(size_t){DN_MULTI_RECEIVE_RESERVE}, sizeof(size_t)),
                            "set the reserve of its receives"));
    return dn_ofi_check(fi_enable(rail->endpoint), "enable an endpoint");
}

/* Zeroes at the end of an address are left out if there is no room for them. */
static int note_address(int rail, dn_net_address *net_address)
{
    unsigned char address[LONGEST_ADDRESS] = {0};
    size_t size = sizeof address, room = DN_ADDRESS_ROOM / (size_t)provider.rail_count;
    dn_try(dn_ofi_check(fi_getname(&dn_open_rails[rail].endpoint->fid, address, &size), "tell its address"));
    while (size > room && address[size - 1] == 0)
        size--;
    if (size > room)
        return dn_error(MPI_ERR_OTHER,
                        "libfabric's provider %s has an address of %zu bytes, and only %zu fit",
                        dn_ofi_facts->fabric_attr->prov_name, size, room);
    memcpy(net_address->addresses + (size_t)rail * size, address, size);
    net_address->address_size = (uint16_t)size;
    net_address->rails = (uint16_t)(rail + 1);
    return MPI_SUCCESS;
}

static int open_all(dn_net_address *net_address)
{
    for (int card = 0; card < dn_open_card_count; card++)
        dn_try(open_card(&dn_open_cards[card], provider.rails[card]));
    for (int rail = 0; rail < provider.rail_count; rail++) {
        dn_try(open_rail(&dn_open_rails[rail], &dn_open_cards[dn_ofi_card_of(rail)], provider.rails[rail]));
        dn_try(note_address(rail, net_address));
    }
    return MPI_SUCCESS;
}

#define CLOSE(object) ((object) ? fi_close(&(object)->fid) : 0)

static void close_all(void)
{
    for (dn_open_rail *rail = dn_open_rails; rail < dn_open_rails + provider.rail_count; rail++) {
        CLOSE(rail->endpoint);
        CLOSE(rail->completions);
        if (rail->restless >= 0 && rail->descriptor >= 0)
            close(rail->descriptor);
    }
    for (dn_open_card *card = dn_open_cards; card < dn_open_cards + dn_open_card_count; card++) {
        CLOSE(card->addresses);
        CLOSE(card->domain);
        CLOSE(card->fabric);
    }
}

static void adopt(const dn_provider *chosen)
{
    provider = *chosen;
    const struct fi_info *facts = dn_ofi_facts = provider.rails[0];
    dn_ofi_is_tcp = provider.is_tcp;
    dn_ofi_is_stream = provider.is_tcp && !is_under_rxm();
    dn_ofi_has_ip_addresses = provider.is_tcp || dn_offer_has_ip_address(facts);
    /* A layer, and TCP, would only copy packets into such a receive. mlx has no other kind. */
    dn_ofi_packs_receives =
        facts->caps & FI_MULTI_RECV && !provider.is_tcp && !strchr(facts->fabric_attr->prov_name, ';');
    dn_ofi_stripes = provider.stripes;
    dn_ofi_longest_copy = dn_min(facts->ep_attr->max_msg_size, 1024 * DN_MiB);
    dn_ofi_registers_own_memory = facts->domain_attr->mr_mode & FI_MR_LOCAL;
    dn_ofi_can_gather = dn_ofi_is_stream && facts->tx_attr->iov_limit >= 2 && !dn_ofi_registers_own_memory &&
                        facts->ep_attr->max_msg_size >= DN_MiB;
    dn_open_card_count = provider.is_tcp ? 1 : provider.rail_count;
    memset(dn_open_cards, 0, sizeof dn_open_cards);
    for (int rail = 0; rail < DN_MOST_RAILS; rail++)
        dn_open_rails[rail] = (dn_open_rail){.descriptor = -1, .restless = -1};
}

static int open_provider(const dn_provider *chosen, dn_net_address *net_address)
{
    adopt(chosen);
    snprintf(net_address->provider, sizeof net_address->provider, "%s", dn_ofi_facts->fabric_attr->prov_name);
    int code = open_all(net_address);
    if (code != MPI_SUCCESS)
        close_all();
    return code;
}

int dn_ofi_open(dn_net_address *net_address)
{
    dn_descriptors_reserve_standard();
    return dn_provider_open(open_provider, net_address);
}

/* The layer ofi_rxm crashes if a packet arrives while it closes. It holds nothing that outlives a process. */
void dn_ofi_close(void)
{
    for (int rail = 0; rail < provider.rail_count && !is_under_rxm(); rail++)
        fi_close(&dn_open_rails[rail].endpoint->fid);
}

/* ---- Peers' addresses ---- */

/* libfabric 1.17 crashes when its table of addresses cannot grow. */
static void require_room_for_addresses(void)
{
    void *room = mmap(NULL, DN_MiB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        dn_fatal("out of memory: libfabric needs %zu more bytes for its peers' addresses", DN_MiB);
    munmap(room, DN_MiB);
}

bool dn_ofi_resolve(int card, const void *address, size_t size, uint64_t *result)
{
    _Alignas(max_align_t) unsigned char whole[LONGEST_ADDRESS] = {0};
    memcpy(whole, address, size);
    require_room_for_addresses();
    dn_descriptors_reserve_standard(); /* a connection to that address follows */
    return fi_av_insert(dn_open_cards[card].addresses, whole, 1, result, 0, NULL) == 1;
}

void dn_ofi_forget(int card, uint64_t address)
{
    fi_av_remove(dn_open_cards[card].addresses, &address, 1, 0);
}

/* ---- Sleeping ---- */

int dn_ofi_descriptor(int rail)
{
    return dn_open_rails[rail].descriptor;
}

/* The provider's descriptor is watched only from the first sleep on, since that adds to each packet's cost.
 */
static bool has_new_event(int rail)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    if (!dn_open_rails[rail].is_watched &&
        epoll_ctl(dn_open_rails[rail].descriptor, EPOLL_CTL_ADD, dn_open_rails[rail].restless, &event) != 0)
        dn_open_rails[rail].descriptor = -1;
    dn_open_rails[rail].is_watched = true;
    return epoll_wait(dn_open_rails[rail].descriptor, &event, 1, 0) != 0;
}

/* A poll may leave bytes in a socket, which are no new event. The provider's descriptor is an epoll set, of
 * the signal that stays readable and of the sockets. */
static bool has_old_event(int rail)
{
    struct epoll_event ready[2];
    return epoll_wait(dn_open_rails[rail].restless, ready, dn_length_of(ready), 0) > 1;
}

bool dn_ofi_may_sleep(int rail)
{
    struct fid *queue = &dn_open_rails[rail].completions->fid;
    int result = fi_trywait(dn_open_cards[dn_ofi_card_of(rail)].fabric, &queue, 1);
    if (result != FI_SUCCESS && result != -FI_EAGAIN)
        dn_open_rails[rail].descriptor = -1;
    return result == FI_SUCCESS &&
           (dn_open_rails[rail].restless < 0 || (!has_new_event(rail) && !has_old_event(rail)));
}
