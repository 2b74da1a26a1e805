/* jobs/net_addresses.h: the addresses that a world's ranks publish. Each goes only to those that ask. */
#pragma once

#include "jobs/job.h"

/* These serve the commands dunlin_publish and dunlin_lookup. */
void net_addresses_publish(rank *owner, const char *line);
void net_addresses_look_up(rank *asker, const char *line);

void net_addresses_free(job_world *world, int size);
