/* When a slot still holds another stream's post, the new post goes to each reader as a message: a flag that
 * is as long as its bytes need. Algorithms cannot tell the difference. So a shortage of slots changes nothing
 * but speed, and no communicator ever waits for another. A step's record of such messages is made when it
 * first needs one. */
#pragma once

#include "coll/shm/slots.h"

typedef struct dn_fallbacks dn_fallbacks;

/* False if no post is on its way to the team as a message, which saves readers looking for one. */
static inline bool dn_fallbacks_exist(const dn_team *team)
{
    /* Relaxed: a reader that misses the count looks again, at the latest when the message wakes it. */
    return atomic_load_explicit(team->fallbacks, memory_order_relaxed) != 0;
}

/* Whether the last post has left, so that another may be made or the step may end. */
bool dn_fallback_is_sent(dn_fallbacks *fallbacks);

/* A flag to fill in, and then to send. */
dn_flag *dn_fallback_reserve(dn_fallbacks **fallbacks, const dn_stream *stream, size_t bytes);
/* Does nothing unless `flag` came from dn_fallback_reserve. */
void dn_fallback_send(dn_fallbacks *fallbacks, const dn_stream *stream, const dn_flag *flag,
                      dn_member_set readers);

/* Looks for a member's post of the current round among the messages. True once it is all there. */
bool dn_fallback_receive(dn_fallbacks **fallbacks, const dn_stream *stream, int member);
/* A member's post of the current round, or NULL if that is on the segment. */
const dn_flag *dn_fallback_flag(const dn_fallbacks *fallbacks, const dn_stream *stream, int member);

void dn_fallbacks_free(dn_fallbacks *fallbacks, const dn_stream *stream);
