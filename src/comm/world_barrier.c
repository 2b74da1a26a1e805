#include "comm/world_barrier.h"

#include "base/error.h"
#include "boot/boot.h"
#include "coll/coll.h"
#include "coll/fingerprint.h"
#include "progress/progress.h"

enum { OF_INIT, OF_FINALIZE };

/* ---- Across nodes ---- */

/* MPI_Init prefers this, since it opens no connection between ranks that may never talk. */
static int meet_at_launcher(void)
{
    enum { MILLISECONDS_BETWEEN_POLLS = 5 }; /* for what a session may have under way */
    dn_try(dn_boot_enter_barrier());
    while (!dn_boot_await_barrier(MILLISECONDS_BETWEEN_POLLS))
        dn_progress_poll();
    return MPI_SUCCESS;
}

/* It has a context of its own, so that it cannot match a collective that others have called and this rank has
 * not. */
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

/* ---- On one node ----
 *
 * The places form a tree, with a counter at each for itself and its children. Whoever completes a counter
 * goes on to the parent's, and the barrier is open when the root's is complete. Then parents wake their
 * children.
 */

/* One level serves 17 ranks and two serve 273. A wake-up at each level costs more than 16 increments do. */
enum { ROOT = 0, FAN_OUT = 16 };

/* The root's counter has these above its count. */
enum { ENTERED = 1 << 8, FLAG = ENTERED << 1, DISMISSED = FLAG << 1 };

/* This makes no peer. */
static dn_control_block *control_block_at(int place)
{
    return &dn_this_job->control_blocks[place];
}

static _Atomic uint32_t *counter_at(int place, int number)
{
    return &control_block_at(place)->barriers[number];
}

static int first_child(int place)
{
    return dn_min(place * FAN_OUT + 1, dn_local_count);
}

static int child_count(int place)
{
    return first_child(place + 1) - first_child(place);
}

static bool is_complete(int place, uint32_t counter)
{
    return (int)(counter % ENTERED) == 1 + child_count(place);
}

static bool is_open(uint32_t root)
{
    return is_complete(ROOT, root) || root & DISMISSED;
}

static void wake(int first, int count)
{
    for (int place = first; place < first + count; place++)
        dn_doorbell_ring(&control_block_at(place)->doorbell);
}

/* The last rank to come wakes the root's children itself, which saves a level. */
static void arrive(int place, int number)
{
    for (; is_complete(place, ++*counter_at(place, number)); place = (place - 1) / FAN_OUT)
        if (place == ROOT) {
            wake(ROOT, 1 + child_count(ROOT));
            return;
        }
}

/* Follows incomplete counters down to a rank that has not come. */
static DN_COLD dn_wait_reason reason_of(int number)
{
    int place = ROOT;
    while (control_block_at(place)->barriers_entered > number && child_count(place) > 0) {
        int child = first_child(place), last = child + child_count(place) - 1;
        while (child < last && is_complete(child, *counter_at(child, number)))
            child++;
        place = child;
    }
    return dn_reason_collective(dn_local_peer(place), DN_BARRIER, dn_world);
}

static int meet_in_memory(int number, bool *flag)
{
    /* All ranks watch the root's counter, so it is written only if that changes it. */
    _Atomic uint32_t *root = counter_at(ROOT, number);
    uint32_t marks = ENTERED | (*flag ? FLAG : 0);
    if ((*root & marks) != marks)
        *root |= marks;

    int place = dn_peer_place(dn_this_peer);
    arrive(place, number);
    dn_try(dn_wait_for(reason_of(number), is_open(*root)));
    if (place != ROOT)
        wake(first_child(place), child_count(place));
    *flag = (*root & (FLAG | DISMISSED)) == FLAG;
    return MPI_SUCCESS;
}

int dn_world_barrier(bool *flag)
{
    int number = dn_this_peer->control_block->barriers_entered++;
    if (!dn_multi_node)
        return meet_in_memory(number, flag);
    return number == OF_INIT && dn_boot_has_barrier() ? meet_at_launcher() : meet_by_messages(number, flag);
}

/* ---- Dismissal ---- */

bool dn_world_barrier_holds_any(void)
{
    uint32_t root = *counter_at(ROOT, OF_FINALIZE);
    return root & ENTERED && !is_open(root);
}

bool dn_world_barrier_holds(dn_name process)
{
    return dn_world_barrier_holds_any() && dn_name_is_in_this_job(process) &&
           dn_name_rank(process) < dn_local_count &&
           control_block_at(dn_name_rank(process))->barriers_entered > OF_FINALIZE;
}

void dn_world_barrier_dismiss(void)
{
    /* Not once it is open, so that all ranks leave it knowing the same. */
    _Atomic uint32_t *root = counter_at(ROOT, OF_FINALIZE);
    for (uint32_t seen = *root;
         !is_open(seen) && !atomic_compare_exchange_weak(root, &seen, seen | DISMISSED);)
        continue;
    wake(ROOT, dn_local_count); /* a parent that has not come would not wake its children */
}

bool dn_world_barrier_was_dismissed(void)
{
    return *counter_at(ROOT, OF_FINALIZE) & DISMISSED;
}
