/* p2p/buffered.h: the buffers that users attach for buffered sends.
 *
 * A buffer belongs to the process, to a communicator or to a session. `place` is where its owner keeps it:
 * &dn_process_send_buffer, &comm->send_buffer or &session->send_buffer, which hold NULL when there is none.
 */
#pragma once

#include "p2p/p2p.h"

typedef struct dn_send_buffer dn_send_buffer;

extern dn_send_buffer *dn_process_send_buffer;

int dn_send_buffer_attach(dn_send_buffer **place, void *memory, dn_count size);

/* Waits for the buffer's messages to leave. `memory` is where to store its address. */
int dn_send_buffer_detach(dn_send_buffer **place, void *memory, dn_count *size);

/* The same when its owner ends, whether there is a buffer or not. */
void dn_send_buffer_drop(dn_send_buffer **place);

/* The same without waiting: its messages are left to p2p/ending.h. */
void dn_send_buffer_abandon(dn_send_buffer **place);

/* Blocks when `request` is NULL. */
int dn_send_buffer_flush(dn_send_buffer **place, dn_request **request);

/* Copies the message into the buffer that serves the communicator, and starts it on its way. */
int dn_send_buffered(const dn_buffer *data, dn_peer *peer, dn_envelope envelope, dn_comm *comm);
