/* Receives with wildcards. Which sender comes first is open, but no message may overtake another. */
#include "stress.h"

#include <stdatomic.h>

enum { MOST_MESSAGES = 200, LONGEST_BATCH = 8 };

typedef struct {
    int source, tag;
} pattern;

/* What a rank has yet to receive, in the order of sending. */
typedef struct {
    const team *team;
    message messages[MOST_MESSAGES];
    int count, width, room;
} mailbox;

static bool overlap(pattern first, pattern second)
{
    return (first.source == second.source || first.source == MPI_ANY_SOURCE ||
            second.source == MPI_ANY_SOURCE) &&
           (first.tag == second.tag || first.tag == MPI_ANY_TAG || second.tag == MPI_ANY_TAG);
}

static pattern pattern_of(const mailbox *box, int index)
{
    return (pattern){team_peer(box->team, box->messages[index].from), box->messages[index].tag};
}

static pattern draw_pattern(actor *actor, const mailbox *box)
{
    pattern result = pattern_of(box, random_between(&actor->whim, 0, box->count - 1));
    if (one_in(&actor->whim, 2))
        result.source = MPI_ANY_SOURCE;
    if (one_in(&actor->whim, 2))
        result.tag = MPI_ANY_TAG;
    return result;
}

/* Whether a message is left for the last of these receives, whatever the others take. */
static bool is_sure_to_match(const mailbox *box, const pattern *batch, int last)
{
    int spare = 0;
    for (int i = 0; i < box->count; i++)
        spare += overlap(batch[last], pattern_of(box, i));
    for (int i = 0; i < last; i++)
        spare -= overlap(batch[last], batch[i]);
    return spare > 0;
}

static operation *prepare_receive(actor *actor, const mailbox *box)
{
    operation *receive = operation_new(actor, "a receive with wildcards");
    shape shape = shape_dividing(&actor->whim, box->width, box->room / box->width);
    receive->received = buffer_new(shape, box->room / shape.size);
    return receive;
}

/* The receive must have got the earliest message of its sender that it matches. */
static void finish_receive(mailbox *box, operation *receive, pattern wanted, const MPI_Status *status)
{
    pattern narrowed = {status->MPI_SOURCE, wanted.tag};
    int index = 0;
    while (index < box->count && !(overlap(wanted, narrowed) && overlap(narrowed, pattern_of(box, index))))
        index++;
    if (index == box->count)
        fail("a receive for source %d and tag %d got a message from %d with tag %d, and none such was due",
             wanted.source, wanted.tag, status->MPI_SOURCE, status->MPI_TAG);

    message *due = &box->messages[index];
    receive->has_status = true;
    receive->source = status->MPI_SOURCE;
    receive->tag = due->tag;
    receive->size = due->size;
    buffer_expect_contents(&receive->received, 0, due->key, due->size);
    operation_finish(receive, status);
    memmove(due, due + 1, (--box->count - index) * sizeof *due);
}

static void receive_one(actor *actor, mailbox *box)
{
    pattern wanted = draw_pattern(actor, box);
    operation *receive = prepare_receive(actor, box);
    buffer *data = &receive->received;
    MPI_Comm comm = box->team->comm;
    MPI_Status status;
    MPI_Message matched;
    switch (random_between(&actor->whim, 0, 3)) {
    case 0:
        MPI_Probe(wanted.source, wanted.tag, comm, &status);
        MPI_Recv(data->origin, data->count, data->shape.type, status.MPI_SOURCE, status.MPI_TAG, comm,
                 MPI_STATUS_IGNORE);
        break;
    case 1:
        MPI_Mprobe(wanted.source, wanted.tag, comm, &matched, MPI_STATUS_IGNORE);
        MPI_Mrecv(data->origin, data->count, data->shape.type, &matched, &status);
        break;
    default:
        MPI_Recv(data->origin, data->count, data->shape.type, wanted.source, wanted.tag, comm, &status);
    }
    finish_receive(box, receive, wanted, &status);
}

/* Receives match in the order of posting, whatever the order in which they are waited for. */
static void receive_batch(actor *actor, mailbox *box)
{
    pattern batch[LONGEST_BATCH];
    operation *receives[LONGEST_BATCH];
    MPI_Status statuses[LONGEST_BATCH];
    int count = 0;
    for (int attempt = 0; attempt < LONGEST_BATCH; attempt++) {
        batch[count] = draw_pattern(actor, box);
        if (is_sure_to_match(box, batch, count))
            receives[count++] = prepare_receive(actor, box);
    }
    for (int i = 0; i < count; i++) {
        buffer *data = &receives[i]->received;
        MPI_Irecv(data->origin, data->count, data->shape.type, batch[i].source, batch[i].tag, box->team->comm,
                  &receives[i]->request);
    }
    for (int i = count; i-- > 0;)
        await(actor, &receives[i]->request, &statuses[i]);
    for (int i = 0; i < count; i++)
        finish_receive(box, receives[i], batch[i], &statuses[i]);
}

static void send_without_waiting(actor *actor, const team *team, const message *message)
{
    operation *send = message_prepare_send(actor, message);
    message_send(actor, team, message, send, NONBLOCKING, false);
    operation_leave(actor, send);
}

void step_wildcards(actor *actor, team *team)
{
    bool is_long = one_in(&actor->plan, 4);
    int count = random_between(&actor->plan, 1, is_long ? MOST_MESSAGES : 20);
    mailbox box = {.team = team, .width = draw_width(&actor->plan)};
    for (int i = 0; i < count; i++) {
        message next = message_draw(actor, team, is_long ? 256 : largest_size / 8);
        next.width = box.width;
        next.size -= next.size % box.width;
        if (next.from == world_rank)
            send_without_waiting(actor, team, &next);
        if (next.to == world_rank) {
            box.messages[box.count++] = next;
            box.room = next.size > box.room ? next.size : box.room;
        }
    }
    while (box.count > 0)
        (one_in(&actor->whim, 3) ? receive_batch : receive_one)(actor, &box);
    MPI_Barrier(team->comm); /* or a wildcard could take a message of the next step */
}

/* A message's tag is its place in the list. Each thread sends, and takes, every so-manyth of its rank's. */
void compete_for_messages(actor *actor, team *team, int thread, int threads)
{
    static _Atomic uint64_t taken[MOST_MESSAGES];
    message list[MOST_MESSAGES];
    int count = random_between(&actor->plan, 1, MOST_MESSAGES), arrivals = 0, share = 0;
    for (int i = 0; i < count; i++) {
        list[i] = message_draw(actor, team, largest_size / 32);
        list[i].tag = i;
        if (list[i].from == world_rank && i % threads == thread)
            send_without_waiting(actor, team, &list[i]);
        if (list[i].to == world_rank)
            share += arrivals++ % threads == thread;
    }

    int latest[MOST_RANKS][MOST_THREADS] = {0};
    for (; share > 0; share--) {
        MPI_Message matched;
        MPI_Status status;
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, team->comm, &matched, &status);
        int tag = status.MPI_TAG;
        if (tag < 0 || tag >= count || list[tag].to != world_rank)
            fail("no message with tag %d was sent here", tag);
        if (atomic_exchange_explicit(&taken[tag], list[tag].key, memory_order_relaxed) == list[tag].key)
            fail("message %d came twice", tag);
        int *before = &latest[list[tag].from][tag % threads];
        if (tag < *before)
            fail("message %d came after message %d of the same thread", tag, *before);
        *before = tag;

        operation *receive = message_prepare_receive(actor, team, &list[tag]);
        buffer *data = &receive->received;
        MPI_Imrecv(data->origin, data->count, data->shape.type, &matched, &receive->request);
        operation_leave(actor, receive);
    }
}
