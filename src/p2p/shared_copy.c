/* p2p/shared_copy.c: a large message between two local ranks, which either of them can move.
 *
 * The receiver answers the RTS with an INVITATION to a share (transport/shm/direct.h), and says which way it
 * has chosen (copy_choice.h).
 *
 *                 the sender                               the receiver
 *     by queue    takes all that is left, and sends DATA   reads portions only while the sender stays away
 *     by kernel   writes portions                          reads portions
 *
 * Each portion that the kernel has copied is reported in a COPIED packet, and both requests are complete when
 * all bytes are accounted for. So no buffer goes back to the program while the other side may touch it. A
 * side that the kernel refuses takes all that is left, and has it go as DATA. */
#include "memory/huge_pages.h"
#include "p2p/protocol.h"
#include "progress/absence.h"

/* A system call costs a microsecond, which is 3% of this. Other work waits meanwhile. */
#define LARGEST_PORTION (2 * DN_MiB)
/* A sender that turns up waits for the portion that is being read, so those start small, and double. */
#define FIRST_PORTION_ALONE (128 * DN_KiB)

enum {
    /* A sender that waits in MPI takes its share within half a microsecond, but one that is just passing
     * another message on may take this long. */
    PATIENCE_NANOSECONDS = 8000,
};

/* One side's part in it. */
typedef struct dn_shared_copy {
    dn_request *request;
    bool is_send;
    dn_share share;
    uint64_t there; /* the other side's buffer */
    size_t size;
    dn_copy_division division;
    size_t taken;  /* by this side */
    dn_list *list; /* that it is in while there may be more to take, and else NULL */
    dn_list_link link;

    /* Only the receiver goes by these. */
    dn_copy_choice choice;
    dn_copy_times times;
    int64_t patient_until; /* 0 until it has first been idle */
} shared_copy;

static bool is_by_kernel(const shared_copy *self)
{
    return self->division.senders_parts > 0;
}

static void enlist(shared_copy *self, dn_list *list)
{
    self->list = list;
    dn_list_append(list, &self->link);
    dn_request_vci(self->request)->pending_work++;
}

static void delist(shared_copy *self)
{
    if (!self->list)
        return;
    dn_list_remove(self->list, &self->link);
    self->list = NULL;
    dn_request_vci(self->request)->pending_work--;
}

void dn_shared_copy_close(dn_request *request)
{
    shared_copy *self = request->shared_copy;
    delist(self);
    /* The other side has let go of the pages by now. The kernel collapses none that are pinned. */
    dn_huge_pages_note_use(dn_buffer_start(&request->buffer), self->size);
    if (!self->is_send) {
        unsigned vci = dn_request_vci(request)->number;
        dn_share_close(vci, &self->share);
        dn_copy_choice_learn(vci, &self->choice, &self->times);
    }
    free(self);
}

static void add_time(dn_copy_time *sum, size_t bytes, int64_t nanoseconds)
{
    sum->bytes += bytes;
    sum->nanoseconds += nanoseconds;
}

/* ---- Portions ---- */

static size_t take(shared_copy *self, size_t bytes)
{
    dn_portion portion = dn_share_take(&self->share, bytes);
    self->taken += portion.bytes;
    if (portion.is_last)
        delist(self);
    return portion.bytes;
}

/* Where the last `bytes` lie that this side has taken. */
static dn_range latest_range(const shared_copy *self, size_t bytes)
{
    const dn_request *request = self->request;
    size_t offset = self->is_send == self->division.sender_has_front
                        ? self->taken - bytes
                        : dn_round_up(self->size, DN_SHARE_UNIT) - self->taken;
    return (dn_range){.receive = self->is_send ? request->peers_request_id : request->request_id,
                      .offset = offset,
                      .size = dn_min(bytes, self->size - offset)};
}

/* For all that is left, and for the `refused` bytes that were taken last. */
static void use_queue(shared_copy *self, size_t refused)
{
    size_t bytes = refused + take(self, SIZE_MAX);
    if (bytes > 0 && self->is_send)
        dn_outgoing_data(self->request, latest_range(self, bytes));
    else if (bytes > 0)
        dn_rendezvous_tell(self->request, DN_CTS, (dn_rendezvous_info){.range = latest_range(self, bytes)});
}

/* With other messages under way, the peer has no time to help, and fewer calls cost less. */
static size_t next_portion(const shared_copy *self)
{
    if (self->choice.expects_absence)
        return SIZE_MAX;
    if (!is_by_kernel(self))
        return dn_max(self->taken, FIRST_PORTION_ALONE);
    size_t senders = self->size / DN_COPY_PARTS * self->division.senders_parts;
    size_t own = self->is_send ? senders : self->size - senders;
    bool expects_help = dn_request_vci(self->request)->request_ids.held == 1;
    return expects_help && self->taken < own ? own - self->taken : SIZE_MAX;
}

static void copy_portion(shared_copy *self)
{
    dn_request *request = self->request;
    size_t wanted = next_portion(self), bytes = take(self, dn_min(wanted, LARGEST_PORTION));
    if (bytes == 0)
        return;
    dn_range range = latest_range(self, bytes);
    dn_single_copy copy = {self->is_send, dn_buffer_start(&request->buffer) + range.offset,
                           self->there + range.offset, range.size};
    int64_t began = dn_now();
    if (!dn_peer_single_copy(request->peer, copy)) {
        use_queue(self, bytes);
        return;
    }
    dn_copied copied = {range.size, dn_now() - began};
    dn_rendezvous_tell(request, DN_COPIED, (dn_rendezvous_info){.copied = copied});
    add_time(&self->times.read, copied.size, copied.nanoseconds);
    dn_vci_count(dn_request_vci(request), DN_COUNT_DIRECT_BYTES, (int64_t)copied.size);
    dn_rendezvous_credit(request, copied.size);
}

static shared_copy *first_in(const dn_list *list)
{
    return list->first ? dn_container_of(list->first, shared_copy, link) : NULL;
}

static bool has_lost_patience(shared_copy *self, dn_look look)
{
    if (!self->patient_until)
        self->patient_until = dn_now() + dn_absence_patience(PATIENCE_NANOSECONDS);
    bool may_sleep_next = look >= DN_LOOK_BEFORE_SLEEP;
    return may_sleep_next ? dn_deadline_has_passed(self->patient_until) : dn_now() >= self->patient_until;
}

/* Reads come before writes, since they leave the bytes in the cache of the rank that wants them. */
static shared_copy *next_to_advance(const dn_vci *vci, dn_look look, bool is_idle)
{
    if (!dn_list_is_empty(&vci->copies_to_read))
        return first_in(&vci->copies_to_read);
    if (!dn_list_is_empty(&vci->copies_to_write))
        return first_in(&vci->copies_to_write);
    shared_copy *waiting = first_in(&vci->copies_left_to_sender);
    return waiting && is_idle && has_lost_patience(waiting, look) ? waiting : NULL;
}

bool dn_shared_copies_advance(dn_vci *vci, dn_look look, bool is_idle)
{
    shared_copy *next = next_to_advance(vci, look, is_idle);
    if (next)
        copy_portion(next);
    return next;
}

/* ---- The receiver ---- */

static bool may_be_shared(const dn_request *receive, const dn_rts *rts, size_t size)
{
    return size >= DN_SINGLE_COPY_FROM && rts->reach == DN_IN_MEMORY &&
           dn_buffer_is_plain(&receive->buffer) && dn_peer_allows_single_copy(receive->peer);
}

bool dn_shared_copy_invite(dn_request *receive, const dn_rts *rts, size_t size)
{
    dn_vci *vci = dn_request_vci(receive);
    dn_share share;
    if (!may_be_shared(receive, rts, size) || !dn_share_open(&vci->receive_queues, vci->number, size, &share))
        return false;
    dn_buffer_pair pair = {rts->sender, rts->place.address, (uintptr_t)dn_buffer_start(&receive->buffer),
                           size};
    dn_copy_choice choice = dn_copy_choose(vci->number, &pair);
    dn_invitation invitation = {receive->request_id, choice.division, share.name, size, pair.to};
    dn_rendezvous_tell(receive, DN_INVITATION, (dn_rendezvous_info){.invitation = invitation});

    shared_copy *self = receive->shared_copy = dn_allocate(sizeof *self);
    *self = (shared_copy){.request = receive,
                          .share = share,
                          .there = pair.from,
                          .size = size,
                          .division = choice.division,
                          .choice = choice};
    receive->stage = DN_RECEIVING;
    receive->remaining = size;
    bool reads_at_once = is_by_kernel(self) || choice.expects_absence;
    enlist(self, reads_at_once ? &vci->copies_to_read : &vci->copies_left_to_sender);
    return true;
}

void dn_shared_copy_store(dn_request *receive, size_t offset, const char *piece, size_t size)
{
    shared_copy *self = receive->shared_copy;
    delist(self); /* DATA comes only once all is taken */
    int64_t began = self->choice.is_on_trial ? dn_now() : 0;
    dn_rendezvous_copy_out(receive, offset, piece, size);
    add_time(&self->times.out_of_queue, size, self->choice.is_on_trial ? dn_now() - began : 0);
}

/* ---- The sender ---- */

void dn_shared_copy_accept(dn_request *send, dn_invitation invitation)
{
    dn_rendezvous_note_match(send, invitation.size);
    send->peers_request_id = invitation.receive;
    shared_copy *self = send->shared_copy = dn_allocate(sizeof *self);
    *self =
        (shared_copy){.request = send,
                      .is_send = true,
                      .share = dn_share_find(dn_request_endpoint(send), invitation.share, invitation.size),
                      .there = invitation.address,
                      .size = invitation.size,
                      .division = invitation.division};
    if (is_by_kernel(self))
        enlist(self, &dn_request_vci(send)->copies_to_write);
    else
        use_queue(self, 0);
}

/* ---- Either ---- */

void dn_shared_copy_credit(dn_request *request, dn_copied copied)
{
    add_time(&request->shared_copy->times.written, copied.size, copied.nanoseconds);
    dn_rendezvous_credit(request, copied.size);
}
