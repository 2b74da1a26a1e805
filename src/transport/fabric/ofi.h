/* transport/fabric/ofi.h: libfabric, with the differences between its providers taken out.
 *
 * Private to fabric/. A rail is an endpoint with its completion queue. All rails share one domain, and so its
 * addresses and registered memory. */
#pragma once

#include "transport/fabric/fabric.h"

/* A build without libfabric's headers leaves out provider.c and ofi.c, and these are then null. */
#define DN_IF_BUILT __attribute__((weak))

enum { DN_RECEIVES_POSTED = 16 }; /* on each rail */

/* It must stay where it is until it finishes. `failure` is NULL or the provider's words. */
typedef struct dn_operation {
    void *context[8]; /* the provider's, under FI_CONTEXT or FI_CONTEXT2 */
    void (*finish)(struct dn_operation *operation, size_t bytes, const char *failure);
} dn_operation;

typedef struct {
    int rail;         /* of this process */
    uint64_t address; /* from dn_ofi_resolve */
} dn_path;

/* Zeroed where the provider needs none. */
struct dn_memory_region {
    struct fid_mr *region;
    void *descriptor;
};

/* Fills in the provider, and an address for each rail. */
DN_IF_BUILT int dn_ofi_open(dn_net_address *net_address);
DN_IF_BUILT void dn_ofi_close(void);

/* Whether the kernel's TCP carries the bytes. The addresses are then socket addresses. */
DN_IF_BUILT extern bool dn_ofi_is_tcp;

/* Whether, moreover, no layer cuts up or reorders them: each packet follows the last on one socket. */
DN_IF_BUILT extern bool dn_ofi_is_stream;

DN_IF_BUILT bool dn_ofi_resolve(const void *address, uint64_t *result);
DN_IF_BUILT void dn_ofi_forget(uint64_t address);

/* With `allowed` 0, the memory is for this process's own operations, and `place` is not set. */
DN_IF_BUILT bool dn_ofi_register(void *start, size_t bytes, unsigned allowed, dn_memory_region *memory_region,
                                 dn_remote_place *place);
DN_IF_BUILT void dn_ofi_unregister(dn_memory_region *memory_region);

typedef enum {
    DN_POSTED_OPERATION, /* it will finish */
    DN_INJECTED,         /* it is done, and will not finish */
    DN_TRY_LATER,
    DN_REFUSED /* dn_error_detail() says why */
} dn_posting;

typedef struct {
    dn_operation *operation;
    void *start;
    size_t size;
    const dn_memory_region *memory_region;
} dn_work;

DN_IF_BUILT dn_posting dn_ofi_send(dn_path path, dn_work work, bool may_inject);
/* Sends the work's bytes and then the tail's, which need not be registered, as one packet of up to a MiB. */
DN_IF_BUILT dn_posting dn_ofi_gather(dn_path path, dn_work work, const void *tail, size_t tail_size);
DN_IF_BUILT extern bool dn_ofi_can_gather;
DN_IF_BUILT dn_posting dn_ofi_receive(int rail, dn_work work);

/* Moves at most dn_ofi_longest_copy bytes. A write finishes when they are in the peer's memory. */
DN_IF_BUILT dn_posting dn_ofi_copy(dn_path path, dn_work work, dn_rma_direction direction,
                                   dn_remote_place there);
DN_IF_BUILT extern size_t dn_ofi_longest_copy;

/* Lets the provider work, and finishes what it has done. */
DN_IF_BUILT void dn_ofi_poll(int rail);

/* A descriptor that is readable when the rail needs polling, or -1 if the provider has none. */
DN_IF_BUILT int dn_ofi_descriptor(int rail);
/* False if sleeping on it now could miss something. */
DN_IF_BUILT bool dn_ofi_may_sleep(int rail);
