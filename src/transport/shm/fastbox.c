#include "transport/shm/fastbox.h"

enum {
    MOST_FASTBOXES_POLLED = 16, /* by one reader on one VCI */

    /* A peer that has been sent this many packets is likely to be sent many more. A reader takes some tens of
     * microseconds to map a fastbox, so the number doubles each time that an endpoint gets a different one.
     */
    PACKETS_BEFORE_FASTBOX = 64,
    MOST_DOUBLINGS = 6,
};

typedef struct {
    _Alignas(DN_APART) dn_list fastboxes;
    int count;
    uint64_t searches; /* which serve as a clock */
} fastbox_pool;

static fastbox_pool pools[DN_VCIS];
static dn_fastbox fastboxes[DN_MOST_FASTBOXES];
static atomic_int common_fastboxes_taken;

/* -1 if the VCI can have no more. */
static int take_number(unsigned vci)
{
    const dn_shm_layout *layout = dn_this_job->layout;
    if (pools[vci].count < layout->vci_fastboxes)
        return (int)vci * layout->vci_fastboxes + pools[vci].count;
    for (int taken = common_fastboxes_taken; taken < layout->common_fastboxes;)
        if (atomic_compare_exchange_weak(&common_fastboxes_taken, &taken, taken + 1))
            return layout->vcis * layout->vci_fastboxes + taken;
    return -1;
}

static dn_fastbox *add_fastbox(unsigned vci)
{
    int number = take_number(vci);
    if (number < 0)
        return NULL;
    dn_fastbox *fastbox = &fastboxes[number];
    *fastbox = (dn_fastbox){.queue = dn_fastbox_map(dn_peer_place(dn_this_peer), number), .number = number};
    dn_populate(fastbox->queue, sizeof *fastbox->queue);
    dn_list_append(&pools[vci].fastboxes, &fastbox->link);
    pools[vci].count++;
    return fastbox;
}

static void note_activity(fastbox_pool *pool)
{
    pool->searches++;
    dn_list_each (link, &pool->fastboxes) {
        dn_fastbox *fastbox = dn_container_of(link, dn_fastbox, link);
        if (fastbox->user && fastbox->user->slots_taken != fastbox->last_seen) {
            fastbox->last_seen = fastbox->user->slots_taken;
            fastbox->busy_at = pool->searches;
        }
    }
}

/* One that has no user, or that has had no packet since the search `since`. */
static dn_fastbox *take_back_fastbox(const fastbox_pool *pool, uint64_t since)
{
    dn_list_each (link, &pool->fastboxes) {
        dn_fastbox *fastbox = dn_container_of(link, dn_fastbox, link);
        if (!fastbox->user || (fastbox->busy_at <= since && dn_fastbox_try_to_leave(fastbox->user)))
            return fastbox;
    }
    return NULL;
}

/* The shared queue may have no room for the switch. The next search then gives this fastbox again. */
static void remember_choice(dn_endpoint *endpoint, dn_fastbox *fastbox)
{
    if (endpoint->latest_fastbox && endpoint->latest_fastbox != fastbox &&
        endpoint->doublings < MOST_DOUBLINGS)
        endpoint->doublings++;
    endpoint->latest_fastbox = fastbox;
}

dn_fastbox *dn_fastbox_find_for(dn_endpoint *endpoint)
{
    /* Other jobs come and go, and take their endpoints with them. */
    if (endpoint->peer->job != dn_this_job || ++endpoint->packets_since_search <= PACKETS_BEFORE_FASTBOX
                                                                                      << endpoint->doublings)
        return NULL;
    fastbox_pool *pool = &pools[endpoint->vci];
    uint64_t previous_search = endpoint->latest_search;
    note_activity(pool);
    endpoint->latest_search = pool->searches;
    endpoint->packets_since_search = 0;
    if (endpoint->shared_queue->fastboxes_polled >= MOST_FASTBOXES_POLLED)
        return NULL;
    if (endpoint->latest_fastbox && !endpoint->latest_fastbox->user)
        return endpoint->latest_fastbox;
    dn_fastbox *fastbox = add_fastbox(endpoint->vci);
    if (!fastbox)
        fastbox = take_back_fastbox(pool, previous_search);
    if (fastbox)
        remember_choice(endpoint, fastbox);
    return fastbox;
}

uint64_t dn_fastbox_next_start(const dn_fastbox *fastbox)
{
    return fastbox->queue->slots_freed + 1;
}

void dn_fastbox_enter(dn_endpoint *endpoint, dn_fastbox *fastbox)
{
    endpoint->shared_queue->fastboxes_polled++; /* until the reader has counted it */
    fastbox->user = endpoint;
    dn_queue *queue = endpoint->queue = fastbox->queue;
    /* The new reader writes nothing here before the first packet, and the old one has finished. */
    queue->slots_freed = endpoint->slots_taken = endpoint->slots_freed = dn_fastbox_next_start(fastbox);
    endpoint->bytes_taken = endpoint->bytes_freed = queue->bytes_freed;
}

bool dn_fastbox_try_to_leave(dn_endpoint *endpoint)
{
    /* Acquire: pairs with dn_reader_consume. */
    if (atomic_load_explicit(&endpoint->queue->slots_freed, memory_order_acquire) != endpoint->slots_taken)
        return false;
    endpoint->latest_fastbox->user = NULL;
    endpoint->latest_search = 0;
    endpoint->queue = endpoint->shared_queue;
    return true;
}
