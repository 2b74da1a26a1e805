/* The parts of the node that this process is confined to, from its affinity mask and sysfs.
 * Levels count from the whole node down to one hardware thread, and have hwloc's names. */
#pragma once

#include "object/info.h"

enum { DN_HARDWARE_LEVELS = 8 };

const char *dn_hardware_name(int level);

/* The level with this name, in any case and with or without "hwloc://", or -1. */
int dn_hardware_level(const char *name);

/* Which instance of the level holds every processor that the caller may use, or MPI_UNDEFINED. */
int dn_hardware_instance(int level);

/* MPI_Get_hw_resource_info. */
dn_info *dn_hardware_info(void);
