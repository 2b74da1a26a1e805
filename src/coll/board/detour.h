/* The way round a slot that another communicator holds: the post goes to each reader as a message, a notice
 * that is as long as its bytes need. A call's record of these is made when it first needs one. */
#pragma once

#include "coll/board/slots.h"

typedef struct dn_detours dn_detours;

/* Whether the last post has left, so that another may be made or the call may end. */
bool dn_detour_is_sent(dn_detours *detours);

/* A notice to fill in, and then to send. */
dn_notice *dn_detour_reserve(dn_detours **detours, const dn_stream *stream, uint64_t round, size_t bytes);
/* Does nothing unless `notice` came from dn_detour_reserve. */
void dn_detour_send(dn_detours *detours, const dn_stream *stream, const dn_notice *notice);

/* Looks for a rank's post of the current round among the messages. True once it is all there. */
bool dn_detour_receive(dn_detours **detours, const dn_stream *stream, int rank);
/* A rank's post of the current round, or NULL if that is on the board. */
const dn_notice *dn_detour_notice(const dn_detours *detours, const dn_stream *stream, int rank);

void dn_detours_free(dn_detours *detours, const dn_stream *stream);
