#include "progress/source.h"

#include "base/wait.h"

enum {
    VAIN_POLLS_UNTIL_IDLE = 6,  /* by then a wait has said which sources it needs */
    ROUNDS_BETWEEN_CLOCKS = 32, /* reading it takes as long as a round */
    /* Nanoseconds between the polls of an idle source. One of TCP takes 400, which is 2% of the longest. */
    SHORTEST_INTERVAL = 1000,
    LONGEST_INTERVAL = 20 * 1000,
};

typedef struct {
    unsigned vain_polls;
    int interval;
    int64_t due;
} pace;

const dn_source *_Atomic dn_sources[DN_SOURCE_COUNT];
atomic_uint dn_open_sources;
static _Thread_local pace paces[DN_SOURCE_COUNT];

void dn_source_open(dn_source_id id, const dn_source *source)
{
    atomic_store_explicit(&dn_sources[id], source, memory_order_release);
    if (id != DN_SOURCE_QUEUES)
        dn_open_sources |= 1U << id;
}

void dn_source_close(dn_source_id id)
{
    dn_open_sources &= ~(1U << id);
}

void dn_source_expect(dn_source_id id)
{
    paces[id] = (pace){0};
}

/* `now` is 0 if the clock was not read. */
static bool poll_if_due(dn_source_id id, bool is_needed, dn_look look, int64_t now)
{
    pace *own = &paces[id];
    bool is_idle = own->vain_polls == VAIN_POLLS_UNTIL_IDLE;
    if (is_idle && !is_needed && now <= own->due)
        return false;
    if (dn_sources[id]->poll(look)) {
        *own = (pace){0};
        return true;
    }
    if (!is_idle) {
        own->vain_polls++;
    } else if (now) {
        own->interval = dn_min(dn_max(2 * own->interval, SHORTEST_INTERVAL), LONGEST_INTERVAL);
        own->due = now + own->interval;
    }
    return false;
}

bool dn_sources_poll(unsigned needed, dn_look look, bool was_away)
{
    static _Thread_local unsigned rounds;
    if (dn_unlikely(dn_burst_is(DN_BURST_IS_TIMED))) /* after any round, the helper may ignore its reminder */
        dn_sources_flush();
    int64_t now = was_away || ++rounds % ROUNDS_BETWEEN_CLOCKS == 0 ? dn_now() : 0;
    bool moved = false;
    for (dn_source_id id = DN_SOURCE_QUEUES + 1; id < DN_SOURCE_COUNT; id++)
        if (atomic_load_explicit(&dn_open_sources, memory_order_acquire) & 1U << id)
            moved |= poll_if_due(id, moved || needed & 1U << id, look, now);
    return moved;
}

bool dn_sources_have_work(void)
{
    unsigned open = dn_open_sources | 1U << DN_SOURCE_QUEUES;
    for (dn_source_id id = 0; id < DN_SOURCE_COUNT; id++)
        if (open & 1U << id && (!dn_sources[id]->has_work || dn_sources[id]->has_work()))
            return true;
    return false;
}
