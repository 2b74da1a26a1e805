/* ranks: 3 1 2 4 */
/* machines: 2+1 */
/* stand-in: nojit noipc noimport full gpueach */
/* The random collectives of coll/model.h, with their buffers on the device, on the host, or some on each. */
#include "../coll/model.h"
#include "gpu.h"

typedef enum {
    ALL_PLAIN,
    ALL_ON_DEVICE,
    SENT_FROM_DEVICE,
    RECEIVED_ON_DEVICE,
    ONE_RANK_ON_HOST,
    ANYWHERE,
    ALL_ON_HOST
} placement;

/* All ranks draw the same placement, and each its own kinds within it. */
static memory_kind draw_kind(const trial *t, bool sends)
{
    static const placement placements[] = {ALL_PLAIN,        ALL_PLAIN,        ALL_ON_DEVICE,
                                           ALL_ON_DEVICE,    SENT_FROM_DEVICE, RECEIVED_ON_DEVICE,
                                           ONE_RANK_ON_HOST, ANYWHERE,         ALL_ON_HOST};
    random_state shared = {t->salt}, own = {mix(t, t->group, t->rank, sends, -2)};
    switch (placements[random_next(&shared) % (sizeof placements / sizeof *placements)]) {
    case ALL_PLAIN:
        return PLAIN_MEMORY;
    case ALL_ON_DEVICE:
        return gpu_draw_device_kind(&own);
    case SENT_FROM_DEVICE:
        return sends ? gpu_draw_device_kind(&own) : HOST_MEMORY;
    case RECEIVED_ON_DEVICE:
        return sends ? HOST_MEMORY : gpu_draw_device_kind(&own);
    case ONE_RANK_ON_HOST:
        return t->rank == random_between(&shared, 0, t->size - 1) ? HOST_MEMORY : PLAIN_MEMORY;
    case ANYWHERE:
        return gpu_draw_kind(&own);
    default:
        return HOST_MEMORY;
    }
}

static void *allocate(const trial *t, const side *s)
{
    return gpu_allocate(draw_kind(t, s == &t->send), s->words * sizeof *s->data);
}

int main(int argc, char **argv)
{
    gpu_start();
    MPI_Init(&argc, &argv);
    setting.allocate = allocate;
    setting.write = gpu_write;
    setting.read = gpu_read;
    setting.free = gpu_free;
    setting.batches = 60;
    setting.large_units = 100000;
    run_model(MPI_COMM_WORLD, argc, argv);
    return MPI_Finalize();
}
