/* transport/fabric/cards.c: sharing out a node's network cards among its ranks.
 *
 * The ranks that are bound to one part of the node take the cards nearest to it in turn. A rank takes a
 * second card if one is left over. */
#include <stdio.h>
#include <string.h>

#include "boot/boot.h"
#include "topology/cards.h"
#include "transport/fabric/provider.h"

enum { MOST_CARDS_OF_A_NODE = 64 };

typedef struct {
    const struct fi_info *offers[MOST_CARDS_OF_A_NODE];
    int count;
} card_list;

static const char *name_of(const struct fi_info *offer)
{
    return offer->nic && offer->nic->device_attr ? offer->nic->device_attr->name : NULL;
}

static bool are_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* A card of another kind or speed is likely to be on another network, such as that for storage. */
static bool has_like_link(const struct fi_info *offer, const struct fi_info *first)
{
    const struct fi_link_attr *link = offer->nic->link_attr, *usual = first->nic->link_attr;
    return !link || !usual ||
           (link->state != FI_LINK_DOWN && link->speed == usual->speed &&
            are_same(link->network_type, usual->network_type));
}

static bool is_further_card(const card_list *cards, const struct fi_info *offer)
{
    const struct fi_info *first = cards->offers[0];
    for (int i = 0; i < cards->count; i++)
        if (!name_of(offer) || are_same(name_of(offer), name_of(cards->offers[i])))
            return false;
    return are_same(offer->fabric_attr->prov_name, first->fabric_attr->prov_name) &&
           are_same(offer->fabric_attr->name, first->fabric_attr->name) &&
           offer->addr_format == first->addr_format && has_like_link(offer, first);
}

/* psm3 finds the nearest card itself. */
static card_list list_cards(const struct fi_info *first)
{
    card_list cards = {{first}, 1};
    if (!name_of(first) || are_same(first->fabric_attr->prov_name, "psm3"))
        return cards;
    for (const struct fi_info *offer = first; offer && cards.count < MOST_CARDS_OF_A_NODE;
         offer = offer->next)
        if (is_further_card(&cards, offer))
            cards.offers[cards.count++] = offer;
    return cards;
}

static dn_card_distance distance_of(const struct fi_info *offer, const dn_cpus *cpus)
{
    dn_card card = {0};
    const struct fi_bus_attr *bus = offer->nic->bus_attr;
    snprintf(card.name, sizeof card.name, "%s", name_of(offer));
    if (bus && bus->bus_type == FI_BUS_PCI)
        snprintf(card.slot, sizeof card.slot, "%04x:%02x:%02x.%x", bus->attr.pci.domain_id,
                 bus->attr.pci.bus_id, bus->attr.pci.device_id, bus->attr.pci.function_id);
    return dn_card_distance_from(&card, cpus);
}

static card_list nearest_of(const card_list *cards)
{
    card_list nearest = {0};
    dn_card_distance least = DN_FAR_OR_UNKNOWN;
    dn_cpus cpus;
    dn_cpus_of_process(0, &cpus);
    for (int i = 0; i < cards->count; i++) {
        dn_card_distance distance = distance_of(cards->offers[i], &cpus);
        if (distance < least) {
            least = distance;
            nearest.count = 0;
        }
        if (distance == least)
            nearest.offers[nearest.count++] = cards->offers[i];
    }
    return nearest;
}

/* How many of the node's first `ranks` ranks are bound to the same parts as this one. */
static int count_neighbors(int ranks)
{
    dn_locality own = dn_boot_locality(dn_boot.local_rank);
    int count = 0;
    for (int rank = 0; rank < ranks; rank++)
        count += dn_boot_locality(rank).socket == own.socket && dn_boot_locality(rank).numa == own.numa;
    return count;
}

/* A place has room for one key of 64 bits, or for two of 32. */
static bool can_use_two(const struct fi_info *offer)
{
    const struct fi_domain_attr *domain = offer->domain_attr;
    return !(domain->mr_mode & FI_MR_PROV_KEY) || domain->mr_key_size <= sizeof(uint32_t);
}

int dn_cards_pick(const struct fi_info *first, const struct fi_info *picks[DN_MOST_CARDS], bool *stripes)
{
    card_list cards = list_cards(first);
    picks[0] = first;
    *stripes = false;
    if (cards.count == 1)
        return 1;
    card_list nearest = nearest_of(&cards);
    int turn = count_neighbors(dn_boot.local_rank), next_turn = turn + count_neighbors(dn_boot.local_size);
    picks[0] = nearest.offers[turn % nearest.count];
    if (!can_use_two(first))
        return 1;
    picks[1] = next_turn < nearest.count ? nearest.offers[next_turn] : NULL;
    /* Cards with IP addresses may be on subnets that cannot reach each other. All ranks meet on the first. */
    if (dn_offer_has_ip_address(first) && picks[0] != first)
        picks[1] = first;
    else
        *stripes = picks[1];
    return picks[1] ? 2 : 1;
}
