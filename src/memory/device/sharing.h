/* memory/device/sharing.h: mapping the device memory of another process on this node.
 *
 * Mapping takes 200 microseconds, and unmapping waits for all of the program's kernels. So mappings are kept.
 * But one also keeps memory in use after its owner has freed it, so those of one owner have a limit. Any
 * thread may call these. */
#pragma once

#include "memory/device/device.h"

typedef struct {
    char bytes[64];
} dn_export_handle;

/* What another process needs to map an allocation. */
typedef struct {
    dn_export_handle handle;
    uint64_t start, size, id;
} dn_export;

/* Whether others may keep it mapped. */
bool dn_allocation_is_cacheable(const dn_allocation_facts *allocation);

/* False if the driver refuses. */
bool dn_allocation_export(const dn_allocation_facts *allocation, dn_export *export);

typedef struct dn_import dn_import;

/* `owner` is a number that only the exporting process has. NULL if the driver refuses, or if the limit is
 * reached while the program keeps the device busy. */
dn_import *dn_import_open(dn_device *device, uint64_t owner, const dn_export *export);

/* Where an address of the owner's is in this process. */
char *dn_import_address(const dn_import *import, uint64_t address);

/* No queued work may use it any more. */
void dn_import_close(dn_import *import);

/* Tries again to unmap what a busy device has kept beyond the limit. */
void dn_imports_trim(void);

/* Unmaps all that came from a process which has left. */
void dn_imports_forget(uint64_t owner);
