/* base/map.h: a hash map from 64-bit keys to members that carry their own entry. A zeroed map is empty.
 *
 * Several entries may have one key, and are then found in the order in which they were added. So a wider key
 * can be folded into 64 bits, if the caller compares the rest. The map has no lock, and owns only its
 * buckets. */
#pragma once

#include "base/hash.h"
#include "base/list.h"

typedef struct {
    dn_list_link link;
    uint64_t key;
} dn_map_entry;

typedef struct {
    dn_list *buckets;
    unsigned bits; /* there are 2^bits buckets, or none */
    size_t count;
} dn_map;

enum { DN_MAP_FIRST_BITS = 6 };

/* Neighbouring keys get neighbouring buckets, so a program that counts through tags or ranks finds them in
 * the cache. */
DN_INLINE dn_list *dn_map_bucket(const dn_map *map, uint64_t key)
{
    uint64_t hash = dn_hash_fast(key >> DN_MAP_FIRST_BITS, map->bits) + key;
    return &map->buckets[hash & (((size_t)1 << map->bits) - 1)];
}

void dn_map_grow(dn_map *map);

DN_INLINE void dn_map_add(dn_map *map, dn_map_entry *entry, uint64_t key)
{
    if (dn_unlikely(++map->count >> map->bits))
        dn_map_grow(map);
    entry->key = key;
    dn_list_append(dn_map_bucket(map, key), &entry->link);
}

DN_INLINE void dn_map_remove(dn_map *map, dn_map_entry *entry)
{
    dn_list_remove(dn_map_bucket(map, entry->key), &entry->link);
    map->count--;
}

DN_INLINE dn_map_entry *dn_map_search(dn_list_link *link, uint64_t key)
{
    for (; link; link = link->next)
        if (dn_container_of(link, dn_map_entry, link)->key == key)
            return dn_container_of(link, dn_map_entry, link);
    return NULL;
}

/* The first entry with the key, and the one after an entry. NULL if there is none. */
DN_INLINE dn_map_entry *dn_map_find(const dn_map *map, uint64_t key)
{
    return map->count ? dn_map_search(dn_map_bucket(map, key)->first, key) : NULL;
}

DN_INLINE dn_map_entry *dn_map_find_next(const dn_map_entry *entry)
{
    return dn_map_search(entry->link.next, entry->key);
}

/* Shows `visit` every entry, in no particular order. It may remove the one that it is shown. */
void dn_map_visit(dn_map *map, void (*visit)(dn_map_entry *entry, void *subject), void *subject);

/* Forgets all entries, and frees the buckets. */
void dn_map_clear(dn_map *map);
