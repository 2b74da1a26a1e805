#include "comm/mapping_cache.h"

#include "base/error.h"
#include "base/lock.h"
#include "coll/coll.h"
#include "op/op.h"

#include <string.h>
#include <unistd.h>

/* Clearing the largest share takes 3 microseconds, and a new file 25. */
enum { CACHE_SLOTS = 8 };
#define MOST_BYTES_FOR_EACH_RANK (256 * DN_KiB)

typedef struct {
    uint64_t name; /* 0 if this is none */
    dn_mapping_shape shape;
    dn_shared memory;
} cached_mapping;

static cached_mapping cache[CACHE_SLOTS]; /* the newest first */
static dn_lock lock; /* a garbage collector's thread may drop a window's last reference */

static bool is_small(dn_mapping_shape shape)
{
    return shape.bytes <= (size_t)shape.ranks * MOST_BYTES_FOR_EACH_RANK;
}

size_t dn_mapping_cache_round(size_t bytes, int ranks)
{
    size_t rounded = (size_t)getpagesize();
    while (rounded < bytes)
        rounded *= 2;
    size_t most = (size_t)ranks * MOST_BYTES_FOR_EACH_RANK;
    return bytes > most ? bytes : dn_min(rounded, most);
}

static bool fits(const cached_mapping *kept, dn_mapping_shape shape)
{
    return kept->shape.bytes == shape.bytes && kept->shape.alignment == shape.alignment &&
           kept->shape.ranks == shape.ranks && kept->shape.untouched == shape.untouched;
}

static cached_mapping remove_newest(dn_mapping_shape shape)
{
    cached_mapping found = {0};
    dn_lock_insist(&lock);
    for (int i = 0; i < CACHE_SLOTS; i++) {
        if (found.name)
            cache[i - 1] = cache[i];
        else if (fits(&cache[i], shape))
            found = cache[i];
    }
    if (found.name)
        cache[CACHE_SLOTS - 1] = (cached_mapping){0};
    dn_lock_release(&lock);
    return found;
}

/* Makes room for it, and gives what has had to go. */
static cached_mapping add(cached_mapping newest)
{
    dn_lock_insist(&lock);
    cached_mapping oldest = cache[CACHE_SLOTS - 1];
    memmove(cache + 1, cache, sizeof cache - sizeof *cache);
    cache[0] = newest;
    dn_lock_release(&lock);
    return oldest;
}

int dn_mapping_cache_take(dn_comm *node, dn_mapping_shape shape, dn_shared *memory)
{
    if (!is_small(shape))
        return MPI_SUCCESS;
    cached_mapping mine = remove_newest(shape);
    uint64_t names[] = {mine.name, ~mine.name};
    dn_buffer all = {names, dn_length_of(names), dn_type_predefined(MPI_UINT64_T)};
    int error = dn_allreduce(MPI_IN_PLACE, &all, &dn_predefined_ops[DN_OP_MAX], node, DN_BLOCKING);
    if (!error && names[0] == ~names[1])
        *memory = mine.memory;
    else
        dn_shared_unmap(&mine.memory);
    return error;
}

void dn_mapping_cache_keep(dn_mapping_shape shape, uint64_t name, dn_shared memory)
{
    if (name && is_small(shape))
        memory = add((cached_mapping){name, shape, memory}).memory;
    dn_shared_unmap(&memory);
}

void dn_mapping_cache_clear(void)
{
    cached_mapping all[CACHE_SLOTS];
    dn_lock_insist(&lock);
    memcpy(all, cache, sizeof cache);
    memset(cache, 0, sizeof cache);
    dn_lock_release(&lock);
    for (int i = 0; i < CACHE_SLOTS; i++)
        dn_shared_unmap(&all[i].memory);
}
