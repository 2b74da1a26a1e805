#include "comm/world_barrier.h"

#include "base/error.h"
#include "boot/boot.h"
#include "coll/coll.h"
#include "coll/fingerprint.h"
#include "progress/progress.h"

enum { OF_INIT, OF_FINALIZE };

/* A barrier's word counts the ranks that have come, below these bits. */
enum { FLAG = 1 << (DN_RANK_BITS + 1), DISMISSED = FLAG << 1 };

/* So that the network's connections are still opened only between ranks that talk. */
static int meet_at_launcher(void)
{
    enum { MILLISECONDS_BETWEEN_POLLS = 5 }; /* for what a session may have under way */
    dn_try(dn_boot_enter_barrier());
    while (!dn_boot_await_barrier(MILLISECONDS_BETWEEN_POLLS))
        dn_progress_poll();
    return MPI_SUCCESS;
}

/* It has a context of its own, or it would pair up with a collective that this rank has left out. */
static int meet_by_messages(int number, bool *flag)
{
    dn_comm *world =
        dn_comm_alias(dn_world, dn_context_derive(dn_context_derive(dn_world->context, 0), number));
    dn_scope_set_name(&world->scope, "MPI_COMM_WORLD");
    dn_buffer data = {flag, 1, dn_type_predefined(MPI_C_BOOL)};
    int code = dn_allreduce(MPI_IN_PLACE, &data, &dn_predefined_ops[DN_OP_LOR], world, DN_BLOCKING);
    dn_comm_release(world);
    return code;
}

static _Atomic uint32_t *word_of(int number)
{
    return &dn_local_peer(0)->control_block->barriers[number];
}

static bool is_open(uint32_t word)
{
    return word % FLAG == (uint32_t)dn_local_count || word & DISMISSED;
}

static void wake_all(void)
{
    for (int place = 0; place < dn_local_count; place++)
        dn_peer_wake(dn_local_peer(place));
}

static DN_COLD dn_wait_reason reason_of(int number)
{
    int place = 0;
    while (place < dn_local_count - 1 && dn_local_peer(place)->control_block->barriers_entered > number)
        place++;
    return dn_reason_collective(dn_local_peer(place), DN_BARRIER, dn_world);
}

int dn_world_barrier(bool *flag)
{
    int number = dn_this_peer->control_block->barriers_entered++;
    if (dn_multi_node)
        return number == OF_INIT ? meet_at_launcher() : meet_by_messages(number, flag);

    _Atomic uint32_t *word = word_of(number);
    if (*flag)
        *word |= FLAG;
    if (is_open(++*word))
        wake_all();
    dn_wait_for(reason_of(number), is_open(*word));
    *flag = (*word & (FLAG | DISMISSED)) == FLAG;
    return MPI_SUCCESS;
}

bool dn_world_barrier_holds_any(void)
{
    uint32_t word = *word_of(OF_FINALIZE);
    return word != 0 && !is_open(word);
}

bool dn_world_barrier_holds(dn_name process)
{
    return dn_world_barrier_holds_any() && dn_name_job(process) == dn_name_job(dn_this_peer->name) &&
           dn_name_rank(process) < dn_local_count &&
           dn_world_peer(dn_name_rank(process))->control_block->barriers_entered > OF_FINALIZE;
}

void dn_world_barrier_dismiss(void)
{
    /* Not once it is open, so that all ranks leave it knowing the same. */
    _Atomic uint32_t *word = word_of(OF_FINALIZE);
    for (uint32_t seen = *word;
         !is_open(seen) && !atomic_compare_exchange_weak(word, &seen, seen | DISMISSED);)
        continue;
    wake_all();
}

bool dn_world_barrier_was_dismissed(void)
{
    return *word_of(OF_FINALIZE) & DISMISSED;
}
