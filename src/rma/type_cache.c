#include "rma/type_cache.h"

#include "base/handle.h"
#include "base/memory.h"

typedef struct dn_type_cache_contents {
    dn_type *types[DN_TYPE_CACHE_SLOTS];
    unsigned turn;
} cache_contents;

static cache_contents *contents_of(dn_type_cache *type_cache)
{
    if (!type_cache->contents)
        type_cache->contents = dn_new(cache_contents, 1);
    return type_cache->contents;
}

dn_type *dn_type_cache_at(const dn_type_cache *type_cache, int slot)
{
    return type_cache->contents ? type_cache->contents->types[slot] : NULL;
}

int dn_type_cache_find(const dn_type_cache *type_cache, const dn_type *type)
{
    for (int slot = 0; slot < DN_TYPE_CACHE_SLOTS; slot++)
        if (dn_type_cache_at(type_cache, slot) == type)
            return slot;
    return -1;
}

int dn_type_cache_choose(dn_type_cache *type_cache)
{
    for (int slot = 0; slot < DN_TYPE_CACHE_SLOTS; slot++) {
        const dn_type *type = dn_type_cache_at(type_cache, slot);
        if (type && !dn_handle_is_held(&type->object))
            return slot;
    }
    return (int)(contents_of(type_cache)->turn++ % DN_TYPE_CACHE_SLOTS);
}

void dn_type_cache_store(dn_type_cache *type_cache, int slot, dn_type *type)
{
    dn_type **place = &contents_of(type_cache)->types[slot];
    if (*place)
        dn_type_release(*place);
    *place = type;
}

void dn_type_cache_discard(dn_type_cache *type_cache)
{
    for (int slot = 0; type_cache->contents && slot < DN_TYPE_CACHE_SLOTS; slot++)
        dn_type_cache_store(type_cache, slot, NULL);
    free(type_cache->contents);
}
