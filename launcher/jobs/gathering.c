/* jobs/gathering.c: holds a job's frames until they are complete, and passes them on. */
#include "jobs/gathering.h"

#include "hosts/hosts.h"
#include "support/allocate.h"
#include "support/bytes.h"
#include "support/events.h"
#include "tunnels/tree.h"
#include "tunnels/upstream.h"

#include <stdlib.h>

enum {
    HURRIED_DELAY = 10, /* milliseconds, in which ranks that start together still share a frame */
    MOST_HELD = 1 << 24 /* bytes of addresses in a frame */
};

/* The addresses of a world, until all have passed. */
typedef struct {
    dn_list_link link;
    int world;
    int count, passed; /* in `lines`, and before them */
    byte_queue lines;
} address_batch;

typedef struct {
    dn_list_link link;
    int key;
    bool has_started, is_hurried;
    int *branches, branch_count;
    int hosts, ranks; /* of the job, here and below */
    int hosts_started;
    long long in_barrier;
    byte_queue started, joined;
    dn_list batches;
    timer delay;
} gathering;

static dn_list gatherings;

static gathering *find(int key)
{
    dn_list_each (link, &gatherings)
        if (dn_container_of(link, gathering, link)->key == key)
            return dn_container_of(link, gathering, link);
    return NULL;
}

void gathering_create(int key)
{
    gathering *self = allocate(1, sizeof *self);
    self->key = key;
    dn_list_prepend(&gatherings, &self->link);
}

static void free_batch(gathering *self, address_batch *batch)
{
    dn_list_remove(&self->batches, &batch->link);
    bytes_clear(&batch->lines);
    free(batch);
}

void gathering_free(int key)
{
    gathering *self = find(key);

    if (!self)
        return;
    dn_list_remove(&gatherings, &self->link);
    timer_stop(&self->delay);
    dn_list_each (link, &self->batches)
        free_batch(self, dn_container_of(link, address_batch, link));
    bytes_clear(&self->started);
    bytes_clear(&self->joined);
    free(self->branches);
    free(self);
}

void gathering_send_down(frame head, const void *payload, size_t size)
{
    const gathering *self = find(head.job);

    head.host = HOSTS_OF_JOB;
    for (int i = 0; self && i < self->branch_count; i++)
        tree_send_towards(self->branches[i], head, payload, size);
}

static void pass_on(frame head, byte_queue *held)
{
    if (bytes_length(held) > 0)
        (is_agent() ? upstream_send : gathering_send_down)(head, held->bytes, held->end);
    bytes_clear(held);
}

/* In this order, mpiexec hears of a rank before it hears from it. */
static void flush(void *subject)
{
    gathering *self = subject;

    timer_stop(&self->delay);
    if (!self->has_started)
        return;
    pass_on((frame){FRAME_STARTED, self->key}, &self->started);
    pass_on((frame){FRAME_JOINED, self->key}, &self->joined);
    dn_list_each (link, &self->batches) {
        address_batch *batch = dn_container_of(link, address_batch, link);
        pass_on((frame){FRAME_ADDRESSES, self->key, batch->count, batch->world}, &batch->lines);
        batch->passed += batch->count;
        batch->count = 0;
        if (batch->passed >= self->ranks)
            free_batch(self, batch);
    }
}

void gathering_flush(int key)
{
    if (find(key))
        flush(find(key));
}

void gathering_send_up(frame head, const void *payload, size_t size)
{
    gathering_flush(head.job);
    upstream_send(head, payload, size);
}

static void count_below(gathering *self, const int host_numbers[], int ranks)
{
    enum { HAS_RANKS = 1, IS_BRANCH = 2 };
    char *marks = allocate(MAX_HOSTS, 1);

    for (int i = 0; i < ranks; i++) {
        int place = host_numbers[i], branch = tree_branch_of(place);
        if (is_agent() && branch < 0 && place != upstream_host())
            continue;
        self->ranks++;
        self->hosts += !(marks[place] & HAS_RANKS);
        marks[place] |= HAS_RANKS;
        if (branch < 0 || marks[branch] & IS_BRANCH)
            continue;
        marks[branch] |= IS_BRANCH;
        self->branches = grow(self->branches, self->branch_count, sizeof(int));
        self->branches[self->branch_count++] = branch;
    }
    free(marks);
}

/* mpiexec's own ranks have been running while it reached the hosts, and may have hurried the job. */
void gathering_start(int key, const int host_numbers[], int ranks, const char *spec, size_t size)
{
    gathering *self = find(key);

    count_below(self, host_numbers, ranks);
    self->has_started = true;
    gathering_send_down((frame){FRAME_START, key}, spec, size);
    if (self->is_hurried) {
        gathering_send_down((frame){FRAME_HURRY, key}, NULL, 0);
        flush(self);
    }
}

static address_batch *batch_of(gathering *self, int world)
{
    dn_list_each (link, &self->batches)
        if (dn_container_of(link, address_batch, link)->world == world)
            return dn_container_of(link, address_batch, link);
    address_batch *batch = allocate(1, sizeof *batch);
    batch->world = world;
    dn_list_append(&self->batches, &batch->link);
    return batch;
}

static void hold_addresses(gathering *self, frame head, const char *lines, size_t size)
{
    address_batch *batch = batch_of(self, head.value);

    bytes_append(&batch->lines, lines, size);
    batch->count += dn_min(dn_max(head.rank, 0), MAX_RANKS);
    if (batch->passed + batch->count >= self->ranks || bytes_length(&batch->lines) >= MOST_HELD)
        flush(self);
}

static void hold_starts(gathering *self, const void *hosts, size_t size)
{
    bytes_append(&self->started, hosts, size);
    self->hosts_started += (int)(size / sizeof(int32_t));
    if (self->hosts_started >= self->hosts)
        pass_on((frame){FRAME_STARTED, self->key}, &self->started);
}

/* Joins go up with whatever follows them. */
void gathering_add(frame head, const void *payload, size_t size)
{
    gathering *self = find(head.job);

    if (!self)
        return;
    if (self->is_hurried && self->delay.due == 0)
        timer_start(&self->delay, HURRIED_DELAY, (callback){flush, self});
    if (head.kind == FRAME_STARTED)
        hold_starts(self, payload, size);
    else if (head.kind == FRAME_JOINED)
        bytes_append(&self->joined, payload, size);
    else
        hold_addresses(self, head, payload, size);
}

/* No rank leaves a barrier before all have entered, so no hurry could help it. */
bool gathering_enter_barrier(int key, int ranks)
{
    gathering *self = find(key);

    if (!self || (self->in_barrier += ranks) < self->ranks || !self->has_started)
        return false;
    self->in_barrier = 0;
    if (is_agent())
        gathering_send_up((frame){FRAME_BARRIER, key, .value = self->ranks}, NULL, 0);
    return !is_agent();
}

void gathering_obey_hurry(int key)
{
    gathering *self = find(key);

    if (!self)
        return;
    self->is_hurried = true;
    flush(self);
}

void gathering_hurry(int key)
{
    if (!find(key) || find(key)->is_hurried)
        return;
    (is_agent() ? upstream_send : gathering_send_down)((frame){FRAME_HURRY, key}, NULL, 0);
    gathering_obey_hurry(key);
}
