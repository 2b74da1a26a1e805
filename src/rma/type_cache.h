/* rma/type_cache.h: the derived datatypes that an origin has described to a target.
 *
 * Describing a finely divided type costs several times what moving its data does, so both sides keep the last
 * few in the same slots, and a command names its type by the slot. The origin chooses the slots. A
 * cache starts zeroed, and takes memory only once it is used. */
#pragma once

#include "datatype/type.h"

enum { DN_TYPE_CACHE_SLOTS = 8 };

typedef struct {
    struct dn_type_cache_contents *contents;
} dn_type_cache;

/* NULL when the slot is empty. */
dn_type *dn_type_cache_at(const dn_type_cache *type_cache, int slot);

/* The type's slot, or -1. */
int dn_type_cache_find(const dn_type_cache *type_cache, const dn_type *type);

/* The slot for a new type: that of one that the user has freed, or else each in turn. */
int dn_type_cache_choose(dn_type_cache *type_cache);

/* Takes over a reference to `type`, which may be NULL, and releases what was there. */
void dn_type_cache_store(dn_type_cache *type_cache, int slot, dn_type *type);

void dn_type_cache_discard(dn_type_cache *type_cache);
