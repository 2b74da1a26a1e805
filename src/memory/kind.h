/* memory/kind.h: where bytes live, and so who may touch them. */
#pragma once

/* The processor may load and store only the host's memory. That is 0, so it need not be stated. All
 * buffers are the host's so far: nothing tells a device's pointer from another, or can move its bytes. */
typedef enum { DN_HOST_MEMORY, DN_DEVICE_MEMORY } dn_memory_kind;
