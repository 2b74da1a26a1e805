/* A block that must travel d ranks ahead is kept at index d all the way. In round k it moves by the k-th
 * digit of d, written in the radix r. Cost: log_r p rounds, each with r - 1 messages and up to n bytes. So a
 * rank has few peers and messages, but moves its data several times, which pays only for small blocks. */
#include "coll/algorithms/algorithms.h"
#include "memory/copy.h"

typedef struct {
    dn_step step;
    dn_row blocks;
    char *packed;
    size_t block; /* its size when packed */
    int rank, size;
    bool packs;
} rotation;

static dn_hook_state rotate(dn_schedule *schedule, dn_step *step)
{
    const rotation *self = (const rotation *)step;
    for (int i = 0; i < self->size; i++) {
        dn_buffer packed = dn_bytes(self->packed + (size_t)i * self->block, self->block);
        dn_buffer own =
            dn_row_block(&self->blocks, (self->rank + (self->packs ? i : self->size - i)) % self->size);
        dn_schedule_copy_now(schedule, self->packs ? &own : &packed, self->packs ? &packed : &own);
    }
    return DN_HOOK_DONE;
}

static void add_rotation(dn_schedule *schedule, const dn_row *blocks, char *packed, size_t block, bool packs)
{
    rotation *self = dn_schedule_add(schedule, rotate, sizeof *self);
    *self = (rotation){self->step, *blocks, packed, block, schedule->rank, schedule->size, packs};
    dn_schedule_hold(schedule, blocks->first.type);
}

/* The blocks whose index has a certain digit lie in runs, of `run` bytes and `period` apart. */
typedef struct {
    dn_step step;
    char *first, *message;
    size_t run, period, length; /* `length` is from `first` to the end of all blocks */
    bool outward;
} run_copy;

static dn_hook_state copy_runs(dn_schedule *schedule, dn_step *step)
{
    (void)schedule;
    const run_copy *self = (const run_copy *)step;
    char *message = self->message;
    for (size_t start = 0; start < self->length; start += self->period, message += self->run) {
        char *run = self->first + start;
        dn_copy(self->outward ? message : run, self->outward ? run : message,
                dn_min(self->run, self->length - start));
    }
    return DN_HOOK_DONE;
}

/* For the blocks whose digit of `weight` is not 0, in the order of that digit: copies them to or from
 * `messages`, and with `incoming` also exchanges them. */
static void pass_digits(dn_schedule *schedule, dn_buffer packed, size_t weight, size_t radix, char *messages,
                        char *incoming)
{
    size_t size = (size_t)schedule->size, block = (size_t)packed.count / size, offset = 0;
    for (size_t distance = weight; distance < dn_min(size, weight * radix); distance += weight) {
        size_t period = weight * radix, after = size - distance;
        size_t bytes = (after / period * weight + dn_min(after % period, weight)) * block;
        run_copy *copy = dn_schedule_add(schedule, copy_runs, sizeof *copy);
        *copy = (run_copy){copy->step,        (char *)packed.base + distance * block,
                           messages + offset, weight * block,
                           period * block,    after * block,
                           incoming != NULL};
        if (incoming) {
            dn_schedule_receive(schedule, dn_bytes(incoming + offset, bytes),
                                dn_schedule_ahead(schedule, -(int)distance));
            dn_schedule_send(schedule, dn_bytes(messages + offset, bytes),
                             dn_schedule_ahead(schedule, (int)distance));
        }
        offset += bytes;
    }
    dn_schedule_wait(schedule);
}

void dn_bruck_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive, int radix)
{
    size_t block = dn_buffer_size(&send->first), size = (size_t)schedule->size;
    dn_buffer packed = dn_schedule_bytes(schedule, (dn_count)(size * block));
    char *outgoing = dn_schedule_allocate(schedule, size * block);
    char *incoming = dn_schedule_allocate(schedule, size * block);
    add_rotation(schedule, send, packed.base, block, true);
    for (size_t weight = 1; weight < size; weight *= (size_t)radix) {
        pass_digits(schedule, packed, weight, (size_t)radix, outgoing, incoming);
        pass_digits(schedule, packed, weight, (size_t)radix, incoming, NULL);
    }
    add_rotation(schedule, receive, packed.base, block, false);
}
