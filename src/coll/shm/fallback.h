/* The way round a slot that another communicator holds: the post goes to each reader as a message, a flag
 * that is as long as its bytes need. A call's record of these is made when it first needs one. */
#pragma once

#include "coll/shm/slots.h"

typedef struct dn_fallbacks dn_fallbacks;

/* Whether the last post has left, so that another may be made or the call may end. */
bool dn_fallback_is_sent(dn_fallbacks *fallbacks);

/* A flag to fill in, and then to send. */
dn_flag *dn_fallback_reserve(dn_fallbacks **fallbacks, const dn_stream *stream, uint64_t round, size_t bytes);
/* Does nothing unless `flag` came from dn_fallback_reserve. */
void dn_fallback_send(dn_fallbacks *fallbacks, const dn_stream *stream, const dn_flag *flag);

/* Looks for a rank's post of the current round among the messages. True once it is all there. */
bool dn_fallback_receive(dn_fallbacks **fallbacks, const dn_stream *stream, int rank);
/* A rank's post of the current round, or NULL if that is on the segment. */
const dn_flag *dn_fallback_flag(const dn_fallbacks *fallbacks, const dn_stream *stream, int rank);

void dn_fallbacks_free(dn_fallbacks *fallbacks, const dn_stream *stream);
