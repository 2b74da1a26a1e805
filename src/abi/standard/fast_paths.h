/* Calls whose whole work is a few instructions, so that checking their arguments one by one would be most of
 * their cost. Each accepts only a common case in which every argument is right, and else does nothing. */
#pragma once

#include <limits.h>

#include "abi/codes.h"
#include "abi/standard/checks.h"
#include "abi/standard/handles.h"
#include "p2p/fast_path.h"
#include "rma/atomics.h"
#include "runtime/runtime.h"

/* NULL unless the handle is a named type's. */
DN_INLINE dn_type *find_named(MPI_Datatype datatype)
{
    uintptr_t index = (uintptr_t)datatype - (uintptr_t)MPI_DATATYPE_NULL;
    return dn_likely(index < dn_length_of(dn_named_types)) ? dn_named_types[index] : NULL;
}

/* NULL unless these are right, and describe a contiguous buffer and one peer. */
DN_INLINE dn_comm *find_plain(const void *buffer, dn_count count, const dn_type *type, int rank, int tag,
                              MPI_Comm handle)
{
    dn_comm *comm = find(handle, DN_KIND_COMM);
    return dn_likely(comm && type && type->contiguous && (uint64_t)count <= INT_MAX && tag >= 0 &&
                     (unsigned)rank < (unsigned)comm->peer_count && is_plain_address(buffer))
               ? comm
               : NULL;
}

/* NULL before the first send to the rank. */
DN_INLINE dn_endpoint *find_endpoint(const dn_comm *comm, int rank)
{
    const dn_peer *peer = dn_peer_in_slot(comm->peers, rank);
    return dn_likely(peer) ? peer->endpoints[DN_MAIN_VCI] : NULL;
}

/* A solo (base/threaded.h) stands in for the main VCI's lock. */
DN_INLINE bool begin_without_lock(void)
{
    return dn_runtime_allows(DN_ALL_FAST_PATHS) && dn_likely(dn_solo_try());
}

DN_INLINE bool send_short(const void *buffer, dn_count count, MPI_Datatype datatype, int rank, int tag,
                          MPI_Comm handle)
{
    if (!dn_runtime_allows_at(DN_ALL_FAST_PATHS, buffer))
        return false;
    const dn_type *type = find_named(datatype);
    const dn_comm *comm = find_plain(buffer, count, type, rank, tag, handle);
    if (dn_unlikely(!comm || !dn_solo_try()))
        return false;
    dn_endpoint *endpoint = find_endpoint(comm, rank);
    bool is_sent = dn_likely(endpoint) && dn_send_fast(buffer, (size_t)(count * type->size), endpoint,
                                                       dn_envelope_from(comm, comm->rank, tag));
    bool is_round_due = is_sent && endpoint->slots_taken % DN_CALLS_BETWEEN_ROUNDS == 0;
    dn_solo_end();
    if (dn_unlikely(is_round_due))
        dn_progress_briefly();
    return is_sent;
}

DN_INLINE bool receive_short(void *buffer, dn_count count, MPI_Datatype datatype, int rank, int tag,
                             MPI_Comm handle, MPI_Status *status)
{
    if (!dn_runtime_allows_at(DN_ALL_FAST_PATHS, buffer))
        return false;
    const dn_type *type = find_named(datatype);
    const dn_comm *comm = find_plain(buffer, count, type, rank, tag, handle);
    if (dn_unlikely(!comm || !dn_solo_try()))
        return false;
    dn_reader *reader = dn_main_vci->receive_queues.latest;
    bool is_received = dn_vci_is_idle(dn_main_vci) && dn_reader_has_packet(reader) &&
                       dn_likely(!dn_reader_is_due_for_round(reader, 0)) &&
                       dn_receive_fast(buffer, (size_t)(count * type->size), DN_INLINE_PAYLOAD, reader,
                                       dn_envelope_from(comm, rank, tag), status);
    dn_solo_end();
    return is_received;
}

/* These two give the engine copies, so that their own variables can stay in registers. */
DN_INLINE dn_request *start_send(dn_buffer data, int rank, int tag, dn_comm *comm)
{
    dn_request *send = NULL;
    if (begin_without_lock()) {
        dn_endpoint *endpoint = find_endpoint(comm, rank);
        if (dn_likely(endpoint))
            send = dn_isend_fast(data.base, dn_buffer_size(&data), dn_main_vci, endpoint,
                                 dn_envelope_from(comm, comm->rank, tag));
        dn_solo_end();
    }
    if (dn_likely(send))
        return send;
    dn_request *started;
    dn_isend(DN_STANDARD, &(dn_buffer){data.base, data.count, data.type}, rank, tag, comm, &started);
    return started;
}

DN_INLINE dn_request *start_receive(dn_buffer data, int rank, int tag, dn_comm *comm)
{
    dn_request *receive = NULL;
    if (begin_without_lock()) {
        receive = dn_ireceive_fast(data, dn_main_vci, dn_envelope_from(comm, rank, tag), comm);
        dn_solo_end();
    }
    if (dn_likely(receive))
        return receive;
    dn_request *started;
    dn_ireceive(&(dn_buffer){data.base, data.count, data.type}, rank, tag, comm, &started);
    return started;
}

/* Neither way can fail to start. */
DN_INLINE bool start_plain(bool sends, const void *buffer, dn_count count, MPI_Datatype datatype, int rank,
                           int tag, MPI_Comm handle, MPI_Request *request)
{
    dn_buffer data = {(void *)buffer, count, find_named(datatype)};
    dn_comm *comm = find_plain(buffer, count, data.type, rank, tag, handle);
    if (dn_unlikely(!comm || !request || !dn_runtime_allows_at(DN_LOCKING_FAST_PATHS, buffer)))
        return false;
    *request = publish(sends ? start_send(data, rank, tag, comm) : start_receive(data, rank, tag, comm),
                       DN_KIND_REQUEST);
    return true;
}

/* A program that finishes n requests one by one would otherwise have n * n handles looked up. Those after the
 * first complete one are checked by the calls that come to them. */
DN_INLINE bool collect_first(int count, abi_Request handles[], int *index, MPI_Status *status)
{
    if (dn_unlikely(!handles || !index || !dn_runtime_allows(DN_LOCKING_FAST_PATHS)))
        return false;
    for (int place = 0; place < count; place++) {
        if (dn_likely(handles[place] == to_abi_request(MPI_REQUEST_NULL)))
            continue;
        dn_request *request = find(from_abi_request(handles[place]), DN_KIND_REQUEST);
        if (dn_unlikely(!request))
            return false;
        if (!request->active || !dn_request_is_complete(request))
            continue;
        if (request->error || request->kind->query || request->kind->destroy) /* any of which may fail */
            return false;
        dn_wait(&request, status);
        handles[place] = request ? handles[place] : to_abi_request(MPI_REQUEST_NULL);
        *index = place;
        return true;
    }
    return false;
}

DN_INLINE bool add_to_counter(const void *origin, void *result, MPI_Datatype datatype, int rank,
                              MPI_Aint displacement, MPI_Op op, MPI_Win win)
{
    if (dn_unlikely(op != MPI_SUM || !is_plain_address(origin) || !is_plain_address(result)))
        return false;
    const dn_type *type = find_named(datatype);
    dn_window *window = find(win, DN_KIND_WINDOW);
    return dn_likely(window && type && type->family == DN_FAMILY_INTEGER) &&
           dn_runtime_allows_at(DN_LOCKING_FAST_PATHS, origin) &&
           dn_runtime_allows_at(DN_LOCKING_FAST_PATHS, result) &&
           dn_add_to_counter(window, rank, displacement, type->size, origin, result);
}

DN_INLINE bool flush_mapped(int rank, MPI_Win win)
{
    dn_window *window = find(win, DN_KIND_WINDOW);
    return dn_likely(window) && dn_runtime_allows(DN_LOCKING_FAST_PATHS) && dn_window_try_flush(window, rank);
}
