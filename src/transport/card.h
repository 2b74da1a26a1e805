/* transport/card.h: what one process must know of another to reach it through the network.
 *
 * A card holds its owner's key, so it goes only to the launcher and to processes that have shown a key. */
#pragma once

#include "transport/transport.h"

enum { DN_MOST_RAILS = 4, DN_ADDRESS_ROOM = 128 };

typedef struct dn_card {
    dn_name name;
    uint64_t key; /* made from the job's secret; a packet without it is a stranger's */
    uint64_t machine;
    uint32_t job_size;
    uint16_t rails, address_size; /* it listens on one rail, or with TCP on one for each interface */
    char host[64];
    char provider[24];
    unsigned char addresses[DN_ADDRESS_ROOM];
} dn_card;

/* Whether a card that came from outside may be used. */
static inline bool dn_card_is_sound(const dn_card *card)
{
    return card->job_size <= 1U << DN_RANK_BITS && (uint32_t)dn_name_rank(card->name) < card->job_size &&
           card->rails >= 1 && card->rails <= DN_MOST_RAILS && card->address_size >= 1 &&
           card->rails * card->address_size <= DN_ADDRESS_ROOM && !card->host[sizeof card->host - 1] &&
           !card->provider[sizeof card->provider - 1];
}

static inline const void *dn_card_address(const dn_card *card, int rail)
{
    return card->addresses + (size_t)rail * card->address_size;
}

/* Gives the card's owner, with a reference, or NULL if the card contradicts what is known of its job. Unless
 * the job is attached already, it becomes a far one, whose other processes need cards of their own. */
dn_peer *dn_peer_meet(const dn_card *card);

/* Whether this process is in a spread job or has met a far one. */
bool dn_has_far_peers(void);
