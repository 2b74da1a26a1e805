/* rma/command.h: the active messages that the ranks of a window send each other.
 *
 * A target serves each origin's commands in the order in which they were issued. That is the ordering of
 * accumulates, and makes a flush one more command. A *question* is a command that the target answers.
 *
 * Data rides in its command or answer, up to DN_COMMAND_DATA bytes. An accumulate is cut into pieces of that
 * size. Longer data of a put, a get or a description goes as a message on the window's communicator. Answers
 * and such messages keep the order of the commands, so they need no numbers. */
#pragma once

#include "op/op.h"
#include "p2p/active_message.h"
#include "rma/window.h"

typedef enum {
    /* With data. */
    DN_COMMAND_PUT,
    DN_COMMAND_ACCUMULATE,
    DN_COMMAND_FETCH,    /* an accumulate that is answered with what was there before */
    DN_COMMAND_SWAP,     /* the data is the new value, then the expected one */
    DN_COMMAND_DESCRIBE, /* the data is a datatype, for a slot of the type cache */

    /* Without. */
    DN_COMMAND_GET,       /* if its data goes as a message, that is empty for a refusal */
    DN_COMMAND_LOCK,      /* answered with a bool: false if it has timed out */
    DN_COMMAND_UNLOCK,    /* answered with nothing */
    DN_COMMAND_CONFIRM,   /* the same */
    DN_COMMAND_MEASURE,   /* answered with a dn_part_shape */
    DN_COMMAND_POSTED,    /* its sender has called MPI_Win_post; it waits behind no others */
    DN_COMMAND_COMPLETED, /* and MPI_Win_complete */

    /* Those of rma/lock_tree.h, which wait behind no others. */
    DN_COMMAND_BORROW,
    DN_COMMAND_LEND,
    DN_COMMAND_WARN,
    DN_COMMAND_RETURN,
    DN_COMMAND_RETURNED,
    DN_COMMAND_WRITER_WAITS,

    DN_COMMAND_ANSWER,
} dn_command_kind;

/* What an answer says besides its data: that its own question, or some access before it, was out of range. */
enum { DN_REFUSED_THIS = 1, DN_REFUSED_EARLIER = 2 };

/* Only the members that its kind needs are sent, so that most commands and answers fit a slot of the queue.
 */
typedef struct {
    dn_context window;
    dn_handle type; /* a slot of the type cache, or else a named type's handle */
    uint8_t kind;
    union {
        uint8_t op;
        uint8_t exclusive; /* of a lock: 0 or 1 */
        uint8_t refusals;
    };
    uint8_t wants_answer : 1; /* a put or an accumulate, whose data rides in it; the answer is empty */
    /* Unless `short_bytes` is 0, these stand for `count` and `bytes`, and `first` is 0. */
    uint8_t short_count : 7, short_bytes;

    /* An answer ends here. */
    union {
        dn_count displacement;
        int64_t timeout; /* of a lock, as in dn_claim */
    };

    /* A short command ends here, which leaves room in the slot for a word of data. */
    dn_count count;

    /* A command without data ends here. These are the packed bytes of the target's buffer that it concerns.
     */
    size_t first, bytes;
} dn_command;

typedef struct {
    dn_count size, unit;
    dn_count is_registered;
    dn_remote_place place;
} dn_part_shape;

/* The receiver works on one piece while the sender packs the next, and both stay in the first-level cache. */
#define DN_COMMAND_DATA (32 * DN_KiB)

static inline size_t dn_command_size(const dn_command *command)
{
    if (command->kind <= DN_COMMAND_DESCRIBE)
        return command->short_bytes ? offsetof(dn_command, count) : sizeof(dn_command);
    return command->kind < DN_COMMAND_ANSWER ? offsetof(dn_command, first)
                                             : offsetof(dn_command, displacement);
}

/* How much data rides in a command that is no answer. */
static inline size_t dn_command_data_size(const dn_command *command)
{
    if (command->kind > DN_COMMAND_DESCRIBE || command->bytes > DN_COMMAND_DATA)
        return 0;
    switch (command->kind) {
    case DN_COMMAND_FETCH:
        return command->op == DN_OP_NO_OP ? 0 : command->bytes;
    case DN_COMMAND_SWAP:
        return 2 * command->bytes;
    default:
        return command->bytes;
    }
}

/* Both of these need dn_am_lock held, and neither waits. The first fills in `window` and the short counts,
 * and sends the command with `bytes` of `data`, from the packed byte `first` on. */
void dn_command_send(dn_window *window, int rank, dn_command *command, const dn_buffer *data, size_t first,
                     size_t bytes);

/* Acts on one that has arrived. It fails, and does nothing, if no rank could have sent it. */
int dn_command_take(dn_name sender, const char *message, size_t size);

/* Only a fault of the library, or a process that is not what it claims to be, causes this. */
static inline int dn_command_malformed(const char *fault)
{
    return dn_error(MPI_ERR_INTERN, "a one-sided command has arrived %s", fault);
}
