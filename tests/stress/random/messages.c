/* Messages whose sender, receiver and tag are known, by every call that sends, probes or receives. */
#include "stress.h"

enum { STANDARD, SYNCHRONOUS, BUFFERED, READY };

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int requested_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static const struct {
    const char *name;
    blocking_send *blocking;
    requested_send *nonblocking, *persistent;
} modes[] = {
    [STANDARD] = {"a standard send", MPI_Send, MPI_Isend, MPI_Send_init},
    [SYNCHRONOUS] = {"a synchronous send", MPI_Ssend, MPI_Issend, MPI_Ssend_init},
    [BUFFERED] = {"a buffered send", MPI_Bsend, MPI_Ibsend, MPI_Bsend_init},
    [READY] = {"a ready send", MPI_Rsend, MPI_Irsend, MPI_Rsend_init},
};

message message_draw(actor *actor, const team *team, int most_size)
{
    random_state *plan = &actor->plan;
    bool is_outward = random_between(plan, 0, 1) == team->side;
    message result;
    result.from = is_outward ? team->members[random_between(plan, 0, team->size - 1)]
                             : team->peers[random_between(plan, 0, team->peer_count - 1)];
    result.to = is_outward ? team->peers[random_between(plan, 0, team->peer_count - 1)]
                           : team->members[random_between(plan, 0, team->size - 1)];
    result.tag = actor->first_tag + random_between(plan, 0, TAGS - 2);
    result.width = draw_width(plan);
    result.size = draw_size(plan, most_size) / result.width * result.width;
    result.key = random_next(plan);
    return result;
}

operation *message_prepare_send(actor *actor, const message *message)
{
    operation *send = operation_new(actor, "a send");
    send->sent = buffer_holding(&actor->whim, message->width, message->size);
    buffer_load_contents(&send->sent, 0, message->key, message->size);
    return send;
}

operation *message_prepare_receive(actor *actor, const team *team, const message *message)
{
    operation *receive = operation_new(actor, "a receive");
    int room = message->size / message->width + one_in(&actor->whim, 3) * random_between(&actor->whim, 1, 40);
    receive->received = buffer_holding(&actor->whim, message->width, room * message->width);
    buffer_expect_contents(&receive->received, 0, message->key, message->size);
    receive->has_status = true;
    receive->source = team_peer(team, message->from);
    receive->tag = message->tag;
    receive->size = message->size;
    return receive;
}

void message_send(actor *actor, const team *team, const message *message, operation *send, form form,
                  bool is_ready)
{
    int mode = is_ready                  ? READY
               : one_in(&actor->whim, 4) ? random_between(&actor->whim, SYNCHRONOUS, BUFFERED)
                                         : STANDARD;
    int to = team_peer(team, message->to);
    buffer *data = &send->sent;
    send->name = modes[mode].name;
    if (form == BLOCKING)
        modes[mode].blocking(data->origin, data->count, data->shape.type, to, message->tag, team->comm);
    else
        (form == PERSISTENT ? modes[mode].persistent : modes[mode].nonblocking)(
            data->origin, data->count, data->shape.type, to, message->tag, team->comm, &send->request);
    if (one_in(&actor->whim, 4))
        shape_free_type(&data->shape);
    if (form == PERSISTENT)
        MPI_Start(&send->request);
}

static void post_receive(actor *actor, const team *team, operation *receive)
{
    buffer *data = &receive->received;
    bool is_persistent = one_in(&actor->whim, 4);
    (is_persistent ? MPI_Recv_init : MPI_Irecv)(data->origin, data->count, data->shape.type, receive->source,
                                                receive->tag, team->comm, &receive->request);
    if (one_in(&actor->whim, 4))
        shape_free_type(&data->shape);
    if (is_persistent)
        MPI_Startall(1, &receive->request);
}

/* Returns once the message has matched. The status is that of the probe, if there is one. */
static void receive_now(actor *actor, const team *team, operation *receive, MPI_Status *status)
{
    buffer *data = &receive->received;
    MPI_Message matched = MPI_MESSAGE_NULL;
    int is_there = 0, source = receive->source, tag = receive->tag;
    switch (random_between(&actor->whim, 0, 11)) {
    case 0:
        MPI_Probe(source, tag, team->comm, status);
        break;
    case 1:
        while (!is_there)
            MPI_Iprobe(source, tag, team->comm, &is_there, status);
        break;
    case 2:
        MPI_Mprobe(source, tag, team->comm, &matched, status);
        MPI_Imrecv(data->origin, data->count, data->shape.type, &matched, &receive->request);
        return;
    case 3:
        while (!is_there)
            MPI_Improbe(source, tag, team->comm, &is_there, &matched, status);
        MPI_Mrecv(data->origin, data->count, data->shape.type, &matched, MPI_STATUS_IGNORE);
        return;
    default:
        MPI_Recv(data->origin, data->count, data->shape.type, source, tag, team->comm, status);
        return;
    }
    MPI_Recv(data->origin, data->count, data->shape.type, source, tag, team->comm, MPI_STATUS_IGNORE);
}

typedef struct {
    message message;
    bool is_ready; /* the receiver says when it has posted its receive */
    operation *send, *receive;
    MPI_Status status;
} transfer;

/* How a rank goes through the list. Sends and receives each keep their order, which decides the matches. */
typedef enum { IN_TURN, IN_TURN_BLOCKING, SENDS_FIRST, RECEIVES_FIRST } manner;

static void do_receive(actor *actor, const team *team, transfer *it, bool may_block)
{
    if (may_block && !it->is_ready && !it->send)
        receive_now(actor, team, it->receive, &it->status);
    else
        post_receive(actor, team, it->receive);
    if (it->is_ready)
        MPI_Bsend(NULL, 0, MPI_BYTE, it->receive->source, actor->first_tag + TAGS - 1, team->comm);
}

static void do_send(actor *actor, const team *team, transfer *it, bool may_block)
{
    if (it->is_ready)
        MPI_Recv(NULL, 0, MPI_BYTE, team_peer(team, it->message.to), actor->first_tag + TAGS - 1, team->comm,
                 MPI_STATUS_IGNORE);
    form form = may_block ? BLOCKING : one_in(&actor->whim, 4) ? PERSISTENT : NONBLOCKING;
    message_send(actor, team, &it->message, it->send, form, it->is_ready);
}

static void go_through(actor *actor, const team *team, transfer *list, int count, manner manner)
{
    for (transfer *it = list; it < list + count; it++) {
        if (it->send && manner == SENDS_FIRST)
            do_send(actor, team, it, false);
        if (it->receive && manner == RECEIVES_FIRST)
            do_receive(actor, team, it, false);
    }
    for (transfer *it = list; it < list + count; it++) {
        bool may_block = manner == IN_TURN_BLOCKING || one_in(&actor->whim, 2);
        if (it->receive && manner != RECEIVES_FIRST)
            do_receive(actor, team, it, may_block);
        if (it->send && manner != SENDS_FIRST)
            do_send(actor, team, it, may_block);
    }
}

/* All ranks follow one list, so a call may block: the first message that is not done has both its ends.
 * A flood is longer than a queue, and often stays between two ranks. */
void step_exchange(actor *actor, team *team)
{
    bool is_flood = one_in(&actor->plan, 12), has_ready = one_in(&actor->plan, 4);
    bool is_one_pair = one_in(&actor->plan, 3), has_replies = one_in(&actor->plan, 2);
    int count = random_between(&actor->plan, 1, is_flood ? 1500 : 3 * (team->size + team->peer_count));
    int most_size = !is_flood ? largest_size : one_in(&actor->plan, 4) ? 16 << 10 : 32;

    transfer *list = allocate(count * sizeof *list);
    for (int i = 0; i < count; i++) {
        message next = message_draw(actor, team, most_size);
        if (is_one_pair && i > 0) {
            next.from = has_replies ? list[i - 1].message.to : list[0].message.from;
            next.to = has_replies ? list[i - 1].message.from : list[0].message.to;
        }
        list[i] = (transfer){.message = next, .is_ready = has_ready && one_in(&actor->plan, 2)};
        if (next.from == world_rank)
            list[i].send = message_prepare_send(actor, &next);
        if (next.to == world_rank)
            list[i].receive = message_prepare_receive(actor, team, &next);
        list[i].status.MPI_SOURCE = MPI_UNDEFINED;
    }

    manner manner = random_between(&actor->whim, IN_TURN, RECEIVES_FIRST);
    go_through(actor, team, list, count, has_ready && manner == SENDS_FIRST ? IN_TURN : manner);

    for (transfer *it = list; it < list + count; it++) {
        if (it->send)
            operation_leave(actor, it->send);
        if (it->receive && it->receive->request == MPI_REQUEST_NULL)
            operation_finish(it->receive, &it->status);
        else if (it->receive)
            operation_leave(actor, it->receive);
    }
    free(list);
}

/* Persistent requests that are started several times, with other data each time. */
static void shift_repeatedly(actor *actor, const team *team, operation *it, uint64_t sent_key,
                             uint64_t received_key, int to)
{
    buffer *in = &it->received, *out = &it->sent;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Recv_init(in->origin, in->count, in->shape.type, it->source, it->tag, team->comm, &requests[0]);
    modes[random_between(&actor->whim, STANDARD, BUFFERED)].persistent(
        out->origin, out->count, out->shape.type, to, it->tag, team->comm, &requests[1]);
    for (int left = random_between(&actor->plan, 1, 4); left > 0; left--) {
        buffer_load_contents(out, 0, mix(sent_key, left), it->size);
        buffer_expect_contents(in, 0, mix(received_key, left), it->size);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        operation_check(it, &statuses[0]);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Every rank sends and receives at once, round a ring. */
void step_shift(actor *actor, team *team)
{
    if (team->is_inter)
        return;
    int distance = random_between(&actor->plan, 0, team->size - 1), to = (team->rank + distance) % team->size;
    message sent = message_draw(actor, team, largest_size), received = sent;
    received.from = team->members[(team->rank + team->size - distance) % team->size];
    received.key = mix(sent.key, received.from);
    sent.key = mix(sent.key, world_rank);

    operation *it = message_prepare_receive(actor, team, &received);
    shape shape = shape_dividing(&actor->whim, sent.width, sent.size / sent.width);
    it->name = "a shift";
    it->sent = buffer_new(shape, sent.size / shape.size);
    buffer *in = &it->received, *out = &it->sent;
    buffer_load_contents(out, 0, sent.key, sent.size);

    if (one_in(&actor->plan, 3)) {
        shift_repeatedly(actor, team, it, sent.key, received.key, to);
    } else if (one_in(&actor->whim, 3)) {
        buffer_expect_contents(out, 0, received.key, sent.size);
        memcpy(in->expected, in->actual, in->size);
        MPI_Sendrecv_replace(out->origin, out->count, shape.type, to, it->tag, it->source, it->tag,
                             team->comm, MPI_STATUS_IGNORE);
    } else if (one_in(&actor->whim, 2)) {
        MPI_Sendrecv(out->origin, out->count, shape.type, to, it->tag, in->origin, in->count, in->shape.type,
                     it->source, it->tag, team->comm, MPI_STATUS_IGNORE);
    } else {
        MPI_Isendrecv(out->origin, out->count, shape.type, to, it->tag, in->origin, in->count, in->shape.type,
                      it->source, it->tag, team->comm, &it->request);
    }
    operation_leave(actor, it);
}
