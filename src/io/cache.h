/* io/cache.h: file systems of which each mount keeps its own copy of a file's pages and size.
 *
 * Such a cache may give stale bytes, and may write back a whole page with a stale copy of others' bytes.
 * io/exclusion.h decides when it is emptied. The functions here give an errno value, or 0. */
#pragma once

#include <stdbool.h>

typedef enum {
    DN_CACHE_COHERENT,
    DN_CACHE_HEEDS_LOCKS, /* it is dropped when a lock is granted, and written back before one is released */
    DN_CACHE_IGNORES_LOCKS,
} dn_cache_kind;

dn_cache_kind dn_cache_kind_of(int descriptor);

/* Sends changed pages to the server, without asking it to store them for good. */
int dn_cache_write_back(int descriptor);

/* Writes back, forgets the pages, and asks the server for the size. */
int dn_cache_drop(int descriptor);
