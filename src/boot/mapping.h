/* boot/mapping.h: PMI's notation for which host runs each rank.
 *
 * It is "(vector,(FIRST HOST,HOSTS,RANKS ON EACH),...)", repeated until the ranks run out. Hydra also writes
 * "HOST" for one rank, and "[LIST]xTIMES". */
#pragma once

#include <stdbool.h>

/* Fills in the number of each rank's host. False if the mapping is garbled. */
bool dn_mapping_read(const char *mapping, int size, int hosts[]);

/* The lowest rank on the host of `rank`, found without a table of ranks; -1 if the mapping is garbled. */
int dn_mapping_find_leader(const char *mapping, int rank);

/* The caller frees it. NULL means no memory. */
char *dn_mapping_describe(int size, const int hosts[]);
