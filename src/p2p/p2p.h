/* p2p/p2p.h: messages between two processes.
 *
 * The first half is for the library's own traffic, on any context. An envelope's source is whatever the two
 * sides agree on, usually the sender's rank. Tags may be any int but MPI_ANY_TAG, and a receive may use
 * MPI_ANY_SOURCE and MPI_ANY_TAG. The caller keeps the buffer's type and the peer alive.
 *
 * The second half is the user's calls, whose arguments the ABI has checked. */
#pragma once

#include "object/comm.h"
#include "p2p/request.h"
#include "progress/progress.h"

typedef enum { DN_STANDARD, DN_SYNCHRONOUS, DN_BUFFERED } dn_send_mode;

/* Call once, when the transport is up. */
void dn_p2p_start(void);

/* Sends the whole message if that needs no waiting and no request; otherwise does nothing. */
bool dn_send_now(const dn_buffer *data, dn_peer *peer, dn_envelope envelope);

/* These never wait. The request must stay where it is until it is complete; `data` is copied into it. */
void dn_send_start(dn_request *request, const dn_buffer *data, dn_peer *peer, dn_envelope envelope);
void dn_receive_start(dn_request *request, const dn_buffer *data, dn_envelope envelope);

/* Completes a receive as cancelled, unless a message has matched it. True when it did. */
bool dn_receive_cancel(dn_request *request);

/* A message that has been taken out of matching. */
typedef struct dn_message dn_message;

/* Takes the first unexpected message that the envelope accepts, or gives NULL. Makes no progress. The status
 * tells its source, tag and size. The caller must pass it to dn_message_receive_start. */
dn_message *dn_message_take(dn_envelope envelope, MPI_Status *status);
void dn_message_receive_start(dn_request *request, const dn_buffer *data, dn_message *message);

/* Copies the envelopes of the oldest unexpected messages, and gives their number. */
size_t dn_messages_list(size_t room, dn_envelope envelopes[]);

/* ---- The user's calls. ---- */

int dn_send(const dn_buffer *data, int rank, int tag, dn_comm *comm);
int dn_send_in_mode(dn_send_mode mode, const dn_buffer *data, int rank, int tag, dn_comm *comm);
int dn_isend(dn_send_mode mode, const dn_buffer *data, int rank, int tag, dn_comm *comm,
             dn_request **request);
extern const dn_request_kind dn_persistent_send;
int dn_send_init(dn_send_mode mode, const dn_buffer *data, int rank, int tag, dn_comm *comm,
                 dn_request **request);

int dn_receive(const dn_buffer *data, int rank, int tag, dn_comm *comm, MPI_Status *status);
int dn_ireceive(const dn_buffer *data, int rank, int tag, dn_comm *comm, dn_request **request);
int dn_receive_init(const dn_buffer *data, int rank, int tag, dn_comm *comm, dn_request **request);

/* With `out` and `in` the same pointer, these are the forms that replace. */
int dn_exchange(const dn_buffer *out, int target, int send_tag, const dn_buffer *in, int source,
                int receive_tag, dn_comm *comm, MPI_Status *status);
int dn_iexchange(const dn_buffer *out, int target, int send_tag, const dn_buffer *in, int source,
                 int receive_tag, dn_comm *comm, dn_request **request);

/* All four probes: it blocks when `flag` is NULL, and takes the message when `message` is not NULL. */
int dn_probe(int rank, int tag, dn_comm *comm, int *flag, dn_message **message, MPI_Status *status);
int dn_message_receive(const dn_buffer *data, dn_message **place, MPI_Status *status);
int dn_message_ireceive(const dn_buffer *data, dn_message **place, dn_request **request);

/* As MPI_Cancel of a send, but a message that a probe has seen stays where it is. */
void dn_send_cancel_unless_probed(dn_request *send);
