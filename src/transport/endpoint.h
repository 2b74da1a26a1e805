/* transport/endpoint.h: the way to one peer on one VCI, and the operations that each transport gives it.
 *
 * To send a packet: reserve room, fill in the payload, and publish it. A large message need not go in
 * packets: its sender offers the memory, and its receiver reads that.
 *
 * One thread at a time may use the endpoints of a VCI: p2p/ holds its lock. */
#pragma once

#include "memory/publish.h"
#include "transport/packet.h"

typedef struct dn_endpoint dn_endpoint;

/* Room for a packet that has not been published yet. */
typedef struct {
    dn_packet *packet; /* its slot, if it is in a queue */
    char *payload;     /* NULL when there is no room; this process wakes when there is */
    uint64_t sequence;
    uint32_t size, position;
} dn_draft;

/* What a peer needs to reach offered or registered memory. For a later byte, add its offset to `address`. */
typedef struct {
    uint64_t address, key;
} dn_remote_place;

typedef struct dn_memory_region dn_memory_region;
typedef enum { DN_RMA_READ = 1, DN_RMA_WRITE = 2 } dn_rma_direction;

typedef struct {
    dn_rma_direction direction;
    void *here;
    dn_remote_place there;
    size_t size;
    void (*finish)(void *argument); /* called once the bytes are in place, at once or in a later round */
    void *argument;
} dn_rma_transfer;

/* A payload that is sent from where it lies. */
typedef struct {
    const void *start;
    size_t size;
    void (*finish)(void *argument); /* called once the memory is free again, at once or in a later round */
    void *argument;
} dn_zero_copy;

/* How a place leads to its memory. Each transport understands only its own. */
enum { DN_OUT_OF_REACH, DN_IN_MEMORY, DN_ON_NETWORK, DN_FIRST_OTHER_REACH };

typedef struct {
    /* Sets the new endpoint's properties, and the transport's own part of it. */
    void (*open)(dn_endpoint *endpoint);
    /* For a peer that is being forgotten. Any thread may call it, without the lock. */
    void (*close)(dn_endpoint *endpoint);

    dn_draft (*reserve)(dn_endpoint *endpoint, size_t size);
    void (*publish)(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind, dn_envelope envelope);
    /* For an empty draft, and a payload that the endpoint's `largest_zero_copy` allows. */
    void (*publish_zero_copy)(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind,
                              dn_envelope envelope, const dn_zero_copy *payload);

    /* Lets the peer read host memory. False if it cannot, or if packets would be faster. `region` starts as
     * NULL; if it is set, pass it to dn_fabric_deregister once the peer has read. */
    bool (*offer)(dn_endpoint *endpoint, void *start, size_t size, dn_remote_place *place,
                  dn_memory_region **region);
    /* Starts to read what the peer has offered. False if that is refused: the bytes must come in packets. */
    bool (*read)(dn_endpoint *endpoint, const dn_rma_transfer *transfer);

    uint32_t reach;  /* of the places that it offers and reads */
    size_t key_size; /* how much of a place's key matters */
} dn_transport;

extern const dn_transport dn_shm_transport, dn_fabric_transport;

/* What the last look at a peer that may be outside MPI has found (progress/absence.h). Starts zeroed. */
typedef struct {
    uint64_t sign;
    int64_t due;
    bool has_called;
} dn_absence;

struct dn_endpoint {
    /* What the fast path needs comes first, so that it lies in one cache line. */
    struct dn_queue *queue; /* the shared queue or a fastbox; for a remote peer, one that is never open */
    dn_control_block *control_block; /* up to date only for a local peer */
    uint64_t slots_taken;            /* in a fastbox */

    /* p2p/ owns these. */
    dn_list backlog;
    dn_list_link backlog_link;
    dn_gauge gauge;                 /* for writing payloads; the transport may turn it off */
    struct dn_queue *awaited_queue; /* NULL, or where the latest packet lies that the peer must act on */
    uint64_t awaited_sequence;
    dn_absence absence;

    /* shm/ owns these. */
    struct dn_queue *shared_queue;
    uint64_t slots_freed; /* as last read from the queue */
    uint32_t bytes_freed; /* likewise */
    uint32_t bytes_taken; /* in a fastbox */
    struct dn_fastbox *latest_fastbox;
    uint64_t latest_search; /* for a fastbox */
    uint16_t packets_since_search;
    unsigned char doublings; /* of the number of packets between searches */

    /* These never change. */
    unsigned char vci;
    /* The peer reads a packet where it was written, so two copies overlap if the data goes in pieces. Only
     * then may dn_packet_extend be used. */
    bool is_read_in_place;
    bool starts_reads_slowly;   /* asking for a read takes as long as sending the largest packet */
    uint32_t largest_packet;    /* DN_LARGEST_PAYLOAD or more */
    uint32_t largest_zero_copy; /* more than DN_LARGEST_PAYLOAD, or 0 */
    const dn_transport *transport;
    dn_peer *peer;
};

dn_endpoint *dn_endpoint_open(dn_peer *peer, unsigned vci);

/* Makes the endpoint at the first contact. */
DN_INLINE dn_endpoint *dn_endpoint_to(dn_peer *peer, unsigned vci)
{
    return dn_likely(peer->endpoints[vci]) ? peer->endpoints[vci] : dn_endpoint_open(peer, vci);
}

DN_INLINE dn_draft dn_packet_reserve(dn_endpoint *endpoint, size_t size)
{
    return endpoint->transport->reserve(endpoint, size);
}

DN_INLINE void dn_packet_publish(dn_endpoint *endpoint, dn_draft draft, uint32_t kind, dn_envelope envelope)
{
    endpoint->transport->publish(endpoint, &draft, kind, envelope);
}

/* A long packet may be published before it is whole, so that its reader copies while its writer does. Its
 * kind must tell the reader so. Call this before publishing it, and again after each further piece. */
static inline void dn_packet_extend(dn_draft draft, size_t written)
{
    /* Release: pairs with dn_packet_await. */
    atomic_store_explicit(&draft.packet->written, (uint32_t)written, memory_order_release);
}
