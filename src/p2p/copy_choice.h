/* p2p/copy_choice.h: whether a large local message is copied twice, through the queue, or once, by the
 * kernel. Private to p2p/.
 *
 * No rule can tell. On Zen 5 the kernel passes a MiB on huge pages in 11 microseconds, and the queue in 19.
 * On small pages, or if programs on two chiplets use the bytes, the queue is far ahead. So the receiver keeps
 * a record for each pair of buffers. A pair starts with the queue. If it comes again and again, a *trial* now
 * and then times a few of its messages in each way. The same bytes arrive by both.
 *
 * These need the lock of the VCI held. */
#pragma once

#include "transport/transport.h"

/* What makes one message like another. */
typedef struct {
    dn_name sender;
    uint64_t from, to;
    size_t size;
} dn_buffer_pair;

enum { DN_COPY_PARTS = 32 };

/* How the two sides divide a message. Each works from one end. */
typedef struct {
    uint8_t senders_parts; /* that it writes by the kernel; 0 if it sends all through the queue */
    bool sender_has_front;
} dn_copy_division;

typedef struct {
    dn_copy_division division;
    bool expects_absence; /* of the sender, so that the receiver should read all at once */

    /* For dn_copy_choice_learn. */
    bool is_on_trial;
    uint8_t way;
    uint64_t key;
} dn_copy_choice;

dn_copy_choice dn_copy_choose(unsigned vci, const dn_buffer_pair *pair);

typedef struct {
    size_t bytes;
    int64_t nanoseconds;
} dn_copy_time;

/* The copies of one message. Those out of the queue are timed only in a trial. */
typedef struct {
    dn_copy_time out_of_queue, read, written;
} dn_copy_times;

/* Call when the message has arrived. */
void dn_copy_choice_learn(unsigned vci, const dn_copy_choice *choice, const dn_copy_times *times);
