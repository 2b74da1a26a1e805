/* Random collectives, checked against what their definitions say.
 *
 * Data comes in units of two words. Ranks draw the same sizes but their own datatypes, some of which leave
 * a gap after each word. A result is compared as a whole, gaps and all. */
#pragma once

#include "collectives.h"
#include "forms.h"

enum { MOST_RANKS = 64, MOST_PENDING = 4, UNTOUCHED = 0x5a5a5a5a };

typedef struct {
    uint32_t first, second;
} unit;

typedef struct {
    MPI_Datatype type;
    int items;  /* in a unit */
    int stride; /* in words, from one word to the next */
} shape;

enum { WORDS, UNITS, SPACED_UNITS, SPACED_WORDS, SHAPES };
static shape shapes[SHAPES];

enum { SUM, USER_SUM, COMPOSE, OPERATIONS };
static MPI_Op operations[OPERATIONS];

/* A send or receive buffer, with its arguments in the forms that the calls take. */
typedef struct {
    shape shape;
    size_t words;
    uint32_t *data;
    void *given;            /* to MPI: a copy of `data` */
    int starts[MOST_RANKS]; /* in units */
    int counts[MOST_RANKS], displacements[MOST_RANKS], bytes[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
} side;

typedef struct {
    kind kind;
    form form;
    MPI_Comm comm;
    int rank, size, peers;
    int group, other_group; /* 0 or 1; equal on an intracommunicator */
    int root_group, root_rank;
    int operation, scale;
    bool in_place;
    uint64_t salt;
    int run; /* a persistent collective has other data each time */
    side send, receive;
    uint32_t *expected;
} trial;

/* ---- the memory that MPI is given ---- */

static void *allocate_on_host(const trial *t, const side *s)
{
    (void)t;
    return malloc(s->words * sizeof *s->data);
}

static void copy_on_host(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

/* A test may change these before run_model. */
static struct {
    void *(*allocate)(const trial *, const side *);
    void (*write)(void *given, const void *from, size_t bytes);
    void (*read)(void *to, const void *given, size_t bytes);
    void (*free)(void *given);
    int batches;     /* if not 0, instead of the usual number */
    int large_units; /* if not 0, every third trial has up to so many, and at least a quarter of them */
} setting = {allocate_on_host, copy_on_host, copy_on_host, free};

/* ---- data and operations ---- */

/* The composition of the maps x -> first * x + second: associative, and not commutative. */
static unit combine(int operation, unit left, unit right)
{
    if (operation == COMPOSE)
        return (unit){left.first * right.first, left.second * right.first + right.second};
    return (unit){left.first + right.first, left.second + right.second};
}

static unit get(const uint32_t *data, int stride, long index)
{
    return (unit){data[2 * index * stride], data[(2 * index + 1) * stride]};
}

static void put(uint32_t *data, int stride, long index, unit value)
{
    data[2 * index * stride] = value.first;
    data[(2 * index + 1) * stride] = value.second;
}

static void apply(int operation, const void *in, void *inout, int count, MPI_Datatype type)
{
    int stride = type == shapes[SPACED_UNITS].type ? 2 : 1;
    for (int i = 0; i < count; i++)
        put(inout, stride, i, combine(operation, get(in, stride, i), get(inout, stride, i)));
}

static void user_sum(void *in, void *inout, int *count, MPI_Datatype *type)
{
    apply(USER_SUM, in, inout, *count, *type);
}

static void compose(void *in, void *inout, int *count, MPI_Datatype *type)
{
    apply(COMPOSE, in, inout, *count, *type);
}

static uint64_t mix(const trial *t, int group, int from, int to, long index)
{
    random_state random = {t->salt + ((uint64_t)index << 16) + (uint64_t)(group << 12 | from << 6 | to)};
    return random_next(&random);
}

static unit value(const trial *t, int group, int from, int to, long index)
{
    uint64_t bits = mix(t, group, from, to, index + ((long)t->run << 32));
    return (unit){(uint32_t)bits | 1, (uint32_t)(bits >> 32)};
}

/* ---- the model ---- */

static bool is_inter(const trial *t)
{
    return t->group != t->other_group;
}

static bool is_root(const trial *t)
{
    return t->group == t->root_group && t->rank == t->root_rank;
}

static bool faces_root(const trial *t)
{
    return t->other_group == t->root_group;
}

/* The units that a rank of `group` sends to a rank of the group that it addresses. */
static int amount(const trial *t, int group, int from, int to)
{
    switch (t->kind) {
    case GATHERV:
    case ALLGATHERV:
        return (int)(mix(t, group, from, 0, -1) % 4) * t->scale / 3;
    case SCATTERV:
        return (int)(mix(t, group, 0, to, -1) % 4) * t->scale / 3;
    case ALLTOALLV:
    case ALLTOALLW:
        return (int)(mix(t, group, t->in_place ? from + to : from, t->in_place ? 0 : to, -1) % 4) * t->scale /
               3;
    default:
        return t->scale;
    }
}

static void lay_out(side *s, int blocks, const int *units, bool scattered)
{
    int end = 0;
    for (int i = 0; i < blocks; i++) {
        int block = scattered ? blocks - 1 - i : i;
        s->starts[block] = end += scattered;
        s->counts[block] = units[block] * s->shape.items;
        s->displacements[block] = end * s->shape.items;
        s->bytes[block] = end * s->shape.stride * (int)sizeof(unit);
        s->types[block] = s->shape.type;
        end += units[block];
    }
    s->words = (size_t)(end + 1) * 2 * (size_t)s->shape.stride;
    s->data = malloc(s->words * sizeof *s->data);
    memset(s->data, UNTOUCHED & 0xff, s->words * sizeof *s->data);
}

static uint32_t *copy_of(const side *s)
{
    return memcpy(malloc(s->words * sizeof *s->data), s->data, s->words * sizeof *s->data);
}

static void fill(const trial *t, const side *s, uint32_t *data, int block, int group, int from, int to)
{
    for (int i = 0; i < s->counts[block] / s->shape.items; i++)
        put(data, s->shape.stride, s->starts[block] + i, value(t, group, from, to, i));
}

static void model_movement(trial *t)
{
    kind k = t->kind;
    bool gathers = kinds[k].to_root, from_root = kinds[k].from_root, varied = kinds[k].varies;
    bool scatters = from_root && !kinds[k].same_for_all, exchanges = !from_root && !kinds[k].same_for_all;
    bool sends = from_root ? is_root(t) : !gathers || faces_root(t);
    bool receives = gathers ? is_root(t) : !from_root || faces_root(t);
    int outgoing = scatters || exchanges ? t->peers : 1, incoming = from_root ? 1 : t->peers;
    int target = scatters || exchanges ? t->rank : 0, units[MOST_RANKS];
    t->in_place &= (!gathers && !from_root) || is_root(t);

    for (int to = 0; to < outgoing; to++)
        units[to] = amount(t, t->group, t->rank, to);
    lay_out(&t->send, outgoing, units, varied && (scatters || exchanges));
    for (int to = 0; to < outgoing && sends; to++)
        fill(t, &t->send, t->send.data, to, t->group, t->rank, to);

    for (int from = 0; from < incoming; from++)
        units[from] = amount(t, t->other_group, from, t->rank);
    lay_out(&t->receive, incoming, units, varied && !scatters);
    if (k == BCAST && is_root(t))
        fill(t, &t->receive, t->receive.data, 0, t->group, t->rank, 0);
    for (int i = 0; i < incoming && t->in_place && !from_root; i++)
        if (exchanges || i == t->rank)
            fill(t, &t->receive, t->receive.data, i, t->group, t->rank, exchanges ? i : 0);

    t->expected = copy_of(&t->receive);
    for (int i = 0; i < incoming && receives && k != BARRIER && !(scatters && t->in_place); i++)
        fill(t, &t->receive, t->expected, i, t->other_group, from_root ? t->root_rank : i, target);
}

/* Where the result of a reduce-scatter is cut. Both groups of an intercommunicator have one total. */
static int cut_before(const trial *t, int rank, int total)
{
    bool is_uneven = t->kind == REDUCE_SCATTER && t->scale % 3 > 0;
    return is_uneven ? (int)((long)total * rank / t->size * rank / t->size) : total / t->size * rank;
}

static void model_reduction(trial *t)
{
    bool scatters = t->kind == REDUCE_SCATTER || t->kind == REDUCE_SCATTER_BLOCK;
    int grain = is_inter(t) ? t->size * t->peers : t->size;
    int total = scatters ? (t->scale + grain - 1) / grain * grain : t->scale;
    int first = scatters ? cut_before(t, t->rank, total) : 0;
    int count = scatters ? cut_before(t, t->rank + 1, total) - first : total;
    int ranks = t->kind == SCAN ? t->rank + 1 : t->kind == EXSCAN ? t->rank : t->peers;
    t->in_place &= t->kind != REDUCE || is_root(t);

    lay_out(&t->send, 1, &total, false);
    lay_out(&t->receive, 1, &total, false);
    side *input = t->in_place ? &t->receive : &t->send;
    fill(t, input, input->data, 0, t->group, t->rank, 0);
    for (int rank = 0; rank < t->size && scatters; rank++)
        t->receive.counts[rank] =
            (cut_before(t, rank + 1, total) - cut_before(t, rank, total)) * t->receive.shape.items;

    t->expected = copy_of(&t->receive);
    for (int i = 0; i < count && ranks > 0 && (t->kind != REDUCE || is_root(t)); i++) {
        unit result = value(t, t->other_group, 0, 0, first + i);
        for (int rank = 1; rank < ranks; rank++)
            result = combine(t->operation, result, value(t, t->other_group, rank, 0, first + i));
        put(t->expected, t->receive.shape.stride, i, result);
    }
}

/* ---- the real thing ---- */

#define CALL(Name, Iname, ...) PREPARE(t->form, request, Name, Iname, __VA_ARGS__, t->comm)

static int call(const trial *t, MPI_Request *request)
{
    const side *s = &t->send, *r = &t->receive;
    void *from = t->in_place ? MPI_IN_PLACE : s->given, *to = t->in_place ? MPI_IN_PLACE : r->given;
    MPI_Datatype out = s->shape.type, in = r->shape.type;
    MPI_Op op = operations[t->operation];
    int root = faces_root(t) ? t->root_rank : is_root(t) ? MPI_ROOT : MPI_PROC_NULL;

    switch (t->kind) {
    case BARRIER:
        return PREPARE(t->form, request, Barrier, Ibarrier, t->comm);
    case BCAST:
        return CALL(Bcast, Ibcast, r->given, r->counts[0], in, root);
    case GATHER:
        return CALL(Gather, Igather, from, s->counts[0], out, r->given, r->counts[0], in, root);
    case GATHERV:
        return CALL(Gatherv, Igatherv, from, s->counts[0], out, r->given, r->counts, r->displacements, in,
                    root);
    case SCATTER:
        return CALL(Scatter, Iscatter, s->given, s->counts[0], out, to, r->counts[0], in, root);
    case SCATTERV:
        return CALL(Scatterv, Iscatterv, s->given, s->counts, s->displacements, out, to, r->counts[0], in,
                    root);
    case ALLGATHER:
        return CALL(Allgather, Iallgather, from, s->counts[0], out, r->given, r->counts[0], in);
    case ALLGATHERV:
        return CALL(Allgatherv, Iallgatherv, from, s->counts[0], out, r->given, r->counts, r->displacements,
                    in);
    case ALLTOALL:
        return CALL(Alltoall, Ialltoall, from, s->counts[0], out, r->given, r->counts[0], in);
    case ALLTOALLV:
        return CALL(Alltoallv, Ialltoallv, from, s->counts, s->displacements, out, r->given, r->counts,
                    r->displacements, in);
    case ALLTOALLW:
        return CALL(Alltoallw, Ialltoallw, from, s->counts, s->bytes, s->types, r->given, r->counts, r->bytes,
                    r->types);
    case REDUCE:
        return CALL(Reduce, Ireduce, from, r->given, r->counts[0], in, op, root);
    case ALLREDUCE:
        return CALL(Allreduce, Iallreduce, from, r->given, r->counts[0], in, op);
    case REDUCE_SCATTER_BLOCK:
        return CALL(Reduce_scatter_block, Ireduce_scatter_block, from, r->given, r->counts[0], in, op);
    case REDUCE_SCATTER:
        return CALL(Reduce_scatter, Ireduce_scatter, from, r->given, r->counts, in, op);
    case SCAN:
        return CALL(Scan, Iscan, from, r->given, r->counts[0], in, op);
    default:
        return CALL(Exscan, Iexscan, from, r->given, r->counts[0], in, op);
    }
}

/* ---- drawing trials ---- */

typedef struct {
    MPI_Comm comm;
    int group, sizes[2]; /* the second is 0 in an intracommunicator */
} stage;

static int draw_scale(random_state *shared, kind kind, int ranks)
{
    static const int limits[] = {0, 1, 4, 8, 30, 30, 200, 200, 2000, 2000, 12000, 150000};
    if (setting.large_units > 0 && random_between(shared, 0, 2) == 0)
        return random_between(shared, setting.large_units / 4, setting.large_units);
    int limit = limits[random_between(shared, 0, sizeof limits / sizeof *limits - 1)];
    bool has_blocks = kind != BCAST && kind < REDUCE;
    return random_between(shared, 0, has_blocks && limit > 2000 ? limit / ranks : limit);
}

static void model_trial(trial *t)
{
    if (t->kind >= REDUCE)
        model_reduction(t);
    else
        model_movement(t);
}

static void forget_model(trial *t)
{
    free(t->send.data);
    free(t->receive.data);
    free(t->expected);
}

static void load(const trial *t)
{
    setting.write(t->send.given, t->send.data, t->send.words * sizeof(uint32_t));
    setting.write(t->receive.given, t->receive.data, t->receive.words * sizeof(uint32_t));
}

static void draw(trial *t, const stage *stage, random_state *shared, random_state *own)
{
    bool inter = stage->sizes[1] > 0;
    *t = (trial){.comm = stage->comm, .group = stage->group, .other_group = stage->group ^ inter};
    MPI_Comm_rank(t->comm, &t->rank);
    t->size = stage->sizes[t->group];
    t->peers = stage->sizes[t->other_group];

    t->kind = (kind)random_between(shared, 0, inter ? SCAN - 1 : KINDS - 1);
    t->form = (form)random_between(shared, 0, FORMS - 1);
    t->root_group = random_between(shared, 0, inter);
    t->root_rank = random_between(shared, 0, stage->sizes[t->root_group] - 1);
    t->operation = random_between(shared, 0, 1) ? SUM : random_between(shared, USER_SUM, COMPOSE);
    t->scale = draw_scale(shared, t->kind, stage->sizes[0] + stage->sizes[1]);
    t->in_place = random_between(shared, 0, 2) == 0 && !inter;
    t->salt = random_next(shared);

    if (t->kind >= REDUCE) {
        int layout = t->operation == SUM ? WORDS : random_between(own, UNITS, SPACED_UNITS);
        t->send.shape = t->receive.shape = shapes[layout];
    } else {
        t->send.shape = shapes[random_between(own, 0, SHAPES - 1)];
        t->receive.shape = shapes[random_between(own, 0, SHAPES - 1)];
    }
    model_trial(t);
    t->send.given = setting.allocate(t, &t->send);
    t->receive.given = setting.allocate(t, &t->receive);
    load(t);
}

static void verify(const trial *t, const side *s, const uint32_t *expected)
{
    size_t bytes = s->words * sizeof *expected;
    uint32_t *actual = malloc(bytes);
    setting.read(actual, s->given, bytes);
    size_t suspects = memcmp(actual, expected, bytes) != 0 ? s->words : 0;
    for (size_t i = 0; i < suspects; i++)
        if (actual[i] != expected[i])
            FAIL("%s, form %d, %d units, in place %d, operation %d, rank %d of %d facing %d: "
                 "word %zu of the %s buffer is %#x in run %d, expected %#x",
                 kinds[t->kind].name, t->form, t->scale, t->in_place, t->operation, t->rank, t->size,
                 t->peers, i, s == &t->send ? "send" : "receive", actual[i], t->run, expected[i]);
    free(actual);
}

/* A few collectives are pending at once. The persistent ones then run twice, started in each rank's own
 * order. */
static void run_batch(const stage *stages, int stage_count, random_state *shared, random_state *own)
{
    trial trials[MOST_PENDING];
    MPI_Request requests[MOST_PENDING];
    int count = random_between(shared, 1, MOST_PENDING);
    for (int i = 0; i < count; i++) {
        draw(&trials[i], &stages[random_between(shared, 0, stage_count - 1)], shared, own);
        CHECK_EQUAL(call(&trials[i], &requests[i]), MPI_SUCCESS);
    }
    for (int repeat = 0; repeat < 2; repeat++) {
        int first = random_between(own, 0, count - 1);
        for (int i = 0; i < count; i++) {
            trial *t = &trials[(first + i) % count];
            if (t->form == PERSISTENT && repeat > 0) {
                forget_model(t);
                t->run = repeat;
                model_trial(t);
                load(t);
            }
            if (t->form == PERSISTENT)
                MPI_Start(&requests[t - trials]);
        }
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        for (const trial *t = trials; t < trials + count; t++) {
            verify(t, &t->receive, t->expected);
            verify(t, &t->send, t->send.data);
        }
    }
    for (int i = 0; i < count; i++) {
        if (trials[i].form == PERSISTENT)
            MPI_Request_free(&requests[i]);
        setting.free(trials[i].send.given);
        setting.free(trials[i].receive.given);
        forget_model(&trials[i]);
    }
}

static void make_shapes_and_operations(void)
{
    shapes[WORDS] = (shape){MPI_UINT32_T, 2, 1};
    shapes[UNITS] = (shape){.items = 1, .stride = 1};
    shapes[SPACED_WORDS] = (shape){.items = 2, .stride = 2};
    shapes[SPACED_UNITS] = (shape){.items = 1, .stride = 2};
    MPI_Type_contiguous(2, MPI_UINT32_T, &shapes[UNITS].type);
    MPI_Type_create_resized(MPI_UINT32_T, 0, sizeof(unit), &shapes[SPACED_WORDS].type);
    MPI_Type_contiguous(2, shapes[SPACED_WORDS].type, &shapes[SPACED_UNITS].type);
    for (int i = UNITS; i < SHAPES; i++)
        MPI_Type_commit(&shapes[i].type);

    operations[SUM] = MPI_SUM;
    MPI_Op_create(user_sum, true, &operations[USER_SUM]);
    MPI_Op_create(compose, false, &operations[COMPOSE]);
}

/* The program's arguments, both optional, are a seed and a number of batches. */
static void run_model(MPI_Comm all, int argc, char **argv)
{
    int rank, size;
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    CHECK(size <= MOST_RANKS);
    make_shapes_and_operations();

    stage stages[3] = {{all, 0, {size}}, {.sizes = {size}}};
    MPI_Comm_split(all, 0, -rank, &stages[1].comm);
    if (size > 1) {
        MPI_Comm half;
        int border = (size + 2) / 3, group = rank >= border;
        stages[2] = (stage){.group = group, .sizes = {border, size - border}};
        MPI_Comm_split(all, group, 0, &half);
        MPI_Intercomm_create(half, 0, all, group ? 0 : border, 0, &stages[2].comm);
        MPI_Comm_free(&half);
    }

    random_state shared = {argc > 1 ? strtoull(argv[1], NULL, 10) : (uint64_t)size};
    random_state own = {shared.seed * MOST_RANKS + (uint64_t)rank};
    int stage_count = size > 1 ? 3 : 2;
    int usual_batches = setting.batches > 0 ? setting.batches : size > 10 ? 100 : 150;
    for (long batches = argc > 2 ? strtol(argv[2], NULL, 10) : usual_batches; batches > 0; batches--)
        run_batch(stages, stage_count, &shared, &own);

    for (int i = 1; i < stage_count; i++)
        MPI_Comm_free(&stages[i].comm);
    for (int i = UNITS; i < SHAPES; i++)
        MPI_Type_free(&shapes[i].type);
    for (int i = USER_SUM; i < OPERATIONS; i++)
        MPI_Op_free(&operations[i]);
}
