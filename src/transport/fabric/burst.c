/* transport/fabric/burst.c: which packets are held back, and until when. */
#include "transport/fabric/burst.h"

#include "transport/fabric/connection.h"

/* The figures are of loopback in a virtual machine, in microseconds. A send takes 4.5, and setting or
 * cancelling the reminder takes 4 to 6. */
enum {
    /* The first send, the bundle's and the reminder together cost less than this many sends. */
    LONG_BURST = 5,
    /* Nanoseconds. With longer gaps, a bundle's time would be up before it had repaid its reminder. */
    LONGEST_GAP = 10 * 1000,
    /* The thread that the reminder wakes has the bundle delivered after 12 to 30 more. */
    LONGEST_HOLD = 60 * 1000,
    /* A reminder that goes off takes the program's core for a while, so it is forestalled by this much. */
    MARGIN = 10 * 1000,
    /* With less time left, a reminder is not worth sharing with another burst. */
    SHORTEST_HOLD = 2 * MARGIN,
};

/* Six of this size take a tenth less time in bundles. Larger ones would only keep their receiver waiting. */
#define LARGEST_HELD (16 * DN_KiB)

_Atomic dn_burst_stage dn_burst;

static uint64_t burst_number;
static int64_t latest_send; /* when it returned */
static bool is_in_round;
static dn_list holders; /* the connections that have a bundle */

static int64_t reminder;      /* when it is due, or 0 */
static int64_t latest_timing; /* when it started */
static bool is_in_series;     /* so soon after the one before that the two could share a reminder */

static void enter(dn_burst_stage stage)
{
    atomic_store_explicit(&dn_burst, stage, memory_order_relaxed);
}

/* ---- The reminder ---- */

static void cancel_reminder(void)
{
    if (reminder > dn_now())
        dn_fabric_above.remind(0);
    reminder = 0;
}

/* False if no reminder can be had. */
static bool start_timing(int64_t now)
{
    is_in_series = now - latest_timing < LONGEST_HOLD - SHORTEST_HOLD;
    latest_timing = now;
    if (reminder - now < SHORTEST_HOLD)
        reminder = dn_fabric_above.remind(now + LONGEST_HOLD) ? now + LONGEST_HOLD : 0;
    if (!reminder)
        return false;
    enter(DN_BURST_IS_TIMED);
    /* While a thread sleeps in a wait, the reminder is left to that one. */
    dn_doorbell_ring(dn_this_doorbell);
    return true;
}

/* ---- Bundles ---- */

static void hold(dn_connection *connection, const dn_held_header *header, const char *payload)
{
    if (!connection->bundle)
        dn_list_append(&holders, &connection->holder_link);
    dn_bundle_add(connection, header, payload);
}

void dn_burst_release(dn_connection *connection)
{
    if (!connection->bundle)
        return;
    dn_list_remove(&holders, &connection->holder_link);
    dn_bundle_send(connection);
    if (dn_list_is_empty(&holders) && dn_burst_is(DN_BURST_IS_TIMED))
        enter(DN_BURST_HAS_BEGUN);
}

static void release_all(void)
{
    dn_list_each (link, &holders)
        dn_burst_release(dn_container_of(link, dn_connection, holder_link));
}

/* ---- Bursts ---- */

static bool is_small(size_t size)
{
    return dn_ofi_is_tcp && size <= LARGEST_HELD;
}

/* Has the connection take part in the present burst, or in a new one after a gap. Gives the time. */
static int64_t join(dn_connection *connection)
{
    int64_t now = dn_burst_is(DN_NO_BURST) ? 0 : dn_now();
    if (!now || now - latest_send > LONGEST_GAP)
        burst_number++;
    if (connection->burst_number != burst_number) {
        /* Single packets say nothing: they are the acknowledgements and barriers between bursts. */
        if (connection->burst_length > 1)
            connection->had_long_burst = connection->burst_length >= LONG_BURST;
        connection->burst_number = burst_number;
        connection->burst_length = 0;
    }
    return now;
}

/* A program's bursts are taken to repeat, so a short one never pays for a reminder twice in a row. */
static bool expects_more(const dn_connection *connection)
{
    return connection->had_long_burst || connection->burst_length >= LONG_BURST;
}

void dn_burst_note_send(dn_connection *connection, size_t size)
{
    if (!is_small(size) || is_in_round)
        return;
    connection->burst_length++;
    latest_send = dn_now();
    if (dn_burst_is(DN_NO_BURST))
        enter(DN_BURST_HAS_BEGUN);
}

bool dn_burst_has_place_for(dn_peer *peer, size_t size)
{
    if (!is_small(size))
        return false;
    dn_connection *connection = dn_connection_to(peer);
    join(connection);
    return expects_more(connection);
}

bool dn_burst_hold(dn_connection *connection, const dn_held_header *header, const char *payload)
{
    if (!is_small(header->size))
        return false;
    if (is_in_round) {
        hold(connection, header, payload);
        return true;
    }
    int64_t now = join(connection);
    if (!expects_more(connection))
        return false;
    if (header->kind != DN_PACKET_DEFERRABLE &&
        (connection->burst_length == 0 || !(dn_burst_is(DN_BURST_IS_TIMED) || start_timing(now))))
        return false;
    hold(connection, header, payload);
    if (dn_burst_is(DN_BURST_IS_TIMED) && reminder - now < MARGIN) {
        cancel_reminder(); /* first, or it would go off during the sends */
        release_all();
    }
    dn_burst_note_send(connection, header->size);
    return true;
}

/* Bursts in a series share a reminder, until dn_burst_round_end finds it nearly due. */
void dn_burst_end(void)
{
    release_all();
    enter(DN_NO_BURST);
    if (reminder && !is_in_series)
        cancel_reminder();
}

void dn_burst_round_begin(void)
{
    is_in_round = true;
}

void dn_burst_round_end(void)
{
    is_in_round = false;
    release_all();
    if (reminder && reminder - dn_now() < MARGIN)
        cancel_reminder();
}
