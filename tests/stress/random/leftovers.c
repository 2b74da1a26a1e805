/* Messages that a rank does not wait for: buffered sends, and sends and receives whose requests it frees.
 * Some later call must finish them. After it, their memory is wiped. */
#include "stress.h"

typedef struct {
    message message;
    bool is_buffered;
    operation *send, *receive; /* only if this rank has freed the request */
} leftover;

struct leftovers {
    int count;
    leftover *list;
    void *attached; /* or MPI_BUFFER_AUTOMATIC */
    int attached_size;
};

static void attach(actor *actor, leftovers *all, const team *team, holder holder)
{
    all->attached = one_in(&actor->whim, 3) ? MPI_BUFFER_AUTOMATIC : allocate_anywhere(all->attached_size);
    if (holder.kind == COMMUNICATOR) {
        MPI_Comm_attach_buffer(team->comm, all->attached, all->attached_size);
    } else if (holder.kind == SESSION) {
        MPI_Session_attach_buffer(holder.session, all->attached, all->attached_size);
    } else {
        MPI_Buffer_detach(&(void *){0}, &(int){0});
        MPI_Buffer_attach(all->attached, all->attached_size);
    }
}

static void wipe(operation *it)
{
    operation_check(it, NULL);
    buffer_wipe(&it->sent);
    operation_finish(it, NULL);
}

static void send_all(actor *actor, leftovers *all, const team *team)
{
    for (int i = 0; i < all->count; i++) {
        const message *message = &all->list[i].message;
        if (message->from != world_rank)
            continue;
        operation *send = message_prepare_send(actor, message);
        int to = team_peer(team, message->to);
        if (all->list[i].is_buffered) {
            MPI_Bsend(DATA(send->sent), to, message->tag, team->comm);
            wipe(send);
        } else {
            (one_in(&actor->whim, 4) ? MPI_Issend : MPI_Isend)(DATA(send->sent), to, message->tag, team->comm,
                                                               &send->request);
            MPI_Request_free(&send->request);
            shape_free_type(&send->sent.shape);
            all->list[i].send = send;
        }
    }
}

static void receive_all(actor *actor, leftovers *all, const team *team, bool frees_requests)
{
    for (int i = 0; i < all->count; i++) {
        if (all->list[i].message.to != world_rank)
            continue;
        operation *receive = message_prepare_receive(actor, team, &all->list[i].message);
        MPI_Irecv(DATA(receive->received), receive->source, receive->tag, team->comm, &receive->request);
        shape_free_type(&receive->received.shape);
        if (frees_requests && one_in(&actor->whim, 3)) {
            MPI_Request_free(&receive->request);
            all->list[i].receive = receive;
        } else {
            operation_leave(actor, receive);
        }
    }
}

leftovers *leftovers_start(actor *actor, const team *team, holder holder, bool frees_requests)
{
    leftovers *all = allocate(sizeof *all);
    *all = (leftovers){.count = random_between(&actor->plan, 1, team->size + team->peer_count)};
    all->list = allocate(all->count * sizeof *all->list);
    for (int i = 0; i < all->count; i++) {
        all->list[i] = (leftover){.message = message_draw(actor, team, largest_size)};
        message *message = &all->list[i].message;
        if (one_in(&actor->plan, 2)) /* too long to leave before its receive is posted */
            message->size = (message->size + largest_size / 16) / message->width * message->width;
        all->list[i].is_buffered = !frees_requests || one_in(&actor->plan, 2);
        if (all->list[i].is_buffered && message->from == world_rank)
            all->attached_size += message->size + MPI_BSEND_OVERHEAD;
    }
    attach(actor, all, team, holder);
    come_late(actor, 4);
    send_all(actor, all, team);
    come_late(actor, 2);
    receive_all(actor, all, team, frees_requests);
    operations_settle(actor, 0);
    return all;
}

void leftovers_check(leftovers *all)
{
    if (all->attached != MPI_BUFFER_AUTOMATIC) {
        void *zeros = memset(allocate(all->attached_size), 0, all->attached_size);
        gpu_write(all->attached, zeros, all->attached_size);
        gpu_free(all->attached);
        free(zeros);
    }
    for (int i = 0; i < all->count; i++) {
        if (all->list[i].send)
            wipe(all->list[i].send);
        if (all->list[i].receive)
            operation_finish(all->list[i].receive, NULL);
    }
    free(all->list);
    free(all);
}
