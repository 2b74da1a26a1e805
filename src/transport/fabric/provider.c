/* transport/fabric/provider.c: choosing among libfabric's offers, and telling the user what came of it. */
#include "transport/fabric/provider.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "topology/cards.h"
#include "topology/node.h"
#include "transport/fabric/sockets.h"

/* Under earlier interfaces, EFA's older cards only emulate RMA. Later ones have longer structures. */
#define NEWEST_INTERFACE FI_VERSION(1, 18)

/* ---- Offers ---- */

static struct fi_info *duplicate(const struct fi_info *offer)
{
    struct fi_info *copy = dn_libfabric.dupinfo(offer);
    if (!copy)
        dn_fatal("libfabric has run out of memory");
    return copy;
}

/* Nothing is asked for that a provider would have to emulate: no tags, no atomics and no order. */
static int get_offers(struct fi_info **offers)
{
    struct fi_info *hints = duplicate(NULL);
    hints->caps = FI_MSG | FI_RMA;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT | FI_MR_RAW;
    uint32_t interface = dn_min(dn_libfabric.version(), (uint32_t)NEWEST_INTERFACE);
    int failure = dn_libfabric.getinfo(interface, NULL, NULL, 0, hints, offers);
    dn_libfabric.freeinfo(hints);
    return failure;
}

static const char *name_of(const struct fi_info *offer)
{
    return offer->fabric_attr->prov_name;
}

static bool is_named(const struct fi_info *offer, const char *name)
{
    return strcmp(name_of(offer), name) == 0;
}

static bool is_tcp(const struct fi_info *offer)
{
    return is_named(offer, "tcp") || is_named(offer, "tcp;ofi_rxm") || is_named(offer, "net") ||
           is_named(offer, "net;ofi_rxm");
}

/* Asking for FI_REMOTE_COMM would rule out loopback as well as the providers of shared memory. EFA's direct
 * fabric cannot send a long packet. */
static const struct fi_info *next_usable(const struct fi_info *offer)
{
    while (offer &&
           (is_named(offer, "shm") || is_named(offer, "sm2") || (is_tcp(offer) && !offer->src_addr) ||
            strcmp(offer->fabric_attr->name, "efa-direct") == 0))
        offer = offer->next;
    return offer;
}

static const struct fi_info *first_named(const struct fi_info *offers, const char *name)
{
    const struct fi_info *offer = next_usable(offers);
    while (offer && !is_named(offer, name))
        offer = next_usable(offer->next);
    return offer;
}

/* A name such as "tcp;ofi_rxm" is a provider under a layer, which is slower where it is not needed. */
static const struct fi_info *without_layer(const struct fi_info *offer)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(name_of(offer), ";"), name_of(offer));
    const struct fi_info *bare =
        first_named(offer, is_tcp(offer) && dn_libfabric_has_newer_tcp ? "net" : name);
    return bare ? bare : offer;
}

/* ---- Rails ---- */

static void add_interface(dn_provider *provider, const struct fi_info *chosen,
                          const struct fi_info *interface)
{
    struct fi_info *rail = duplicate(chosen);
    if (interface != chosen)
        memcpy(rail->src_addr, interface->src_addr, rail->src_addrlen);
    /* Each entry of this queue may get a buffer, and the kernel keeps what finds none. */
    rail->rx_attr->size = dn_min(rail->rx_attr->size, (size_t)4 * DN_TCP_RECEIVES);
    provider->rails[provider->rail_count++] = rail;
}

static bool is_new_interface(const dn_provider *provider, const struct fi_info *chosen,
                             const struct fi_info *offer)
{
    if (!is_named(offer, name_of(chosen)) || offer->addr_format != chosen->addr_format ||
        offer->src_addrlen != chosen->src_addrlen || !offer->src_addr ||
        dn_address_is_loopback(offer->src_addr))
        return false;
    for (int rail = 0; rail < provider->rail_count; rail++)
        if (memcmp(provider->rails[rail]->src_addr, offer->src_addr, offer->src_addrlen) == 0)
            return false;
    return true;
}

/* Nobody can tell beforehand which of a node's addresses its peers can reach, so TCP listens on several. */
static dn_provider on_interfaces(const struct fi_info *chosen)
{
    dn_provider provider = {.is_tcp = true};
    for (const struct fi_info *offer = chosen; offer; offer = offer->next)
        if (provider.rail_count < DN_MOST_RAILS && is_new_interface(&provider, chosen, offer))
            add_interface(&provider, chosen, offer);
    if (provider.rail_count == 0)
        add_interface(&provider, chosen, chosen);
    return provider;
}

static dn_provider on_cards(const struct fi_info *chosen)
{
    dn_provider provider = {0};
    const struct fi_info *picks[DN_MOST_CARDS];
    provider.rail_count = dn_cards_pick(chosen, picks, &provider.stripes);
    for (int rail = 0; rail < provider.rail_count; rail++)
        provider.rails[rail] = duplicate(picks[rail]);
    return provider;
}

/* ---- Telling the user ---- */

static void tell_choice(const dn_provider *provider)
{
    char rails[256] = "";
    for (int rail = 0; rail < provider->rail_count && !provider->is_tcp; rail++)
        snprintf(rails + strlen(rails), sizeof rails - strlen(rails), "%s %.63s",
                 rail == 0           ? " on"
                 : provider->stripes ? " and"
                                     : ", or else",
                 provider->rails[rail]->domain_attr->name);
    dn_warn("libfabric %d.%d, provider %s%s", FI_MAJOR(dn_libfabric.version()),
            FI_MINOR(dn_libfabric.version()), name_of(provider->rails[0]), rails);
}

/* The verbs provider makes its connections by IP address. Without one it offers at most datagrams. */
static void tell_of_unused_card(const dn_provider *provider)
{
    dn_card card;
    bool is_slow = provider->is_tcp || is_named(provider->rails[0], "verbs;ofi_rxd");
    if (is_slow && dn_boot.rank == 0 && !*dn_libfabric_variable("FI_PROVIDER") && dn_card_find_active(&card))
        dn_warn("the job uses the slow provider %s, though the RDMA card %s is up. For verbs, the card's "
                "interface needs an IP address (IPoIB). Set FI_PROVIDER to choose without this warning",
                provider->is_tcp ? "tcp" : name_of(provider->rails[0]), card.name);
}

/* ---- Opening ---- */

static int try_offer(const struct fi_info *offer, dn_provider_opener *open, dn_net_address *net_address)
{
    dn_provider provider = is_tcp(offer) ? on_interfaces(offer) : on_cards(offer);
    int code = open(&provider, net_address);
    if (code != MPI_SUCCESS) {
        for (int rail = 0; rail < provider.rail_count; rail++)
            dn_libfabric.freeinfo(provider.rails[rail]);
        return code;
    }
    if (*dn_libfabric_variable("FI_LOG_LEVEL"))
        tell_choice(&provider);
    tell_of_unused_card(&provider);
    return MPI_SUCCESS;
}

static const struct fi_info *next_provider(const struct fi_info *offers, const struct fi_info *offer)
{
    do
        offer = next_usable(offer->next);
    while (offer && first_named(offers, name_of(offer)) != offer);
    return offer;
}

/* Those that come after TCP are only for tests, and no provider does without descriptors. */
static int try_offers(const struct fi_info *offers, dn_provider_opener *open, dn_net_address *net_address)
{
    for (const struct fi_info *offer = next_usable(offers), *next;; offer = next) {
        int code = try_offer(without_layer(offer), open, net_address);
        next = next_provider(offers, offer);
        if (code == MPI_SUCCESS || !next || is_tcp(offer) || dn_node_lacks_descriptors())
            return code;
        if (dn_boot.local_rank == 0)
            dn_warn("%s; trying %s", dn_error_detail(), name_of(without_layer(next)));
    }
}

static int open_first(dn_provider_opener *open, dn_net_address *net_address)
{
    struct fi_info *offers = NULL;
    int failure = get_offers(&offers);
    int code = !failure && next_usable(offers)
                   ? try_offers(offers, open, net_address)
                   : dn_error(MPI_ERR_OTHER,
                              "libfabric has no provider of reliable datagrams with RMA here (FI_PROVIDER is "
                              "\"%s\", FI_TCP_IFACE is \"%s\"): %s",
                              dn_libfabric_variable("FI_PROVIDER"), dn_libfabric_variable("FI_TCP_IFACE"),
                              dn_libfabric_explain(failure));
    if (!failure)
        dn_libfabric.freeinfo(offers);
    return code;
}

int dn_provider_open(dn_provider_opener *open, dn_net_address *net_address)
{
    int code = dn_libfabric_begin_opening();
    if (code == MPI_SUCCESS)
        code = open_first(open, net_address);
    dn_libfabric_end_opening();
    return code;
}
