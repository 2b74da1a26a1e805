/* transport/fabric/connection.h: what this process keeps for each remote process that it is in touch with.
 *
 * Private to fabric/. A connection opens with a handshake, which finds an address that works, proves that the
 * right process listens there, and spares that process a question to the launcher:
 *
 *     HELLO (network address, rail)   ->      to each of its addresses in turn
 *                          <-      WELCOME (rail), back along the first path that worked
 *
 * Between processes with two cards each, the first long transfer likewise tries the other two as a second
 * path.
 *
 * A connection outlives its peer's record, because the two sides forget each other's jobs at different times.
 */
#pragma once

#include "base/map.h"
#include "transport/fabric/fabric.h"
#include "transport/fabric/ofi.h"

/* The kinds of packet that the network needs for itself. */
enum {
    DN_CONGESTED = 0x100,
    DN_RELIEVED,
    DN_SETTLE, /* the sender has finalized for now: see leave.c */
    DN_GOODBYE,
    DN_CONFIRM, /* the sender wants an acknowledgement, and goes on */
    DN_BUNDLE,  /* several packets of the layer above: see burst.h */
    /* Those from here on take no place in the sequence. */
    DN_HELLO,
    DN_WELCOME,
    DN_ACK, /* also sent on a silent connection, since a broken link shows only when a send fails */
    DN_SECOND_HELLO,
    DN_SECOND_WELCOME
};

/* Nodes of one job have one byte order. */
typedef struct {
    uint64_t key; /* the addressee's */
    dn_name sender;
    uint32_t sequence; /* the weight of the packets that went before; providers may reorder them */
    uint32_t ack;      /* the weight of those that the sender has taken from the addressee */
    uint32_t kind, size;
    dn_envelope envelope; /* in a handshake, `source` is the sender's rail */
} dn_wire_header;

/* Where packets arrive side by side, each is padded to keep the next one aligned. */
static inline size_t dn_wire_size(const dn_wire_header *header)
{
    size_t size = sizeof *header + header->size;
    return dn_ofi_packs_receives ? dn_round_up(size, _Alignof(dn_wire_header)) : size;
}

_Static_assert(sizeof(dn_wire_header) + DN_LARGEST_PAYLOAD <= DN_MULTI_RECEIVE_RESERVE, "any packet fits");

/* In a bundle each packet has only this header, and its payload is padded to keep the next one aligned. */
typedef struct {
    uint32_t kind, size;
    dn_envelope envelope;
} dn_held_header;

static inline size_t dn_held_size(const dn_held_header *header)
{
    return sizeof *header + dn_round_up((size_t)header->size, _Alignof(dn_held_header));
}

/* A provider keeps without limit what finds no receive posted, so a sender stays within a window of what has
 * been acknowledged: 512 short packets, or 4 MiB. A long path widens it. */
enum { DN_WINDOW = 512, DN_BYTES_OF_A_WEIGHT = 8 << 10 };

static inline uint32_t dn_weight_of(const dn_wire_header *header)
{
    return header->kind < DN_HELLO ? 1 + header->size / DN_BYTES_OF_A_WEIGHT : 0;
}

/* Over TCP a rendezvous takes three more packets. On loopback, one packet saves half the time at 70 KiB and a
 * quarter at 300. At a MiB it saves nothing, since its receiver copies it once more. */
static inline size_t dn_largest_arrival(void)
{
    return dn_ofi_is_stream ? 320 * DN_KiB : DN_LARGEST_PAYLOAD;
}

/* A buffer for one packet, registered with the provider. */
typedef struct {
    dn_operation operation;
    dn_list_link link;
    dn_list_link receiver; /* among all frames that receive */
    dn_memory_region memory_region;
    struct dn_frame_pool *pool; /* of one that is sent */
    dn_connection *connection;  /* likewise */
    dn_zero_copy outside;       /* its payload, if that has a `finish` */
    bool is_awaited;            /* this process stays until it has left */
    int rail;                   /* of one that receives */
    dn_wire_header header;
    char payload[];
} dn_frame;

struct dn_connection {
    dn_control_block control_block;
    dn_net_address net_address; /* only the name, until the launcher or a greeting brings the rest */
    dn_list_link link;          /* among all connections */
    dn_map_entry entry;         /* by name */
    atomic_int peers;           /* how many dn_peer records point here */

    bool is_open, has_second_path;
    dn_path path, second_path;
    uint64_t addresses[DN_MOST_CARDS][DN_MOST_RAILS];
    unsigned resolved[DN_MOST_CARDS], greeted; /* a bit for each of its rails */
    int64_t first_greeting, next_greeting;
    size_t capacity; /* see dn_path_capacity; 0 until it is needed */

    uint64_t put, taken;     /* packets of the layer above, without its control messages */
    uint32_t sent, received; /* the weight of all packets that have a place in the sequence */
    uint32_t needed;         /* it must get this much of the sequence before this process may leave */
    uint32_t asked;          /* how much of it an acknowledgement has been asked for */
    uint32_t confirmed;      /* the latest acknowledgement */
    uint32_t acknowledged;   /* the latest acknowledgement that it was given */
    uint32_t announced;      /* how much it is known to have sent */
    dn_list early;           /* packets that overtook others */
    uint32_t early_weight;

    dn_list frames, transfers; /* that the provider has not taken yet */
    int sends_in_flight, transfers_in_flight;
    bool has_pending_work;
    dn_list_link work_link;

    bool was_told_of_congestion;

    /* For leave.c. */
    bool is_resting;       /* it has finalized for now, so its end is no fault */
    bool wants_answer;     /* and it stays until it has one */
    bool was_told_of_rest; /* it knows the same of this process, or soon will */
    uint32_t settled;      /* the sequence up to the packet that told it */
    int awaited_frames;

    /* For burst.c. */
    dn_frame *bundle; /* or NULL */
    dn_list_link holder_link;
    uint64_t burst_number, burst_length; /* of the latest that it took part in */
    bool had_long_burst;                 /* before that one */

    /* For watch.c. */
    bool is_lively; /* a packet has come since the last look */
    bool has_posted;
    uint32_t received_at_last_look;
    int64_t silence, trouble;
    char *failure; /* the provider's words, once it has lost something */
};

extern dn_list dn_connections, dn_connections_with_work;
extern dn_fabric_user dn_fabric_above;

/* Set when the layer above has something new to look at. */
extern bool dn_fabric_has_news;

/* Sends and transfers that the provider has taken and not finished. */
extern size_t dn_operations_in_flight;

/* Whether sequence number `a` comes before `b`. They wrap round. */
static inline bool dn_is_before(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
}

static inline bool dn_connection_has_ended(const dn_connection *connection)
{
    return connection->control_block.has_exited;
}

static inline bool dn_connection_has_net_address(const dn_connection *connection)
{
    return connection->net_address.rails > 0;
}

static inline bool dn_connection_is_within_job(const dn_connection *connection)
{
    return dn_name_job(connection->net_address.name) == dn_name_job(dn_this_net_address.name);
}

/* ---- connection.c ---- */

dn_connection *dn_connection_find(dn_name name);
dn_connection *dn_connection_add(const dn_net_address *net_address);
dn_connection *dn_connection_to(dn_peer *peer);

/* Whether this process's provider can take that one's addresses. */
bool dn_net_address_is_of_own_kind(const dn_net_address *net_address);

/* Whether the layer above has packets for it that have found no room. */
bool dn_connection_has_backlog(const dn_connection *connection);

/* For a connection without a network address. The second asks the launcher, and does not wait. */
void dn_connection_learn_net_address(dn_connection *connection, const dn_net_address *net_address);
void dn_connection_seek_net_address(dn_connection *connection);

/* Has dn_connections_do_work look at the connection until it is open and the provider has taken all its work.
 */
void dn_connection_attend(dn_connection *connection);
void dn_connections_do_work(void);

/* Notes what the provider said to a posting. True when it took the work. */
bool dn_connection_note_posting(dn_connection *connection, dn_posting posting);
void dn_connection_fail(dn_connection *connection, const char *failure);

/* The peer is gone, and that is no fault. What is sent to it from now on is dropped. */
void dn_connection_end(dn_connection *connection);

/* Tries again with a rank of this job that was given up before its connection had opened. Does nothing to
 * others.
 */
void dn_connection_revive(dn_connection *connection);

/* Frees the connections that have ended and that nothing points to. */
void dn_connections_sweep(void);

/* ---- handshake.c ---- */

/* A bit for each rail that an open connection uses. */
extern unsigned dn_rails_in_use;

void dn_handshake_advance(dn_connection *connection);
/* Whether the connection has a second path. If it might have, a call now and then tries to open that. */
bool dn_handshake_seek_second_path(dn_connection *connection);

static inline bool dn_is_of_handshake(uint32_t kind)
{
    return kind == DN_HELLO || kind == DN_WELCOME || kind == DN_SECOND_HELLO || kind == DN_SECOND_WELCOME;
}

void dn_handshake_take(int rail, const dn_wire_header *header, const char *payload);

/* ---- capacity.c ---- */

/* Call before a long message. With TCP, the first call asks the kernel about the path, which takes some
 * microseconds for each descriptor. */
void dn_path_prepare(dn_connection *connection);

/* How many bytes must be on their way to keep a path of TCP full, or 0 before it is open. */
size_t dn_path_capacity(dn_connection *connection);

/* ---- send.c ---- */

dn_frame *dn_frame_new(size_t room);

/* A frame's payload as registered memory for a short transfer. Copying two pages takes less time than the
 * system call that would register them. */
enum { DN_LONGEST_STAGED = 8 << 10 };
dn_frame *dn_frame_borrow(dn_connection *connection);
void dn_frame_give_back(dn_frame *frame);

/* The endpoint's operations. There is no room while the connection is being opened or is full. Several
 * packets may be reserved at once. */
dn_draft dn_frame_reserve(dn_endpoint *endpoint, size_t size);
void dn_frame_publish(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind, dn_envelope envelope);
void dn_frame_publish_zero_copy(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind,
                                dn_envelope envelope, const dn_zero_copy *payload);

/* These fill and send the connection's bundle. A full one leaves, and another takes its place. */
void dn_bundle_add(dn_connection *connection, const dn_held_header *header, const char *payload);
void dn_bundle_send(dn_connection *connection);

/* Sends a packet without payload, on an open connection. */
void dn_connection_tell(dn_connection *connection, uint32_t kind);
/* The same for one that may be this process's last. One that is awaited counts until it has left. */
void dn_connection_tell_last(dn_connection *connection, uint32_t kind, dn_envelope envelope, bool is_awaited);
/* False when the provider does not take it now. */
bool dn_connection_greet(dn_connection *connection, uint32_t kind, dn_path path);
/* Posts the waiting frames, or drops them if the connection has ended. */
void dn_frames_advance(dn_connection *connection);

/* ---- burst.c ---- */

/* Takes a copy of the packet into a bundle. If it gives false, send the packet and then note that. */
bool dn_burst_hold(dn_connection *connection, const dn_held_header *header, const char *payload);
void dn_burst_note_send(dn_connection *connection, size_t size);

/* Sends what is held for the connection, which no other packet may overtake. */
void dn_burst_release(dn_connection *connection);

/* The answers to what arrives in one round share bundles, which leave at its end and need no reminder. */
void dn_burst_round_begin(void);
void dn_burst_round_end(void);

/* ---- leave.c ---- */

void dn_leave_take_settle(dn_connection *connection, dn_envelope request);

/* ---- receive.c ---- */

void dn_receives_start(void);
void dn_receives_advance(void);

/* ---- transfer.c ---- */

extern size_t dn_transfers_unfinished;

void dn_transfers_advance(dn_connection *connection);

/* ---- watch.c ---- */

/* Nanoseconds between looks. */
int64_t dn_watch_period(void);
/* Looks at all connections if that is due. */
void dn_watch(void);
/* Ends the job, because the program has now sent something to a peer that was given up. */
_Noreturn void dn_watch_refuse(const dn_connection *connection);
/* The same when such a peer sends something, unless nothing can depend on it. */
void dn_watch_refuse_arrival(const dn_connection *connection);
