/* p2p/partitioned.c: partitioned messages.
 *
 * When its request is made, the sender greets the receiver with a fresh context and the sizes of its
 * partitions. Greetings match like messages, which pairs the requests in the order that they were made. From
 * then on each of the sender's partitions is one message in that context, with its number as the tag. */
#include "p2p/partitioned.h"

#include "base/memory.h"
#include "base/status.h"
#include "p2p/protocol.h"

typedef struct {
    dn_context context;
    uint64_t pieces, piece_size;
} greeting;

typedef struct {
    dn_request transfer;
    atomic_bool claimed; /* by MPI_Pready, in this round */
    atomic_bool started; /* in this round; `transfer` means nothing before */
} piece;

typedef struct {
    dn_object object; /* the request has a reference, and so has `hello_hook` */
    dn_request *request;
    dn_buffer whole;
    int partitions;
    dn_peer *peer; /* NULL for MPI_PROC_NULL */
    int rank, tag;
    bool is_sender;

    greeting greeting;
    dn_request hello;
    dn_progress_hook hello_hook;

    dn_progress_hook round_hook;
    piece *_Atomic pieces;   /* NULL until the receiver has been greeted */
    bool is_posted;          /* the receives of this round are */
    _Atomic size_t finished; /* this many of the first pieces are */
    /* where pieces arrive when they end inside an item of the receiver's type, or do not fit */
    char *staging;
} pairing;

static void release(pairing *link)
{
    if (!dn_object_release(&link->object))
        return;
    if (link->peer)
        dn_peer_release(link->peer);
    dn_type_release(link->whole.type);
    free(link->staging);
    free(link->pieces);
    free(link);
}

/* A remote peer is not trusted to name a VCI. */
static dn_envelope envelope_of(const pairing *link, size_t index)
{
    return (dn_envelope){dn_context_on_vci(link->greeting.context, DN_MAIN_VCI), 0, (int)index};
}

static size_t message_size(const pairing *link)
{
    return link->greeting.pieces * link->greeting.piece_size;
}

static dn_buffer buffer_of(const pairing *link, size_t index)
{
    size_t size = link->greeting.piece_size;
    if (link->staging)
        return dn_bytes(link->staging + index * size, size);
    dn_count items = size ? (dn_count)size / link->whole.type->size : 0;
    return dn_buffer_slice(&link->whole, (dn_count)index * items, items);
}

static void prepare_to_receive(pairing *link)
{
    size_t item = (size_t)link->whole.type->size;
    if (message_size(link) > dn_buffer_size(&link->whole) || (item && link->greeting.piece_size % item))
        link->staging = dn_allocate(message_size(link));
    link->pieces = dn_new(piece, link->greeting.pieces);
}

/* Release: pairs with has_moved. */
static void note_start(piece *piece)
{
    atomic_store_explicit(&piece->started, true, memory_order_release);
}

/* Only once the receiver has been greeted, and once in a round. True if it did. */
static bool post_pieces(pairing *link)
{
    if (link->is_sender || link->is_posted || !dn_request_is_complete(&link->hello))
        return false;
    if (!link->pieces)
        prepare_to_receive(link);
    for (size_t index = 0; index < link->greeting.pieces; index++) {
        dn_buffer data = buffer_of(link, index);
        dn_receive_start(&link->pieces[index].transfer, &data, envelope_of(link, index));
        note_start(&link->pieces[index]);
    }
    return link->is_posted = true;
}

static bool has_moved(const piece *piece)
{
    return piece->started && dn_request_is_complete(&piece->transfer);
}

static void unstage(pairing *link, size_t index)
{
    size_t offset = index * link->greeting.piece_size, room = dn_buffer_size(&link->whole);
    if (offset < room)
        dn_unpack(&link->whole, offset, link->staging + offset,
                  dn_min(link->greeting.piece_size, room - offset));
}

static void end_round(pairing *link)
{
    size_t size = message_size(link), room = dn_buffer_size(&link->whole);
    if (size != room)
        dn_request_fail(link->request,
                        dn_error(MPI_ERR_TRUNCATE,
                                 "rank %d sent %zu bytes in partitions, but the receive is for %zu",
                                 link->rank, size, room));
    if (!link->is_sender)
        dn_status_set(&link->request->status, link->rank, link->tag, (dn_count)dn_min(size, room));
    dn_request_complete(link->request);
}

static dn_hook_state advance_round(dn_progress_hook *hook)
{
    pairing *link = dn_container_of(hook, pairing, round_hook);
    dn_hook_state state = post_pieces(link) ? DN_HOOK_MOVED : DN_HOOK_IDLE;
    if (!link->is_sender && !link->is_posted)
        return DN_HOOK_IDLE;
    for (size_t index = link->finished; index < link->greeting.pieces; index++) {
        if (!has_moved(&link->pieces[index]))
            return state;
        if (link->staging)
            unstage(link, index);
        /* Release: MPI_Parrived may then say that the bytes are there. */
        atomic_store_explicit(&link->finished, index + 1, memory_order_release);
        state = DN_HOOK_MOVED;
    }
    if (!dn_request_is_complete(&link->hello)) /* the pieces may overtake it, and the sender then exit */
        return state;
    end_round(link);
    return DN_HOOK_DONE;
}

static int start(dn_request *request)
{
    pairing *link = request->state;
    dn_buffer_await_program(&link->whole);
    /* Relaxed: no other thread may use the request before this call has returned. */
    for (size_t index = 0; link->pieces && index < link->greeting.pieces; index++) {
        atomic_store_explicit(&link->pieces[index].claimed, false, memory_order_relaxed);
        atomic_store_explicit(&link->pieces[index].started, false, memory_order_relaxed);
    }
    atomic_store_explicit(&link->finished, 0, memory_order_relaxed);
    link->is_posted = false;
    if (link->peer) {
        post_pieces(link);
        dn_progress_hook_add(&link->round_hook);
    } else {
        dn_status_set(&request->status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        dn_request_complete(request);
    }
    return MPI_SUCCESS;
}

static int destroy(dn_request *request)
{
    release(request->state);
    return MPI_SUCCESS;
}

static int abandon(dn_request *request)
{
    return dn_request_blame(request,
                            dn_error(MPI_ERR_REQUEST, "an active partitioned request cannot be freed"));
}

static dn_wait_reason reason(const dn_request *request)
{
    const pairing *link = request->state;
    dn_wait_reason reason = dn_reason_action(
        link->peer, link->is_sender ? "start a partitioned receive, or this rank to call MPI_Pready"
                                    : "send its partitions");
    reason.envelope = link->hello.entry.envelope;
    return reason;
}

static const dn_request_kind kind = {
    .start = start, .destroy = destroy, .abandon = abandon, .reason = reason};

/* The request may be freed before the greeting is through, and the greeting must still take its partner. */
static dn_hook_state advance_hello(dn_progress_hook *hook)
{
    pairing *link = dn_container_of(hook, pairing, hello_hook);
    if (!dn_request_is_complete(&link->hello))
        return DN_HOOK_IDLE;
    release(link);
    return DN_HOOK_DONE;
}

static void greet(pairing *link, const dn_comm *comm)
{
    dn_buffer data = dn_bytes(&link->greeting, sizeof link->greeting);
    dn_envelope envelope = {comm->context | DN_SUBCONTEXT_PARTITIONED,
                            link->is_sender ? comm->rank : link->rank, link->tag};
    link->peer = dn_comm_peer(comm, link->rank);
    dn_peer_retain(link->peer);
    if (link->is_sender)
        dn_send_start(&link->hello, &data, link->peer, envelope);
    else
        dn_receive_start(&link->hello, &data, envelope);
    dn_object_retain(&link->object);
    link->hello_hook.advance = advance_hello;
    dn_progress_hook_add(&link->hello_hook);
}

static int open_pairing(bool is_sender, dn_buffer partition, int partitions, int rank, int tag, dn_comm *comm,
                        dn_request **request)
{
    dn_count count, size;
    if (rank == MPI_ANY_SOURCE)
        return dn_error(MPI_ERR_RANK, "source is MPI_ANY_SOURCE, which a partitioned receive cannot use");
    if (__builtin_mul_overflow(partition.count, partitions, &count) ||
        __builtin_mul_overflow(count, partition.type->size, &size))
        return dn_error(MPI_ERR_COUNT, "%d partitions with a count of %lld are too large", partitions,
                        (long long)partition.count);
    pairing *link = dn_allocate(sizeof *link);
    *link = (pairing){.request = dn_request_new(&kind, &comm->scope),
                      .whole = dn_buffer_at(partition.base, count, partition.type),
                      .partitions = partitions,
                      .rank = rank,
                      .tag = tag,
                      .is_sender = is_sender,
                      .round_hook.advance = advance_round};
    dn_object_init(&link->object);
    dn_type_retain(partition.type);
    if (is_sender) {
        link->greeting = (greeting){dn_context_fresh(), (uint64_t)partitions, dn_buffer_size(&partition)};
        link->pieces = dn_new(piece, partitions);
    }
    link->request->state = link;
    *request = link->request;
    if (rank != MPI_PROC_NULL)
        greet(link, comm);
    return MPI_SUCCESS;
}

int dn_partitioned_send_init(const void *base, int partitions, dn_count count, dn_type *type, int rank,
                             int tag, dn_comm *comm, dn_request **request)
{
    return open_pairing(true, (dn_buffer){(void *)base, count, type}, partitions, rank, tag, comm, request);
}

int dn_partitioned_receive_init(void *base, int partitions, dn_count count, dn_type *type, int rank, int tag,
                                dn_comm *comm, dn_request **request)
{
    return open_pairing(false, (dn_buffer){base, count, type}, partitions, rank, tag, comm, request);
}

static int check_side(const dn_request *request, bool is_sender)
{
    if (request->kind != &kind || ((pairing *)request->state)->is_sender != is_sender)
        return dn_error(MPI_ERR_REQUEST, "the request is not a partitioned %s",
                        is_sender ? "send" : "receive");
    if (is_sender && !request->active)
        return dn_error(MPI_ERR_REQUEST, "the request has not been started");
    return MPI_SUCCESS;
}

static int check_partition(const pairing *link, int partition)
{
    if (partition < 0 || partition >= link->partitions)
        return dn_error(MPI_ERR_ARG, "partition is %d, but there are %d", partition, link->partitions);
    return MPI_SUCCESS;
}

/* False if it had been claimed. An atomic instruction would wait for the stores of the partition before. */
static bool claim(piece *piece)
{
    if (dn_program_has_threads())
        return !atomic_exchange(&piece->claimed, true);
    bool was_free = !piece->claimed;
    atomic_store_explicit(&piece->claimed, true, memory_order_relaxed);
    return was_free;
}

static int send_piece(pairing *link, int partition)
{
    dn_try(check_partition(link, partition));
    piece *ready = &link->pieces[partition];
    if (!claim(ready))
        return dn_error(MPI_ERR_ARG, "partition %d has been marked ready already", partition);
    dn_buffer data = buffer_of(link, (size_t)partition);
    if (link->peer)
        dn_send_start(&ready->transfer, &data, link->peer, envelope_of(link, (size_t)partition));
    note_start(ready); /* the last may let another thread end the round, and free the request */
    dn_doorbell_ring(dn_this_doorbell);
    return MPI_SUCCESS;
}

int dn_partition_list_ready(int length, const int *partitions, dn_request *request)
{
    dn_try(dn_request_blame(request, check_side(request, true)));
    pairing *link = request->state;
    dn_buffer_await_program(&link->whole);
    bool needs_answers = link->greeting.piece_size > DN_EAGER_LIMIT;
    for (int index = 0; index < length; index++)
        dn_try(dn_request_blame(request, send_piece(link, partitions[index])));
    if (needs_answers)
        dn_progress();
    else
        dn_progress_between_sends();
    return MPI_SUCCESS;
}

int dn_partitions_ready(int first, int last, dn_request *request)
{
    if (first > last)
        return dn_request_blame(request,
                                dn_error(MPI_ERR_ARG, "the range from %d to %d is empty", first, last));
    for (int64_t partition = first; partition <= last; partition++)
        dn_try(dn_partition_list_ready(1, &(int){(int)partition}, request));
    return MPI_SUCCESS;
}

/* Whether the sender's pieces that cover a partition of the receiver's are all in place. */
static bool has_arrived(pairing *link, int partition)
{
    if (!link->pieces)
        return false;
    size_t size = dn_buffer_size(&link->whole) / (size_t)link->partitions, unit = link->greeting.piece_size;
    size_t begin = (size_t)partition * size, end = begin + size;
    if (end > message_size(link))
        return false;
    if (size == 0) /* an empty partition, too, waits for the sender */
        return link->greeting.pieces > 0 &&
               has_moved(&link->pieces[(size_t)partition * link->greeting.pieces / (size_t)link->partitions]);
    for (size_t offset = begin; offset < end; offset += unit - offset % unit) {
        size_t index = offset / unit;
        if (index >= link->finished && (link->staging || !has_moved(&link->pieces[index])))
            return false;
    }
    return true;
}

int dn_partition_arrived(dn_request *request, int partition, int *flag)
{
    *flag = true;
    if (!request)
        return MPI_SUCCESS;
    dn_try(dn_request_blame(request, check_side(request, false)));
    dn_try(dn_request_blame(request, check_partition(request->state, partition)));
    if (request->active && !dn_request_is_complete(request) && !has_arrived(request->state, partition)) {
        dn_progress_poll();
        *flag = dn_request_is_complete(request) || has_arrived(request->state, partition);
    }
    return MPI_SUCCESS;
}
