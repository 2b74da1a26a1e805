/* Reductions of integers: by predefined operations, and on derived types by one that does not commute. */
#include "collectives.h"
#include "stress.h"

#include <pthread.h>

typedef enum { SUM, MAXIMUM, EXCLUSIVE_OR, COMPOSITION } rule;

typedef struct {
    collective base;
    kind kind;
    rule rule;
    bool is_in_place;
    int count;        /* the items that a rank gives */
    int first, kept;  /* the items of the result that this rank gets */
    int contributors; /* the first so many peers make that result */
} reduction;

/* In a composition, the halves of an integer are the a and b of a function ax + b. */
static inline uint64_t combine(rule rule, int width, uint64_t left, uint64_t right)
{
    int half = width * 4;
    uint64_t mask = ((uint64_t)1 << half) - 1;
    switch (rule) {
    case SUM:
        return left + right;
    case MAXIMUM:
        return left > right ? left : right;
    case EXCLUSIVE_OR:
        return left ^ right;
    default:
        return (left >> half) * (right >> half) << half | (((left >> half) * right + left) & mask);
    }
}

static void combine_all(rule rule, int width, const void *left, void *right, size_t size)
{
#define COMBINE_AS(type)                                                      \
    for (size_t i = 0; width == sizeof(type) && i < size / sizeof(type); i++) \
    ((type *)right)[i] = (type)combine(rule, sizeof(type), ((const type *)left)[i], ((type *)right)[i])
    COMBINE_AS(uint8_t);
    COMBINE_AS(uint16_t);
    COMBINE_AS(uint32_t);
    COMBINE_AS(uint64_t);
}

static int shape_key;

static void make_shape_key(void)
{
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &shape_key, NULL);
}

static void compose(void *left, void *right, int *count, MPI_Datatype *type)
{
    const shape *shape;
    int is_derived, width;
    MPI_Type_get_attr(*type, shape_key, &shape, &is_derived);
    if (!is_derived) {
        MPI_Type_size(*type, &width);
        combine_all(COMPOSITION, width, left, right, (size_t)*count * width);
        return;
    }
    for (int item = 0; item < *count; item++)
        for (int i = 0; i < shape->run_count; i++) {
            MPI_Aint offset = item * shape->extent + shape->runs[i].offset;
            combine_all(COMPOSITION, shape->width, (char *)left + offset, (char *)right + offset,
                        shape->runs[i].size);
        }
}

static void load(collective *base, uint64_t key)
{
    reduction *it = (reduction *)base;
    buffer *in = &base->operation->received;
    size_t item = in->shape.size, size = it->count * item;
    buffer_load_contents(it->is_in_place ? in : &base->operation->sent, 0, mix(key, world_rank), size);
    if (it->kept == 0)
        return;

    char *result = contents(mix(key, base->team->peers[it->contributors - 1]), size);
    for (int i = it->contributors - 1; i-- > 0;) {
        char *given = contents(mix(key, base->team->peers[i]), size);
        combine_all(it->rule, in->shape.width, given + it->first * item, result + it->first * item,
                    it->kept * item);
        free(given);
    }
    buffer_expect(in, 0, result + it->first * item, it->kept * item);
    free(result);
}

static void call(collective *base)
{
    reduction *it = (reduction *)base;
    operation *operation = base->operation;
    const void *out = it->is_in_place ? MPI_IN_PLACE : operation->sent.origin;
    void *in = operation->received.origin;
    MPI_Datatype type = operation->received.shape.type;
    MPI_Comm comm = base->team->comm;
    MPI_Op op = it->rule == SUM ? MPI_SUM : it->rule == MAXIMUM ? MPI_MAX : MPI_BXOR;
    if (it->rule == COMPOSITION)
        MPI_Op_create(compose, false, &op);

    switch (it->kind) {
    case REDUCE:
        CALL_COLLECTIVE(base, Reduce, reduce, out, in, it->count, type, op, base->root, comm);
        break;
    case ALLREDUCE:
        CALL_COLLECTIVE(base, Allreduce, allreduce, out, in, it->count, type, op, comm);
        break;
    case REDUCE_SCATTER_BLOCK:
        CALL_COLLECTIVE(base, Reduce_scatter_block, reduce_scatter_block, out, in, it->kept, type, op, comm);
        break;
    case REDUCE_SCATTER:
        CALL_COLLECTIVE(base, Reduce_scatter, reduce_scatter, out, in, operation->arrays, type, op, comm);
        break;
    case SCAN:
        CALL_COLLECTIVE(base, Scan, scan, out, in, it->count, type, op, comm);
        break;
    default:
        CALL_COLLECTIVE(base, Exscan, exscan, out, in, it->count, type, op, comm);
        break;
    }
    if (it->rule == COMPOSITION)
        MPI_Op_free(&op);
}

/* Cuts the result into a block for each rank. Both groups of an intercommunicator cut up the same count. */
static void share_out(reduction *it, random_state random)
{
    const team *team = it->base.team;
    int *counts = it->base.operation->arrays = allocate(team->size * sizeof(int));
    if (it->kind == REDUCE_SCATTER_BLOCK)
        it->count -= it->count % (team->size * (team->is_inter ? team->peer_count : 1));
    for (int rank = 0, left = it->count; rank < team->size; left -= counts[rank++]) {
        bool is_even = it->kind == REDUCE_SCATTER_BLOCK || rank == team->size - 1;
        counts[rank] = is_even ? left / (team->size - rank) : random_between(&random, 0, left / 2);
        if (rank == team->rank)
            it->first = it->count - left;
    }
    it->kept = counts[team->rank];
}

static collective *prepare(actor *actor, team *team, int most_size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_shape_key);

    random_state *plan = &actor->plan;
    reduction *it = allocate(sizeof *it);
    *it = (reduction){.base = collective_draw(actor, team), .contributors = team->peer_count};
    it->kind =
        one_in(plan, 4) ? ALLREDUCE : random_between(plan, REDUCE, team->is_inter ? REDUCE_SCATTER : EXSCAN);
    it->rule = random_between(plan, SUM, COMPOSITION);
    it->is_in_place =
        one_in(plan, 3) && !team->is_inter && (it->kind != REDUCE || it->base.root_rank == world_rank);
    it->base.load = load;
    it->base.call = call;

    int width = draw_width(plan), integers = draw_size(plan, most_size) / width;
    random_state twin = *plan;
    shape shapes[2];
    for (int i = 0; i < 2; i++)
        shapes[i] = it->rule == COMPOSITION ? shape_dividing(i == 0 ? plan : &twin, width, integers)
                                            : shape_of_integer(width);
    it->kept = it->count = integers * width / shapes[0].size;

    if (it->kind == REDUCE_SCATTER_BLOCK || it->kind == REDUCE_SCATTER)
        share_out(it, (random_state){random_next(plan)});
    if (it->kind == SCAN || it->kind == EXSCAN)
        it->contributors = team->rank + (it->kind == SCAN);
    if (it->contributors == 0 || (it->kind == REDUCE && it->base.root_rank != world_rank))
        it->kept = 0;

    operation *operation = it->base.operation;
    operation->name = kinds[it->kind].name;
    operation->sent = buffer_new(shapes[0], it->is_in_place ? 0 : it->count);
    operation->received = buffer_new(shapes[1], it->is_in_place || it->kind == EXSCAN ? it->count : it->kept);
    operation->undefined = operation->received.count - it->kept;
    if (shapes[1].is_derived)
        MPI_Type_set_attr(shapes[1].type, shape_key, &operation->received.shape);
    return &it->base;
}

void step_reductions(actor *actor, team *team)
{
    run_series(actor, team, prepare);
}
