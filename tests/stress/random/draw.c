/* Random choices that several steps make. */
#include "stress.h"

bool one_in(random_state *random, int chances)
{
    return random_between(random, 1, chances) == 1;
}

uint64_t mix(uint64_t first, uint64_t second)
{
    random_state random = {first};
    random.seed = random_next(&random) ^ second;
    return random_next(&random);
}

void come_late(actor *actor, int chances)
{
    if (one_in(&actor->whim, chances))
        usleep(random_between(&actor->whim, 0, 2000));
}

int draw_width(random_state *random)
{
    return 1 << random_between(random, 0, 3);
}

int draw_size(random_state *random, int most)
{
    if (one_in(random, 16))
        return 0;
    int bits = one_in(random, 4) ? (one_in(random, 4) ? 25 : 17) : 12;
    while (bits > 0 && 1 << bits > most)
        bits--;
    int power = 1 << random_between(random, bits > 17 ? 16 : 0, bits);
    int reach = one_in(random, 2) ? power / 2 : one_in(random, 2) ? 1 : 72;
    return abs(power + random_between(random, -reach, reach));
}

/* These numbers are apart from the others, so that a seed gives the same program with a device and without.
 */
static _Thread_local uint64_t memory_draws;

void restart_memory_kinds(uint64_t seed)
{
    memory_draws = seed;
}

memory_kind draw_memory_kind(size_t size)
{
    random_state random = {mix(mix(world_rank, memory_draws++), size)};
    if (random_between(&random, 1, 100) > device_percent)
        return HOST_MEMORY;
    /* A flood has thousands of short buffers, and a real driver is slow to map or pin each. */
    if (size < 32 << 10 && !one_in(&random, 8))
        return one_in(&random, 2) ? PLAIN_MEMORY : POOLED_MEMORY;
    return one_in(&random, 12) ? PINNED_MEMORY : gpu_draw_device_kind(&random);
}

void *allocate_anywhere(size_t size)
{
    return gpu_allocate(draw_memory_kind(size), size);
}

int scatter_blocks(random_state *random, int count, const int *lengths, int *displacements)
{
    int first = random_between(random, 0, count - 1), direction = one_in(random, 3) ? count - 1 : 1;
    int widest_gap = random_between(random, 0, 2), end = 0;
    for (int i = 0; i < count; i++) {
        int block = (first + i * direction) % count;
        displacements[block] = end + random_between(random, 0, widest_gap);
        end = displacements[block] + lengths[block];
    }
    return end;
}
