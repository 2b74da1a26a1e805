/* transport/fabric/ofi.h: libfabric, with the differences between its providers taken out.
 *
 * Private to fabric/. A rail is an endpoint with its completion queue. A card is a domain, with its own
 * addresses and registrations. TCP has all its rails on one card; other providers have one rail on each. */
#pragma once

#include "transport/fabric/fabric.h"

/* A build without libfabric's headers leaves out the files that call it, and these are then null. */
#define DN_IF_BUILT __attribute__((weak))

enum { DN_MOST_CARDS = 2 };

/* To one peer. The sends are a MiB of the largest packets, which keeps a link of 100 Gbit/s busy for 80
 * microseconds. */
enum { DN_MOST_SENDS_IN_FLIGHT = 16, DN_MOST_TRANSFERS_IN_FLIGHT = 64 };

/* Posted on each rail. What finds no receive waits in TCP's socket, but a card must put it aside or refuse
 * it. */
enum { DN_TCP_RECEIVES = 16, DN_CARD_RECEIVES = 64 };

/* Likewise, where a receive holds many packets. One is full when it has less than the reserve left. */
enum {
    DN_MULTI_RECEIVES = 8,
    DN_MULTI_RECEIVE_SIZE = 256 << 10,
    DN_MULTI_RECEIVE_RESERVE = DN_LARGEST_PAYLOAD + 64
};

/* It must stay where it is until it finishes. `failure` is NULL or the provider's words. */
typedef struct dn_operation {
    void *context[8]; /* the provider's, under FI_CONTEXT or FI_CONTEXT2 */
    void (*finish)(struct dn_operation *operation, size_t bytes, const char *failure);
    /* Only for a receive that holds many packets. It gets each of them, and finishes when it is full. */
    void (*take_part)(struct dn_operation *operation, const void *bytes, size_t size);
} dn_operation;

typedef struct {
    int rail; /* of this process */
    int its_rail;
    uint64_t address; /* from dn_ofi_resolve */
} dn_path;

/* Zeroed where the provider needs none. */
struct dn_memory_region {
    struct fid_mr *regions[DN_MOST_CARDS];
    void *descriptors[DN_MOST_CARDS];
};

/* Fills in the provider, and an address for each rail. */
DN_IF_BUILT int dn_ofi_open(dn_net_address *net_address);
DN_IF_BUILT void dn_ofi_close(void);

/* Whether the kernel's TCP carries the bytes. */
DN_IF_BUILT extern bool dn_ofi_is_tcp;

/* Whether, moreover, no layer cuts up or reorders them: each packet follows the last on one socket. */
DN_IF_BUILT extern bool dn_ofi_is_stream;

/* Whether the addresses are socket addresses, as those of TCP and verbs are. */
DN_IF_BUILT extern bool dn_ofi_has_ip_addresses;

/* Whether this process has two cards that may share a long transfer. */
DN_IF_BUILT extern bool dn_ofi_stripes;

/* Whether a receive holds many packets, one after the other. */
DN_IF_BUILT extern bool dn_ofi_packs_receives;

static inline int dn_ofi_card_of(int rail)
{
    return dn_ofi_is_tcp ? 0 : rail;
}

static inline int dn_ofi_receives(void)
{
    return dn_ofi_is_tcp ? DN_TCP_RECEIVES : dn_ofi_packs_receives ? DN_MULTI_RECEIVES : DN_CARD_RECEIVES;
}

DN_IF_BUILT bool dn_ofi_resolve(int card, const void *address, size_t size, uint64_t *result);
DN_IF_BUILT void dn_ofi_forget(int card, uint64_t address);

/* Whether memory must be registered even for this process's own operations. */
DN_IF_BUILT extern bool dn_ofi_registers_own_memory;

/* With `allowed` 0, the memory is for this process's own operations, and `place` is not set. */
DN_IF_BUILT bool dn_ofi_register(void *start, size_t bytes, unsigned allowed, dn_memory_region *memory_region,
                                 dn_remote_place *place);
DN_IF_BUILT void dn_ofi_unregister(dn_memory_region *memory_region);

/* What the key of a peer's place is on one of that peer's rails. */
DN_IF_BUILT uint64_t dn_ofi_key_on_rail(uint64_t key, const dn_net_address *owner, int rail);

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

/* A descriptor that is readable when the rail needs polling, or -1 if the provider promises none. */
DN_IF_BUILT int dn_ofi_descriptor(int rail);
/* False if sleeping on it now could miss something. */
DN_IF_BUILT bool dn_ofi_may_sleep(int rail);
