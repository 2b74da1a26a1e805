#include "memory/device/sharing.h"

#include "base/memory.h"
#include "memory/device/driver.h"

enum { MOST_IMPORTS_OF_ONE_OWNER = 256 };

struct dn_import {
    dn_map_entry entry; /* by owner; the least recently used comes first */
    dn_device *device;
    dn_export export;
    char *mapping; /* NULL records a refusal, so that the driver is not asked again */
    uint64_t mapping_id;
    int users;
};

static dn_map imports;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define each_import(import, owner)                                                        \
    for (dn_import *import = (dn_import *)dn_map_find(&imports, owner), *import##_next;   \
         import && (import##_next = (dn_import *)dn_map_find_next(&import->entry), true); \
         import = import##_next)

bool dn_allocation_is_cacheable(const dn_allocation_facts *allocation)
{
    return allocation->size <= dn_device_share(allocation->device);
}

bool dn_allocation_export(const dn_allocation_facts *allocation, dn_export *export)
{
    *export = (dn_export){.start = allocation->start, .size = allocation->size, .id = allocation->id};
    return allocation->is_exportable &&
           dn_device_driver->export(allocation->device->queue, (void *)allocation->start, &export->handle);
}

/* Unmapping waits for all work in the context, so unless it is forced, it happens only when there is none.
 * The program may also have destroyed the context since, and with it the mapping. */
static bool discard(dn_import *import, bool is_forced)
{
    dn_driver_queue *queue = import->device->queue;
    if (import->mapping && dn_device_driver->identify(import->mapping) == import->mapping_id) {
        if (!is_forced && !dn_device_driver->falls_idle(queue))
            return false;
        dn_device_driver->unmap(queue, import->mapping);
    }
    dn_map_remove(&imports, &import->entry);
    free(import);
    return true;
}

static size_t bytes_held(const dn_import *import)
{
    return import->mapping ? import->export.size : 0;
}

/* Discards the least recently used, until one more of `extra` bytes is within the limits. False if it is not.
 */
static bool make_room(uint64_t owner, const dn_device *device, size_t extra)
{
    size_t bytes = dn_min(extra, dn_device_share(device)), count = 1;
    each_import (import, owner) {
        bytes += bytes_held(import);
        count++;
    }
    each_import (import, owner) {
        size_t held = bytes_held(import);
        if ((bytes <= dn_device_share(device) && count <= MOST_IMPORTS_OF_ONE_OWNER) || import->users > 0)
            continue;
        if (!discard(import, false))
            break;
        bytes -= held;
        count--;
    }
    return bytes <= dn_device_share(device) && count <= MOST_IMPORTS_OF_ONE_OWNER;
}

static bool overlap(const dn_export *one, const dn_export *other)
{
    return one->start < other->start + other->size && other->start < one->start + one->size;
}

/* Another allocation at its addresses shows that the owner has freed an earlier one. False if one of those
 * stays mapped. */
static bool discard_freed(uint64_t owner, const dn_export *export)
{
    each_import (import, owner)
        if (import->export.id != export->id && overlap(&import->export, export) &&
            (import->users > 0 || !discard(import, false)))
            return false;
    return true;
}

static dn_import *take_out(const dn_device *device, uint64_t owner, const dn_export *export)
{
    each_import (import, owner)
        if (import->export.id == export->id && import->device == device) {
            dn_map_remove(&imports, &import->entry);
            return import;
        }
    return NULL;
}

/* NULL if it may work later. A mapping of freed memory is a passing reason for the driver to refuse. */
static dn_import *map(dn_device *device, uint64_t owner, const dn_export *export)
{
    bool is_clear = discard_freed(owner, export);
    if (!make_room(owner, device, export->size))
        return NULL;
    char *mapping = dn_device_driver->import(device->queue, &export->handle);
    if (!mapping && !is_clear)
        return NULL;
    return dn_duplicate(
        &(dn_import){.device = device, *export, mapping, mapping ? dn_device_driver->identify(mapping) : 0},
        sizeof(dn_import));
}

dn_import *dn_import_open(dn_device *device, uint64_t owner, const dn_export *export)
{
    pthread_mutex_lock(&mutex);
    dn_import *import = take_out(device, owner, export);
    if (import || (import = map(device, owner, export)))
        dn_map_add(&imports, &import->entry, owner);
    bool is_mapped = import && import->mapping;
    if (is_mapped)
        import->users++;
    pthread_mutex_unlock(&mutex);
    return is_mapped ? import : NULL;
}

char *dn_import_address(const dn_import *import, uint64_t address)
{
    return import->mapping + (address - import->export.start);
}

/* One that is above the limit by itself goes as soon as it can. */
static void discard_if_huge(dn_map_entry *entry, void *unused)
{
    (void)unused;
    dn_import *import = dn_container_of(entry, dn_import, entry);
    if (import->users == 0 && bytes_held(import) > dn_device_share(import->device))
        discard(import, false);
}

void dn_import_close(dn_import *import)
{
    pthread_mutex_lock(&mutex);
    import->users--;
    discard_if_huge(&import->entry, NULL);
    pthread_mutex_unlock(&mutex);
}

void dn_imports_trim(void)
{
    pthread_mutex_lock(&mutex);
    dn_map_visit(&imports, discard_if_huge, NULL);
    pthread_mutex_unlock(&mutex);
}

void dn_imports_forget(uint64_t owner)
{
    pthread_mutex_lock(&mutex);
    each_import (import, owner)
        if (import->users == 0)
            discard(import, true);
    pthread_mutex_unlock(&mutex);
}
