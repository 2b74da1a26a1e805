#include "base/map.h"

#include "base/memory.h"

static size_t bucket_count(const dn_map *map)
{
    return map->buckets ? (size_t)1 << map->bits : 0;
}

void dn_map_visit(dn_map *map, void (*visit)(dn_map_entry *entry, void *subject), void *subject)
{
    for (size_t index = 0; index < bucket_count(map); index++)
        dn_list_each (link, &map->buckets[index])
            visit(dn_container_of(link, dn_map_entry, link), subject);
}

static void move_to(dn_map_entry *entry, void *map)
{
    dn_list_append(dn_map_bucket(map, entry->key), &entry->link);
}

void dn_map_grow(dn_map *map)
{
    dn_map old = *map;
    map->bits = old.buckets ? old.bits + 2 : DN_MAP_FIRST_BITS;
    map->buckets = dn_new(dn_list, (size_t)1 << map->bits);
    dn_map_visit(&old, move_to, map);
    free(old.buckets);
}

void dn_map_clear(dn_map *map)
{
    free(map->buckets);
    *map = (dn_map){0};
}
