/* p2p/buffered.c: buffered sends.
 *
 * The user's buffer sets how many bytes may be waiting to leave, but is never written. Each message that must
 * wait has its own copy, so no send fails because the free space is in pieces. */
#include "p2p/buffered.h"

#include <pthread.h>

#include "p2p/protocol.h"

struct dn_send_buffer {
    dn_list_link link; /* among all buffers */
    dn_object object;  /* its owner has a reference, and so has a pending flush */
    void *memory;
    dn_count size;
    dn_lock lock; /* guards the rest */
    size_t used;
    uint64_t sent;
    dn_list copies; /* the oldest first */
    size_t copy_count;
    size_t copied; /* since the last look at all copies */
};

typedef struct {
    dn_list_link link;
    uint64_t number;
    dn_comm *comm; /* keeps the receiver attached, and within the reach of the search for deadlocks */
    dn_request send;
    char bytes[];
} message_copy;

typedef struct {
    dn_progress_hook hook;
    dn_send_buffer *buffer;
    uint64_t sent;
    dn_request *request;
} flush;

dn_send_buffer *dn_process_send_buffer;

/* A buffer stays here after its owner has ended, for as long as it has copies. */
static dn_list all_buffers;
static pthread_mutex_t all_buffers_mutex = PTHREAD_MUTEX_INITIALIZER;

/* Frees the copy if it has left. */
static bool clear(dn_send_buffer *buffer, message_copy *gone)
{
    if (!dn_request_is_complete(&gone->send))
        return false;
    buffer->used -= (size_t)gone->send.buffer.count;
    buffer->copy_count--;
    dn_list_remove(&buffer->copies, &gone->link);
    dn_comm_release(gone->comm);
    free(gone);
    return true;
}

/* Frees the copies that have left: all of them, or only those before the first that has not. */
static void clear_out(dn_send_buffer *buffer, bool all)
{
    dn_list_each (link, &buffer->copies)
        if (!clear(buffer, dn_container_of(link, message_copy, link)) && !all)
            return;
    buffer->copied = 0;
}

/* Parcels that have left may lie behind one that waits. Looking at a copy costs less than writing its
 * header, so this keeps both the memory and the time in proportion to the messages. */
static bool is_worth_clearing(const dn_send_buffer *buffer)
{
    return buffer->copied >= buffer->copy_count * sizeof(message_copy) / 2;
}

static bool has_room(const dn_send_buffer *buffer, size_t size)
{
    return buffer->memory == MPI_BUFFER_AUTOMATIC || buffer->used + size <= (size_t)buffer->size;
}

static bool try_to_send(dn_send_buffer *buffer, const dn_buffer *data, dn_peer *peer, dn_envelope envelope,
                        dn_comm *comm)
{
    size_t size = dn_buffer_size(data);
    dn_lock_acquire(&buffer->lock);
    clear_out(buffer, !has_room(buffer, size) || is_worth_clearing(buffer));
    bool fits = has_room(buffer, size);
    if (fits && !dn_send_now_to_spare_copy(data, peer, envelope)) {
        message_copy *new = dn_allocate(sizeof *new + size);
        new->number = buffer->sent++;
        new->comm = dn_comm_retain(comm);
        dn_pack(data, 0, new->bytes, size);
        dn_buffer copy = dn_bytes(new->bytes, size);
        dn_send_start(&new->send, &copy, peer, envelope);
        dn_list_append(&buffer->copies, &new->link);
        buffer->used += size;
        buffer->copy_count++;
        buffer->copied += sizeof *new + size;
        dn_background_start();
    }
    dn_lock_release(&buffer->lock);
    return fits;
}

int dn_send_buffered(const dn_buffer *data, dn_peer *peer, dn_envelope envelope, dn_comm *comm)
{
    dn_send_buffer *buffer = comm->send_buffer;
    if (!buffer && comm->session)
        buffer = comm->session->send_buffer;
    if (!buffer)
        buffer = dn_process_send_buffer;
    if (!buffer)
        return dn_error(MPI_ERR_BUFFER, "a buffered send of %zu bytes needs a buffer, and none is attached",
                        dn_buffer_size(data));
    if (buffer->memory == MPI_BUFFER_AUTOMATIC)
        dn_progress(); /* it is never full, so nothing else would empty it */

    /* The news that a message has been received may be waiting in a queue. */
    bool sent = try_to_send(buffer, data, peer, envelope, comm);
    for (bool moved = true; !sent && moved;) {
        moved = dn_progress();
        sent = try_to_send(buffer, data, peer, envelope, comm);
    }
    if (!sent)
        return dn_error(MPI_ERR_BUFFER,
                        "a message of %zu bytes does not fit what is free of the attached %lld",
                        dn_buffer_size(data), (long long)buffer->size);
    return MPI_SUCCESS;
}

int dn_send_buffer_attach(dn_send_buffer **place, void *memory, dn_count size)
{
    if (*place)
        return dn_error(MPI_ERR_BUFFER, "a buffer is attached already");
    if (!memory && size > 0)
        return dn_error(MPI_ERR_BUFFER, "buffer is a null pointer, but its size is %lld", (long long)size);
    dn_send_buffer *buffer = dn_new(dn_send_buffer, 1);
    dn_object_init(&buffer->object);
    buffer->memory = memory;
    buffer->size = memory == MPI_BUFFER_AUTOMATIC ? 0 : size;
    pthread_mutex_lock(&all_buffers_mutex);
    dn_list_append(&all_buffers, &buffer->link);
    pthread_mutex_unlock(&all_buffers_mutex);
    *place = buffer;
    return MPI_SUCCESS;
}

/* Whether the first `sent` copies have all left. */
static bool has_flushed(dn_send_buffer *buffer, uint64_t sent)
{
    dn_lock_acquire(&buffer->lock);
    clear_out(buffer, false);
    dn_list_link *first = buffer->copies.first;
    bool flushed = !first || dn_container_of(first, message_copy, link)->number >= sent;
    dn_lock_release(&buffer->lock);
    return flushed;
}

/* With the list's mutex held. Without references, nobody else can reach the copies. */
static void free_if_unused(dn_send_buffer *buffer)
{
    if (buffer->object.references > 0 || !dn_list_is_empty(&buffer->copies))
        return;
    dn_list_remove(&all_buffers, &buffer->link);
    free(buffer);
}

static void release(dn_send_buffer *buffer)
{
    pthread_mutex_lock(&all_buffers_mutex);
    if (dn_object_release(&buffer->object))
        clear_out(buffer, true);
    free_if_unused(buffer);
    pthread_mutex_unlock(&all_buffers_mutex);
}

static bool search_buffer(dn_send_buffer *buffer, dn_search *search)
{
    dn_list_each (link, &buffer->copies) {
        message_copy *each = dn_container_of(link, message_copy, link);
        if (!clear(buffer, each) &&
            search->is_wanted(search, NULL, dn_send_reason(&each->send), &each->comm->scope))
            return true;
    }
    return false;
}

bool dn_buffered_search(dn_search *search)
{
    bool has_found = false;
    pthread_mutex_lock(&all_buffers_mutex);
    dn_list_each (link, &all_buffers) {
        dn_send_buffer *buffer = dn_container_of(link, dn_send_buffer, link);
        dn_lock_acquire(&buffer->lock);
        has_found = has_found || search_buffer(buffer, search);
        dn_lock_release(&buffer->lock);
        free_if_unused(buffer);
    }
    pthread_mutex_unlock(&all_buffers_mutex);
    return has_found;
}

void dn_send_buffer_abandon(dn_send_buffer **place)
{
    if (*place)
        release(*place);
    *place = NULL;
}

void dn_send_buffer_drop(dn_send_buffer **place)
{
    if (*place)
        dn_wait_for(dn_reason_action(NULL, "receive a buffered message"), has_flushed(*place, UINT64_MAX));
    dn_send_buffer_abandon(place);
}

int dn_send_buffer_detach(dn_send_buffer **place, void *memory, dn_count *size)
{
    *(void **)memory = *place ? (*place)->memory : NULL;
    *size = *place ? (*place)->size : 0;
    dn_send_buffer_drop(place);
    return MPI_SUCCESS;
}

/* It may free a communicator, and so an error handler that has a destructor. */
static dn_hook_state advance_flush(dn_progress_hook *hook)
{
    flush *pending = dn_container_of(hook, flush, hook);
    if (!has_flushed(pending->buffer, pending->sent))
        return DN_HOOK_IDLE;
    release(pending->buffer);
    dn_request_complete(pending->request);
    free(pending);
    return DN_HOOK_DONE;
}

int dn_send_buffer_flush(dn_send_buffer **place, dn_request **request)
{
    static const dn_request_kind kind = {0};
    dn_send_buffer *buffer = *place;
    dn_request *flushing = dn_request_new(&kind, NULL);
    if (buffer) {
        flush *pending = dn_allocate(sizeof *pending);
        dn_object_retain(&buffer->object);
        dn_lock_acquire(&buffer->lock);
        *pending = (flush){{.advance = advance_flush, .needs_program = true}, buffer, buffer->sent, flushing};
        dn_lock_release(&buffer->lock);
        dn_progress_hook_add(&pending->hook);
    } else {
        dn_request_complete(flushing);
    }
    if (!request)
        return dn_wait(&flushing, NULL);
    *request = flushing;
    return MPI_SUCCESS;
}
