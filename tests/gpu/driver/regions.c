/* The addresses that the driver gives out. They lie in one arena, which the host may touch only where a
 * region is managed or pinned. As on a real device, neighbours can lie side by side. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ARENA_SIZE ((size_t)8 << 30)

enum { DEVICE_ALIGNMENT = 512, MOST_REGIONS = 1 << 16 };

static uintptr_t arena, last_freed;
static region *regions[MOST_REGIONS]; /* by address */
static size_t count;

static uintptr_t forbid(uintptr_t start, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED : 0);
    void *memory = mmap((void *)start, size, PROT_NONE, flags, -1, 0);
    if (memory == MAP_FAILED)
        die("cannot reserve %zu bytes of address space", size);
    return (uintptr_t)memory;
}

static bool host_may_touch(region_kind kind)
{
    return kind == MANAGED || kind == PINNED;
}

/* A real driver takes its kinds of memory from separate blocks, so the host's shares no granule. */
static uintptr_t align(uintptr_t value, region_kind kind)
{
    size_t unit = kind == RESERVED || host_may_touch(kind) ? GRANULE : DEVICE_ALIGNMENT;
    return (value + unit - 1) / unit * unit;
}

/* The number of regions that start at or before an address. */
static size_t index_after(uintptr_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions[middle]->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uintptr_t gap_start(size_t index)
{
    const region *before = index > 0 ? regions[index - 1] : NULL;
    return before ? align(before->start + before->size, before->kind) : arena;
}

static bool fits(size_t index, uintptr_t start, size_t size, region_kind kind)
{
    uintptr_t gap_end = index < count ? regions[index]->start : arena + ARENA_SIZE;
    return start >= gap_start(index) && align(start + size, kind) <= gap_end;
}

/* The address that was freed last comes first: a cache that trusts addresses must fail. */
static uintptr_t find_room(region_kind kind, size_t size)
{
    if (last_freed == align(last_freed, kind) && fits(index_after(last_freed), last_freed, size, kind))
        return last_freed;
    for (size_t index = 0; index <= count; index++)
        if (fits(index, align(gap_start(index), kind), size, kind))
            return align(gap_start(index), kind);
    return 0;
}

region *region_new(region_kind kind, size_t size, context *owning)
{
    if (!arena)
        arena = align(forbid(0, ARENA_SIZE + 2 * GRANULE), RESERVED);
    uintptr_t start = size < ARENA_SIZE && count < MOST_REGIONS ? find_room(kind, size) : 0;
    if (!start)
        return NULL;

    region *it = allocate(sizeof *it);
    *it = (region){kind, start, size, .id = new_id(), .context = owning, .descriptor = -1};
    if (host_may_touch(kind) && mprotect((void *)start, size, PROT_READ | PROT_WRITE) != 0)
        die("cannot map %zu bytes", size);
    if (kind != IMPORTED) {
        it->bytes = host_may_touch(kind) ? (char *)start : allocate(size);
        memset(it->bytes, UNWRITTEN, size);
    }

    size_t index = index_after(start);
    memmove(regions + index + 1, regions + index, (count++ - index) * sizeof *regions);
    return regions[index] = it;
}

void region_free(region *it)
{
    size_t index = index_after(it->start);
    memmove(regions + index - 1, regions + index, (count-- - index) * sizeof *regions);
    if (host_may_touch(it->kind))
        forbid(it->start, it->size);
    else if (it->inode)
        munmap(it->bytes, it->size);
    else
        free(it->bytes);
    if (it->descriptor >= 0)
        close(it->descriptor);
    last_freed = it->start;
    free(it->granules);
    free(it);
}

void regions_free_all(const context *owning)
{
    for (size_t index = count; index-- > 0;)
        if (regions[index]->context == owning)
            region_free(regions[index]);
}

region *region_number(size_t index)
{
    return index < count ? regions[index] : NULL;
}

region *region_at(uintptr_t address)
{
    size_t index = index_after(address);
    region *it = index > 0 ? regions[index - 1] : NULL;
    return it && address - it->start < it->size ? it : NULL;
}

region *region_holding(uintptr_t address, size_t size, const char *access)
{
    if (address + size <= arena || address >= arena + ARENA_SIZE || !arena)
        return NULL;
    region *it = region_at(address);
    if (!it)
        die("%s %zu bytes at %p, which is freed or was never allocated", access, size, (void *)address);
    size_t offset = address - it->start;
    if (size > it->size - offset)
        die("%s %zu bytes from byte %zu of an allocation of %zu", access, size, offset, it->size);
    for (size_t i = offset / GRANULE; it->granules && i * GRANULE < offset + size; i++)
        if (!it->granules[i].is_accessible)
            die("%s %zu bytes from byte %zu of a reservation, which are not all mapped", access, size,
                offset);
    return it;
}

char *bytes_at(uintptr_t address, size_t size, const char *access)
{
    const region *it = region_holding(address, size, access);
    return it ? it->bytes + (address - it->start) : (char *)address;
}
