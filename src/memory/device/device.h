/* memory/device/device.h: telling a GPU's memory from the host's, and queueing work on that GPU.
 *
 * A dn_device stands for one of the program's contexts on a GPU. The library has one stream there, which runs
 * in order and beside the program's streams. A record is made when a buffer is first found in its context,
 * and is never freed. Use it only while the program must keep such a buffer: it may destroy the context
 * later.
 *
 * Any thread may call these. */
#pragma once

#include "memory/device/presence.h"

typedef struct dn_device dn_device;

/* Whether NVIDIA's driver is there, and new enough. It may be asked at any time. */
int dn_supports_cuda(void);

/* ---- Addresses ---- */

/* Pinned memory is the host's, but a device reaches it too. Managed memory counts as the device's: the host
 * could touch it, but would take its pages away from there. */
typedef enum { DN_HOST_MEMORY, DN_PINNED_MEMORY, DN_DEVICE_MEMORY } dn_memory_kind;

/* Ordinary host memory has all zeros here, and pinned memory only its kind, start and size. */
typedef struct {
    dn_memory_kind kind;
    bool is_exportable;
    dn_device *device;
    uintptr_t start;
    size_t size;
    uint64_t id; /* no other allocation of this process ever has it */
} dn_allocation_facts;

static inline bool dn_allocation_holds(const dn_allocation_facts *allocation, const void *start, size_t bytes)
{
    size_t offset = (uintptr_t)start - allocation->start;
    return offset < allocation->size && bytes <= allocation->size - offset;
}

/* Of the allocation that holds an address, which may be any number. */
dn_allocation_facts dn_allocation_at(const void *address);

/* A number for the GPU itself, which is the same in all processes that use it. */
uint64_t dn_device_gpu(const dn_device *device);

/* ---- Work ---- */

/* Waits for what the program has put on the default stream. Programs count on that without knowing:
 * cudaMemcpy and cudaMemset return before their bytes have arrived. */
void dn_device_await_program(dn_device *device);

/* Queues a copy. Either side may be memory of any kind. */
void dn_device_copy(dn_device *device, void *to, const void *from, size_t bytes);

typedef struct dn_device_kernel dn_device_kernel;

/* Gives, in memory from malloc, the PTX of a kernel named `run` whose parameters all have 64 bits. */
typedef char *dn_kernel_writer(unsigned variant);

/* The first lines of such a text, and those that put the thread's number into the register `i` or else end
 * the thread. They use the parameter `threads`, and the registers `p` and `x`. */
#define DN_PTX_HEAD ".version 6.0\n.target sm_50\n.address_size 64\n"
#define DN_PTX_FIND_THREAD              \
    ".reg .u32 block, span, thread;\n"  \
    "mov.u32 block, %%ctaid.x;\n"       \
    "mov.u32 span, %%ntid.x;\n"         \
    "mov.u32 thread, %%tid.x;\n"        \
    "cvt.u64.u32 i, thread;\n"          \
    "mad.wide.u32 i, block, span, i;\n" \
    "ld.param.u64 x, [threads];\n"      \
    "setp.ge.u64 p, i, x;\n"            \
    "@p ret;\n"

/* Compiles a kernel at its first use, which waits for the program's running kernels. NULL if the driver
 * cannot: containers often lack its compiler. */
dn_device_kernel *dn_device_find_kernel(dn_device *device, dn_kernel_writer *write, unsigned variant);

enum { DN_MOST_KERNEL_ARGUMENTS = 8 };

/* Queues a kernel. The first argument is the number of threads. */
void dn_device_launch(dn_device *device, dn_device_kernel *kernel,
                      const uint64_t arguments[DN_MOST_KERNEL_ARGUMENTS]);

/* Waits for all that has been queued. */
void dn_device_finish(dn_device *device);

/* The point behind all that has been queued so far. A marker is used up once it is seen to be passed. */
typedef struct dn_marker dn_marker;

dn_marker *dn_device_mark(dn_device *device);
bool dn_marker_is_passed(dn_marker *marker);
void dn_marker_await(dn_marker *marker);
