/* transport/fabric/leave.c: making sure that a peer has all it needs of this process, which may then exit.
 *
 * A process that exits takes with it what its provider has not delivered. And a packet for a process that has
 * gone is never taken, and may make the provider drop that process's unread last words. So the last packet
 * that either side needs is one that the other is still waiting for:
 *
 *     SETTLE (acknowledgement, whether it wants an answer)   ->
 *                                                            <-   ACK, unless the peer's own SETTLE serves
 */
#include <sched.h>

#include "transport/fabric/connection.h"

/* For an answer that no data depends on. Only a peer that is away from MPI, or dead, takes that long. */
#define PATIENCE_WITH_AN_ANSWER (2 * DN_SECOND)

/* A peer that misses the goodbye finds the connection closed, a few seconds later. */
#define PATIENCE_WITH_A_GOODBYE (20 * DN_MILLISECOND)

static int64_t end_of_patience;

void dn_fabric_ask_ack(dn_peer *peer)
{
    dn_connection *connection = peer->connection;
    if (!connection)
        return;
    dn_burst_release(connection);
    connection->asked = connection->needed;
    if (!dn_fabric_has_ack(peer))
        dn_connection_tell(connection, DN_CONFIRM);
}

bool dn_fabric_has_ack(const dn_peer *peer)
{
    const dn_connection *connection = peer->connection;
    return !connection || dn_connection_has_ended(connection) ||
           !dn_is_before(connection->confirmed, connection->asked);
}

static bool is_in_use(const dn_connection *connection)
{
    return connection->is_open && !dn_connection_has_ended(connection);
}

static bool all_connections(bool (*are_done)(const dn_connection *connection))
{
    dn_list_each (link, &dn_connections) {
        const dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (is_in_use(connection) && !are_done(connection))
            return false;
    }
    return true;
}

static bool has_all_data(const dn_connection *connection)
{
    return !connection->bundle && !dn_is_before(connection->confirmed, connection->needed);
}

/* A process of another job may no longer look at the network. */
static bool will_answer(const dn_connection *connection)
{
    return !connection->is_resting && dn_connection_is_within_job(connection) &&
           (connection->put || connection->taken);
}

static void settle(dn_connection *connection)
{
    dn_burst_release(connection);
    dn_envelope request = {.context = connection->needed,
                           .tag = !has_all_data(connection) || will_answer(connection)};
    dn_connection_tell_last(connection, DN_SETTLE, request, !connection->is_resting);
    connection->settled = connection->sent;
    connection->was_told_of_rest = true;
}

void dn_leave_take_settle(dn_connection *connection, dn_envelope request)
{
    connection->is_resting = true;
    connection->wants_answer = request.tag;
    bool is_answered =
        connection->was_told_of_rest && !dn_is_before(connection->acknowledged, (uint32_t)request.context);
    if (connection->wants_answer && !is_answered && connection->is_open)
        dn_connection_tell_last(connection, DN_ACK, (dn_envelope){0}, true);
}

void dn_fabric_settle(void)
{
    end_of_patience = dn_now() + PATIENCE_WITH_AN_ANSWER;
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (is_in_use(connection))
            settle(connection);
    }
}

static bool has_traded_answers(const dn_connection *connection)
{
    if (will_answer(connection) && dn_is_before(connection->confirmed, connection->settled))
        return false;
    return connection->awaited_frames == 0 || (connection->is_resting && !connection->wants_answer);
}

bool dn_fabric_is_settled(void)
{
    return all_connections(has_all_data) &&
           (all_connections(has_traded_answers) || dn_now() >= end_of_patience);
}

static bool has_nothing_to_send(const dn_connection *connection)
{
    return !connection->sends_in_flight && dn_list_is_empty(&connection->frames);
}

void dn_fabric_stop(void)
{
    int64_t deadline = dn_now() + PATIENCE_WITH_A_GOODBYE;
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (is_in_use(connection))
            dn_connection_tell_last(connection, DN_GOODBYE, (dn_envelope){0}, true);
    }
    do {
        for (int rail = 0; rail < dn_this_net_address.rails; rail++)
            dn_ofi_poll(rail);
        dn_connections_do_work();
    } while (!all_connections(has_nothing_to_send) && dn_now() < deadline && sched_yield() == 0);
    dn_ofi_close();
}
