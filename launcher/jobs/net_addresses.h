/* jobs/net_addresses.h: the addresses that a world's ranks have published, as each host keeps them for its
 * own ranks. They travel as lines of "RANK ADDRESS". */
#pragma once

#include "jobs/job.h"

/* Keeps such lines for the world with that index, and answers those who wait for them. */
void net_addresses_keep(job *owner, int world, const char *lines);

/* Answers now, or when the address comes. False if it has yet to come from another host. */
bool net_addresses_look_up(rank *asker, long long number);

void net_addresses_free(job_world *world, int size);
