/* memory/kind.h: where bytes live, and so who may touch them. */
#pragma once

/* The processor may load and store only the host's memory. That is 0, so it need not be stated. */
typedef enum { DN_HOST_MEMORY, DN_DEVICE_MEMORY } dn_memory_kind;
