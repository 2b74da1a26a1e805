/* comm/mapping_cache.h: the shared memory of freed windows and closed files, kept for new ones.
 *
 * Making, mapping and unmapping a file costs ten times as much as all else in a small window's life. So a
 * process keeps a few small ones mapped. One is used again only if all who mapped it bring it along, which
 * shows that each has let go of its old window.
 *
 * Any thread may call these. */
#pragma once

#include "comm/share.h"

typedef struct {
    size_t bytes, alignment;
    int ranks;        /* that map it */
    size_t untouched; /* bytes that follow the others, and must never have been used if it is kept */
} dn_mapping_shape;

/* The size to give a file for that many bytes, so that later windows of about its size can use it. */
size_t dn_mapping_cache_round(size_t bytes, int ranks);

/* Collective. Gives all ranks the same memory, with its old contents, or leaves it alone on all. */
int dn_mapping_cache_take(dn_comm *node, dn_mapping_shape shape, dn_shared *memory);

/* Keeps the memory or unmaps it. `name` is the same on all its ranks, and no other memory's; or 0. */
void dn_mapping_cache_keep(dn_mapping_shape shape, uint64_t name, dn_shared memory);

void dn_mapping_cache_clear(void);
