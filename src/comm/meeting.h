/* How processes with no communicator of their own agree on a context.
 *
 * They meet in a passing communicator, whose context each of them works out from the call's arguments.
 * Equal calls meet in the same context, so it carries only point-to-point messages, which keep their
 * order; the communicator that results gets a fresh one. */
#pragma once

#include "object/comm.h"

/* The context for a meeting under a tag of `comm`. */
dn_context dn_meeting_place(const dn_comm *comm, int tag);

/* For the calls that take a string tag and an error handler in place of a parent: the first checks both
 * and gives the context for the meeting. The second hands them the result, or the error. */
int dn_meeting_named(const char *tag, const dn_errhandler *errhandler, dn_context *place);
int dn_meeting_conclude(int code, const dn_info *info, dn_errhandler *errhandler, dn_comm *result);

/* Returns at the root once every member has called it. */
int dn_meeting_assemble(dn_comm *meeting, int root);

/* Gives every member the root's `*context`. */
int dn_meeting_announce(dn_comm *meeting, int root, dn_context *context);

/* Swaps bytes with the process that makes the same call. */
int dn_meeting_swap(dn_comm *meeting, int partner, const void *mine, size_t my_size, void *theirs,
                    size_t their_size);
