/* p2p/protocol.h: what two processes say to each other to move a message. Private to p2p/.
 *
 * A short message travels in one EAGER packet; EAGER_GROWING is one that is published before it is whole.
 * Where the transport allows it, a longer one does too, and is sent from where it lies (zero_copy.c).
 * Any other message is a rendezvous:
 *
 *     sender                         receiver
 *     RTS (size, address)      ->
 *                              <-    CTS (size)        once a receive has matched
 *     DATA, DATA, ...          ->                      that many bytes, in pieces
 *
 * The receiver accepts only what it has room for. It accepts nothing if the data came in the RTS, as that of
 * a short synchronous send does, or if it has read the data straight from the sender's memory: by the
 * network's RMA, or from device to device. CANCEL asks for an unmatched RTS back, and
 * CANCELLED grants that.
 *
 * Where the kernel can copy between the two buffers, an INVITATION takes the place of the CTS. Either side
 * may then move the bytes, and says COPIED for those that do not go as DATA (shared_copy.c).
 *
 * A slow network would stand idle until that read is asked for, so there a HEAD with the first bytes follows
 * the RTS at once. A receive that was already posted takes them and reads the rest; otherwise they are
 * dropped.
 *
 * Unless it says otherwise, a function here needs the lock of its VCI held. */
#pragma once

#include "base/memory.h"
#include "base/settings.h"
#include "memory/copy.h"
#include "p2p/copy_choice.h"
#include "p2p/signature.h"
#include "p2p/vci.h"
#include "progress/source.h"
#include "transport/shm/direct.h"

enum {
    DN_EAGER = DN_FIRST_PACKET_KIND,
    DN_EAGER_GROWING,
    DN_RTS,
    DN_CTS,
    DN_DATA,
    DN_CANCEL,
    DN_CANCELLED,
    DN_HEAD,
    DN_ACTIVE, /* see active_message.h */
    DN_INVITATION,
    DN_COPIED
};

/* How far a request has come. */
enum { DN_UNSENT, DN_LEAVING, DN_AWAITING_CTS, DN_CANCELLING, DN_POSTED, DN_MATCHED, DN_RECEIVING };

/* Above this, a rendezvous adds less than a tenth, and spares the copy that an unexpected message needs. */
#define DN_EAGER_LIMIT ((size_t)DN_LARGEST_PAYLOAD)

enum { DN_AFTER_HEAD = DN_FIRST_OTHER_REACH, DN_IN_PACKET, DN_ON_DEVICE };

/* A CANCEL has one of these for its reach. */
enum { DN_IN_ANY_CASE, DN_UNLESS_PROBED };

/* The payload of RTS and CANCEL. */
typedef struct {
    dn_name sender;
    uint32_t send;  /* the sender's request id */
    uint32_t reach; /* how `place` leads to the data */
    uint64_t size;
    dn_remote_place place; /* its key is left out where it is not needed, so that the RTS fits a slot */
} dn_rts;

/* The payload of CTS and CANCELLED. */
typedef struct {
    uint64_t receive; /* the receiver's request id */
    uint64_t offset, size;
} dn_range;

/* The payload of INVITATION. */
typedef struct {
    uint32_t receive; /* the receiver's request id */
    dn_copy_division division;
    dn_share_name share;
    uint64_t size, address;
} dn_invitation;

_Static_assert(sizeof(dn_invitation) <= DN_INLINE_PAYLOAD, "an invitation fits a slot");

/* The payload of COPIED. */
typedef struct {
    uint64_t size;
    int64_t nanoseconds;
} dn_copied;

/* The payload of any packet that steers a rendezvous. */
typedef union {
    dn_rts rts;
    dn_range range;
    dn_invitation invitation;
    dn_copied copied;
} dn_rendezvous_info;

/* A long RTS is followed by this, by the signature if there is one, and then by the data if that is
 * DN_IN_PACKET, or by a dn_export if it is DN_ON_DEVICE. */
typedef uint64_t dn_send_signature_size;

/* The packets that follow an RTS are not matched. Their envelope holds the id of the request that they are
 * for, and an offset. */
static inline dn_envelope dn_envelope_for_request(uint64_t request_id, uint64_t offset)
{
    return (dn_envelope){request_id, (int)(offset >> 32), (int)offset};
}

static inline uint64_t dn_envelope_offset(dn_envelope envelope)
{
    return (uint64_t)envelope.source << 32 | (uint32_t)envelope.tag;
}

/* ---- outgoing.c: packets on their way out, in order ---- */

DN_INLINE bool dn_peer_is_congested(const dn_peer *peer)
{
    const dn_control_block *control_block = atomic_load_explicit(&peer->control_block, memory_order_relaxed);
    return atomic_load_explicit(&control_block->congested, memory_order_relaxed);
}

/* Of a send, or of a receive in a rendezvous. */
DN_INLINE dn_endpoint *dn_request_endpoint(const dn_request *request)
{
    return dn_endpoint_to(request->peer, dn_context_vci(request->entry.envelope.context));
}

/* Sends a message of up to `longest` bytes as one packet, if it may go that way and there is room. */
bool dn_outgoing_eager(const dn_buffer *data, dn_endpoint *endpoint, dn_envelope envelope, size_t longest);

/* Packs bytes into a packet, in the way that is fastest for its reader. */
void dn_payload_write(dn_endpoint *endpoint, char *to, const dn_buffer *data, size_t offset, size_t size);

/* Starts a send whose buffer, peer, envelope and mode are set. */
void dn_outgoing_message(dn_request *send);
/* Takes a send, or the rest of its data, out of the backlog. */
void dn_outgoing_withdraw(dn_request *send);
void dn_outgoing_data(dn_request *send, dn_range range);

void dn_outgoing_rendezvous_info(dn_endpoint *endpoint, uint32_t kind, dn_envelope envelope,
                                 dn_rendezvous_info info);

/* Adds a whole packet to the backlog, and takes over its payload. */
void dn_outgoing_packet(dn_endpoint *endpoint, uint32_t kind, dn_envelope envelope, char *payload,
                        size_t size);

/* Sends what it can of the backlog. True when something went. */
bool dn_outgoing_advance(dn_vci *vci);

void dn_outgoing_trim(dn_vci *vci);

/* ---- absent.c ---- */

void dn_absent_list(dn_endpoint *endpoint);

/* Until a local peer has read that far in the endpoint's queue, waits look whether it is outside MPI. */
DN_INLINE void dn_absent_await(dn_endpoint *endpoint, uint64_t sequence)
{
    if (!endpoint->awaited_queue)
        dn_absent_list(endpoint);
    endpoint->awaited_queue = endpoint->queue;
    endpoint->awaited_sequence = sequence;
}

/* Publishes a packet that its receiver must act on, though it may be outside MPI. */
DN_INLINE void dn_packet_publish_awaited(dn_endpoint *endpoint, dn_draft draft, uint32_t kind,
                                         dn_envelope envelope)
{
    dn_packet_publish(endpoint, draft, kind, envelope);
    if (draft.packet)
        dn_absent_await(endpoint, draft.sequence);
}

bool dn_absent_awaits_any(dn_vci *vci);

/* Takes the locks. */
void dn_absent_call(dn_caller_state caller);

/* ---- incoming.c: packets that have come in ---- */

struct dn_message {
    dn_object object;
    dn_comm *comm; /* held from a matched probe to its receive */
    size_t size;
    bool is_rts, was_probed;
    uint32_t packet_size;
    dn_filing filing;
    union {
        dn_rts rts;
        char payload[sizeof(dn_rts)]; /* and on past the end */
        dn_message *next_spare;
    };
};

static inline char *dn_message_payload(const dn_message *message)
{
    return (char *)message + offsetof(dn_message, payload);
}

/* Acts on the packets that are there. True when there were any. */
bool dn_incoming_advance(dn_vci *vci);

/* Acts on a reader's packet, and looks no further. */
void dn_incoming_take_next(dn_vci *vci, dn_reader *reader);

void dn_messages_trim(dn_vci *vci);

/* Acts on one packet from the network. */
void dn_incoming_take(const dn_packet *packet, const char *payload);

/* Gives a receive the first unexpected message that it accepts. False if there is none. */
bool dn_incoming_claim_first(dn_vci *vci, dn_request *receive);

DN_INLINE void dn_incoming_post(dn_vci *vci, dn_request *receive)
{
    receive->stage = DN_POSTED;
    dn_posted_add(&vci->matcher, &receive->entry);
}

/* Matches, or else posts, a receive whose buffer and envelope are set. */
DN_INLINE void dn_incoming_expect(dn_vci *vci, dn_request *receive)
{
    if (dn_list_is_empty(&vci->matcher.arrivals) || !dn_incoming_claim_first(vci, receive))
        dn_incoming_post(vci, receive);
}

/* Takes an unexpected message out of matching, and frees one that is out. */
void dn_incoming_remove(dn_vci *vci, dn_message *message);
void dn_incoming_forget(dn_vci *vci, dn_message *message);

/* Gives a receive a message that is out of matching, and frees the message. */
void dn_incoming_claim(dn_vci *vci, dn_request *receive, dn_message *message);

/* ---- zero_copy.c ---- */

/* Sends a message of the host's memory as one packet. It is DN_LEAVING until the transport has read all of
 * it. False when there is no room. */
bool dn_zero_copy_put(dn_request *send);

/* ---- long_rts.c ---- */

/* Whether the send's data goes in its RTS. `signature` may be NULL, here and below. */
bool dn_long_rts_carries(const dn_request *send, const dn_send_signature *signature);

/* False when there is no room. */
bool dn_long_rts_put(dn_request *send, const dn_send_signature *signature);

/* The parts of an RTS's payload. Each is NULL if it is not there. */
typedef struct {
    const char *signature, *data;
    size_t signature_size, data_size;
} dn_rts_tail;

dn_rts_tail dn_rts_tail_of(const char *payload, size_t size);

/* ---- request_id.c ---- */

void dn_request_id_issue(dn_request *request);
void dn_request_id_return(dn_request *request);
void dn_request_ids_trim(dn_request_ids *request_ids);
/* NULL when no request holds it. */
dn_request *dn_request_id_find(const dn_vci *vci, uint64_t request_id);

/* ---- active_message.c ---- */

static inline bool dn_is_active_message(uint32_t kind)
{
    return kind == DN_ACTIVE || kind == DN_PACKET_DEFERRABLE || kind == DN_PACKET_CONTROL_MESSAGE;
}

/* Runs the handler, and gives its verdict. */
bool dn_am_deliver(dn_envelope envelope, const char *bytes, size_t size);
/* The same for a packet that lies in a queue. */
void dn_am_deliver_local(const dn_packet *packet, const char *payload);

/* ---- rendezvous.c ---- */

/* Gives the send a request id, which it holds until dn_rendezvous_close. */
dn_rts dn_rendezvous_open(dn_request *send);
void dn_rendezvous_close(dn_request *request);

/* `size` is how much of the RTS fits the receive. `data` is what came in its packet. An RTS is fresh if
 * no packet has been read since. */
void dn_rendezvous_match(dn_request *receive, const dn_rts *rts, size_t size, const char *data,
                         bool is_fresh);
void dn_rendezvous_take_head(dn_name sender, const char *head);
/* The receiver wants `size` bytes of the send. */
void dn_rendezvous_note_match(dn_request *send, size_t size);
void dn_rendezvous_serve(dn_request *send, dn_range range);
/* The first only copies a piece. The second also credits it. */
void dn_rendezvous_copy_out(dn_request *receive, size_t offset, const char *piece, size_t size);
void dn_rendezvous_store(dn_request *receive, size_t offset, const char *piece, size_t size);
void dn_rendezvous_credit(dn_request *request, size_t size);
/* Sends a packet to the other side's request. */
void dn_rendezvous_tell(const dn_request *request, uint32_t kind, dn_rendezvous_info info);
/* Asks for `size` bytes as packets, or for none. */
void dn_rendezvous_answer(dn_request *receive, size_t size);

/* ---- shared_copy.c: a rendezvous whose bytes either side can move ---- */

/* Answers an RTS. False if that must be done by a CTS. */
bool dn_shared_copy_invite(dn_request *receive, const dn_rts *rts, size_t size);
void dn_shared_copy_accept(dn_request *send, dn_invitation invitation);
void dn_shared_copy_credit(dn_request *request, dn_copied copied);
/* In place of dn_rendezvous_copy_out. */
void dn_shared_copy_store(dn_request *receive, size_t offset, const char *piece, size_t size);
void dn_shared_copy_close(dn_request *request);

/* Copies one portion, if there is any. `is_idle` says that nothing else has moved in this round. */
bool dn_shared_copies_advance(dn_vci *vci, dn_look look, bool is_idle);

/* ---- device.c: the part of a rendezvous whose buffer is on a device ---- */

void dn_device_transfer_open(dn_request *request);
void dn_device_transfer_close(dn_request *request);

/* Whether the receiver of this send might read it from device to device. */
DN_INLINE bool dn_send_may_be_exported(const dn_request *send)
{
    return dn_unlikely(send->buffer.device) && dn_buffer_size(&send->buffer) > DN_EAGER_LIMIT &&
           dn_peer_is_local(send->peer) && dn_setting_value(DN_SETTING_GPU_IPC);
}

/* If it can, this makes the RTS one that is DN_ON_DEVICE, and writes its dn_export. */
void dn_device_transfer_export(dn_request *send, dn_rts *rts, char *export);
/* Reads what was exported, and answers when that is done. False if the bytes must come in packets. */
bool dn_device_transfer_read(dn_request *receive, const dn_rts *rts, const char *export, size_t size);

/* The pieces of a message that does come in packets, of which `remaining` bytes are left. */
dn_buffer dn_device_transfer_fetch(dn_request *send, size_t offset, size_t most);
void dn_device_transfer_unpack(dn_request *receive, size_t offset, const char *piece, size_t size);

/* ---- cancel.c ---- */

/* Takes the lock. */
int dn_send_cancel(dn_request *send);
/* The two ends of a send that is DN_CANCELLING: it is cancelled, or it turns out to have been matched. */
void dn_cancel_grant(dn_request *send);
void dn_cancel_forget(dn_request *send);
/* Cancels a send whose receiver has exited. True when something moved. */
bool dn_cancel_advance(dn_vci *vci, dn_look look);

/* The receiver's side. It is told of each unexpected RTS that comes or goes, and then of a CANCEL. */
void dn_cancel_note_arrival(dn_vci *vci, dn_message *message);
void dn_cancel_note_departure(dn_vci *vci, const dn_message *message);
void dn_cancel_serve(dn_vci *vci, dn_rts rts);

/* Ends a pending send or receive whose wait has failed, with that error. Takes the lock. */
void dn_request_give_up(dn_request *request, int code);

/* ---- send.c and receive.c ---- */

extern const dn_request_kind dn_single_send, dn_single_receive;

/* As dn_send_now, for a caller that would otherwise copy the data aside. That costs as much as an unexpected
 * message does, so any message goes that fits a packet. Call it without the lock. */
bool dn_send_now_to_spare_copy(const dn_buffer *data, dn_peer *peer, dn_envelope envelope);

/* As dn_send_start, in any mode but the buffered one. Call it without the lock. */
void dn_send_start_in_mode(dn_request *request, dn_send_mode mode, const dn_buffer *data, dn_peer *peer,
                           dn_envelope envelope);

/* Waits for one of the user's sends that lies in the caller's memory. Call it without the lock. */
int dn_send_await(dn_request *send, dn_comm *comm);

/* Adds to the reason of one of the user's sends or receives what its communicator tells. */
dn_wait_reason dn_reason_on(dn_comm *comm, dn_wait_reason reason);

/* ---- request.c ---- */

void dn_requests_replenish(dn_vci *vci);
void dn_requests_trim(dn_vci *vci);
/* Destroys the abandoned requests that are complete. Takes the locks. */
void dn_requests_sweep(void);

/* A look through the pending operations that the program does not hold. `freed` is NULL for a buffered send,
 * and `scope` may be NULL too. */
typedef struct dn_search {
    bool (*is_wanted)(struct dn_search *search, dn_request *freed, dn_wait_reason reason,
                      const dn_scope *scope);
} dn_search;

/* Whether a freed request, or a buffered send, is wanted. Both first destroy those that are complete, and
 * take the locks. */
bool dn_freed_requests_search(dn_search *search);
bool dn_buffered_search(dn_search *search);

/* As dn_request_new, from the pool of the communicator's VCI. Call it without the lock. */
dn_request *dn_request_new_on(const dn_request_kind *kind, dn_comm *comm);

DN_INLINE void dn_request_reset(dn_request *request)
{
    atomic_store_explicit(&request->complete, false, memory_order_relaxed);
    request->error = MPI_SUCCESS;
    request->detail = NULL;
}

/* The part of dn_request_new that every request needs, when the pool has one. */
DN_INLINE dn_request *dn_request_take_spare(dn_vci *vci, const dn_request_kind *kind)
{
    dn_request *request = vci->spare_requests;
    vci->spare_requests = request->next;
    dn_handle_open(&request->object, DN_KIND_REQUEST);
    request->kind = kind;
    request->active = true;
    return request;
}

/* The same at any time. May drop the lock for a moment. */
DN_INLINE dn_request *dn_request_take(dn_vci *vci, const dn_request_kind *kind)
{
    if (dn_unlikely(!vci->spare_requests))
        dn_requests_replenish(vci);
    return dn_request_take_spare(vci, kind);
}

/* Puts a request that holds nothing any more back into the pool of its home. */
DN_INLINE void dn_request_give_back(dn_request *request)
{
    dn_vci *vci = request->home;
    request->next = vci->spare_requests;
    vci->spare_requests = request;
}

/* The same, for a caller that holds no lock. */
DN_INLINE void dn_request_send_home(dn_request *request)
{
    if (dn_solo_begin()) {
        dn_request_give_back(request);
        dn_solo_end();
        return;
    }
    dn_lock *lock = &request->home->lock;
    dn_lock_acquire(lock);
    dn_request_give_back(request);
    dn_lock_release(lock);
}

/* Lets go of all that a request holds, its handle too. Needs no lock. Gives the kind's verdict. */
DN_INLINE int dn_request_strip(dn_request *request)
{
    int code = dn_unlikely(request->kind->destroy) ? request->kind->destroy(request) : MPI_SUCCESS;
    if (request->scope) {
        dn_scope *scope = request->scope;
        request->scope = NULL;
        dn_scope_release(scope);
    }
    if (request->buffer.type) {
        dn_type_release(request->buffer.type);
        request->buffer.type = NULL;
    }
    if (dn_unlikely(request->detail)) {
        free(request->detail);
        request->detail = NULL;
    }
    request->active = false;
    dn_handle_close(&request->object);
    return code;
}

/* ---- trim.c ---- */

/* For a thread that has nothing to do, and holds no lock. Once a second, it frees what is kept for reuse. */
void dn_trim_if_due(void);

/* ---- The envelopes of the user's messages ---- */

DN_INLINE dn_envelope dn_envelope_from(const dn_comm *comm, int source, int tag)
{
    return (dn_envelope){comm->context, source, tag};
}
