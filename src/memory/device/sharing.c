#include "memory/device/sharing.h"

#include "base/memory.h"
#include "memory/device/driver.h"

enum { MOST_IMPORTS_OF_ONE_OWNER = 256 };

struct dn_import {
    dn_map_entry entry; /* by owner; the least recently used comes first */
    dn_device *device;
    dn_export export;
    char *mapping; /* NULL records a refusal, so that the driver is not asked again */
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

/* The program may have destroyed the context since, and with it the mapping. */
static void discard(dn_import *import)
{
    if (import->mapping && dn_allocation_at(import->mapping).device == import->device)
        dn_device_driver->unmap(import->device->queue, import->mapping);
    dn_map_remove(&imports, &import->entry);
    free(import);
}

static size_t bytes_held(const dn_import *import)
{
    return import->mapping ? import->export.size : 0;
}

static void trim(uint64_t owner, size_t most_bytes, size_t most_imports)
{
    size_t bytes = 0, count = 0;
    each_import (import, owner) {
        bytes += bytes_held(import);
        count++;
    }
    each_import (import, owner) {
        if (import->users > 0 || (bytes <= most_bytes && count <= most_imports))
            continue;
        bytes -= bytes_held(import);
        count--;
        discard(import);
    }
}

static bool overlap(const dn_export *one, const dn_export *other)
{
    return one->start < other->start + other->size && other->start < one->start + one->size;
}

/* Another allocation at these addresses shows that the owner has freed the earlier one. */
static dn_import *take_out(dn_device *device, uint64_t owner, const dn_export *export)
{
    each_import (import, owner) {
        if (import->export.id == export->id && import->device == device) {
            dn_map_remove(&imports, &import->entry);
            return import;
        }
        if (import->users == 0 && overlap(&import->export, export))
            discard(import);
    }
    return NULL;
}

dn_import *dn_import_open(dn_device *device, uint64_t owner, const dn_export *export)
{
    pthread_mutex_lock(&mutex);
    dn_import *import = take_out(device, owner, export);
    if (!import) {
        size_t share = dn_device_share(device);
        trim(owner, share - dn_min(export->size, share), MOST_IMPORTS_OF_ONE_OWNER - 1);
        import = dn_new(dn_import, 1);
        import->device = device;
        import->export = *export;
        import->mapping = dn_device_driver->import(device->queue, &export->handle);
    }
    dn_map_add(&imports, &import->entry, owner);
    if (import->mapping)
        import->users++;
    else
        import = NULL;
    pthread_mutex_unlock(&mutex);
    return import;
}

char *dn_import_address(const dn_import *import, uint64_t address)
{
    return import->mapping + (address - import->export.start);
}

void dn_import_close(dn_import *import)
{
    pthread_mutex_lock(&mutex);
    import->users--;
    trim(import->entry.key, dn_device_share(import->device), MOST_IMPORTS_OF_ONE_OWNER);
    pthread_mutex_unlock(&mutex);
}

void dn_imports_forget(uint64_t owner)
{
    pthread_mutex_lock(&mutex);
    trim(owner, 0, 0);
    pthread_mutex_unlock(&mutex);
}
