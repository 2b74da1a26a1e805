/* Collectives that move blocks of data from rank to rank. */
#include "collectives.h"
#include "stress.h"

/* The sending or the receiving half of the arguments. It has no blocks where it is not significant. */
typedef struct {
    int blocks;
    int ranks[MOST_RANKS]; /* in the world, at the other end of each block */
    void *origin;
    MPI_Datatype type, *types;
    int *counts, *displacements, *byte_displacements;
} half;

typedef struct {
    collective base;
    kind kind;
    int width, unit; /* a block is a number of units, in bytes */
    uint64_t sizes_key;
    bool is_in_place;
    half out, in;
} move;

static int block_size(const move *it, int from, int to)
{
    if (!kinds[it->kind].varies)
        return it->unit;
    int pair = kinds[it->kind].same_for_all ? from : it->is_in_place ? from + to : from * MOST_RANKS + to;
    return it->unit * (int)(mix(it->sizes_key, pair) % 4);
}

static uint64_t block_key(const move *it, uint64_t key, int from, int to)
{
    return mix(key, kinds[it->kind].same_for_all ? from : from * MOST_RANKS + to);
}

static void list_ranks(const move *it, half *half, bool only_root_has_it, bool only_root_is_reached)
{
    const collective *base = &it->base;
    bool is_root = base->root_rank == world_rank;
    if (only_root_has_it && !is_root)
        return;
    if (only_root_is_reached) {
        half->blocks = !base->team->is_inter || base->root >= 0;
        half->ranks[0] = base->root_rank;
    } else {
        half->blocks = base->team->peer_count;
        memcpy(half->ranks, base->team->peers, sizeof half->ranks);
    }
}

static void lay_blocks(move *it, half *half, buffer *buffer)
{
    if (half->blocks == 0)
        return;
    random_state *whim = &it->base.actor->whim;
    shape shape = shape_dividing(whim, it->width, it->unit / it->width);
    int room = 0;
    for (int i = 0; i < half->blocks; i++) {
        int size = half == &it->out ? block_size(it, world_rank, half->ranks[i])
                                    : block_size(it, half->ranks[i], world_rank);
        half->counts[i] = size / shape.size;
        half->displacements[i] = room;
        room += half->counts[i];
    }
    if (kinds[it->kind].varies && half->blocks > 1)
        room = scatter_blocks(whim, half->blocks, half->counts, half->displacements);
    for (int i = 0; i < half->blocks; i++) {
        half->types[i] = shape.type;
        half->byte_displacements[i] = (int)(half->displacements[i] * shape.extent);
    }
    *buffer = buffer_new(shape, room);
    half->origin = buffer->origin;
    half->type = shape.type;
}

static void load(collective *base, uint64_t key)
{
    move *it = (move *)base;
    operation *operation = base->operation;
    for (int i = 0; i < it->out.blocks; i++) {
        int to = it->out.ranks[i];
        buffer_load_contents(&operation->sent, it->out.displacements[i], block_key(it, key, world_rank, to),
                             block_size(it, world_rank, to));
    }
    for (int i = 0; i < it->in.blocks; i++) {
        int from = it->in.ranks[i], size = block_size(it, from, world_rank), item = it->in.displacements[i];
        if (it->out.origin == MPI_IN_PLACE && (from == world_rank || !kinds[it->kind].same_for_all))
            buffer_load_contents(&operation->received, item, block_key(it, key, world_rank, from), size);
        buffer_expect_contents(&operation->received, item, block_key(it, key, from, world_rank), size);
    }
}

static void call(collective *base)
{
    move *it = (move *)base;
    const half *out = &it->out, *in = &it->in, *either = out->blocks > 0 ? out : in;
    MPI_Comm comm = base->team->comm;
#define EVEN(half) (half)->origin, (half)->counts[0], (half)->type
#define VARYING(half) (half)->origin, (half)->counts, (half)->displacements, (half)->type
#define TYPED(half) (half)->origin, (half)->counts, (half)->byte_displacements, (half)->types
    switch (it->kind) {
    case BARRIER:
        CALL_COLLECTIVE(base, Barrier, barrier, comm);
        break;
    case BCAST:
        CALL_COLLECTIVE(base, Bcast, bcast, EVEN(either), base->root, comm);
        break;
    case GATHER:
        CALL_COLLECTIVE(base, Gather, gather, EVEN(out), EVEN(in), base->root, comm);
        break;
    case GATHERV:
        CALL_COLLECTIVE(base, Gatherv, gatherv, EVEN(out), VARYING(in), base->root, comm);
        break;
    case SCATTER:
        CALL_COLLECTIVE(base, Scatter, scatter, EVEN(out), EVEN(in), base->root, comm);
        break;
    case SCATTERV:
        CALL_COLLECTIVE(base, Scatterv, scatterv, VARYING(out), EVEN(in), base->root, comm);
        break;
    case ALLGATHER:
        CALL_COLLECTIVE(base, Allgather, allgather, EVEN(out), EVEN(in), comm);
        break;
    case ALLGATHERV:
        CALL_COLLECTIVE(base, Allgatherv, allgatherv, EVEN(out), VARYING(in), comm);
        break;
    case ALLTOALL:
        CALL_COLLECTIVE(base, Alltoall, alltoall, EVEN(out), EVEN(in), comm);
        break;
    case ALLTOALLV:
        CALL_COLLECTIVE(base, Alltoallv, alltoallv, VARYING(out), VARYING(in), comm);
        break;
    default:
        CALL_COLLECTIVE(base, Alltoallw, alltoallw, TYPED(out), TYPED(in), comm);
        break;
    }
    if (one_in(&base->actor->whim, 4)) {
        shape_free_type(&base->operation->sent.shape);
        shape_free_type(&base->operation->received.shape);
    }
}

static void make_arrays(move *it)
{
    int length = it->base.team->peer_count;
    int *arrays = it->base.operation->arrays =
        memset(allocate(6 * length * sizeof(int)), 0, 6 * length * sizeof(int));
    MPI_Datatype *types = it->base.operation->types = allocate(2 * length * sizeof(MPI_Datatype));
    for (int i = 0; i < 2; i++, arrays += 3 * length, types += length)
        *(i == 0 ? &it->out : &it->in) = (half){.type = MPI_BYTE,
                                                .types = types,
                                                .counts = arrays,
                                                .displacements = arrays + length,
                                                .byte_displacements = arrays + 2 * length};
}

static collective *prepare(actor *actor, team *team, int most_size)
{
    random_state *plan = &actor->plan;
    move *it = allocate(sizeof *it);
    it->base = collective_draw(actor, team);
    it->kind = one_in(plan, 8) ? BCAST : random_between(plan, BARRIER, ALLTOALLW);
    it->width = draw_width(plan);
    int sharers = it->kind == BCAST ? 1 : (team->size + team->peer_count) / 2;
    it->unit = draw_size(plan, most_size / sharers) / it->width * it->width;
    it->sizes_key = random_next(plan);
    it->is_in_place = one_in(plan, 3) && !team->is_inter;
    it->base.load = load;
    it->base.call = call;
    it->base.operation->name = kinds[it->kind].name;
    make_arrays(it);
    if (it->kind == BARRIER)
        return &it->base;

    bool from_root = kinds[it->kind].from_root, to_root = kinds[it->kind].to_root;
    bool is_root = it->base.root_rank == world_rank;
    list_ranks(it, &it->out, from_root, to_root);
    list_ranks(it, &it->in, to_root, from_root);
    if (kinds[it->kind].same_for_all && it->out.blocks > 1)
        it->out.blocks = 1;
    if ((it->kind == BCAST && is_root) || (it->is_in_place && (is_root || !(from_root || to_root)))) {
        half *spared = from_root ? &it->in : &it->out;
        spared->blocks = 0;
        spared->origin = MPI_IN_PLACE;
    }
    lay_blocks(it, &it->out, &it->base.operation->sent);
    lay_blocks(it, &it->in, &it->base.operation->received);
    return &it->base;
}

void step_moves(actor *actor, team *team)
{
    run_series(actor, team, prepare);
}
