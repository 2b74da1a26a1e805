/* Finding out whether all members of a team will move their data straight between their buffers, at no cost
 * to a team in which nobody would. That is from device to device, or by the kernel's single copy.
 *
 * A member that is willing posts an offer in place of its first data. If all have, they skip their team step
 * and exchange messages. Otherwise that round is void (shm/rounds.h), and the team step runs after all. */
#pragma once

#include "coll/schedule.h"

typedef struct {
    bool is_accepted, is_declined; /* for the steps that follow; after an error, neither holds */
} dn_offer;

/* Processes that share a GPU take turns on it, and each turn costs 140 microseconds on an H100. So where any
 * do, an offer is accepted only if each rank moves this much. Measured on 2 and 4 ranks. */
#define DN_BYTES_WORTH_TURNS (2 * DN_MiB)

/* Whether there is one team, and messages of this size would go from device to device. */
bool dn_offer_is_possible(const dn_schedule *schedule, size_t message_size);

/* `device` is NULL for the host's memory, and an offer is accepted only if it is so for all or for none.
 * `bytes` is how much each rank moves. The schedule's next team step must be one in which all members read
 * all. */
const dn_offer *dn_schedule_offer(dn_schedule *schedule, const dn_device *device, size_t bytes,
                                  size_t largest_block);

/* Exchanges the blocks as messages, if there is an offer and it is accepted. */
void dn_exchange_if_accepted(dn_schedule *schedule, const dn_offer *offer, const dn_row *send,
                             const dn_row *receive);

/* For a broadcast's root, in place of its team step: a message to each member. They cannot decline. */
void dn_bcast_by_messages(dn_schedule *schedule, dn_buffer data);
