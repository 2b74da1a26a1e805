/* ranks: 3 1 */
/* machines: 1+1 */
/* Every access to a window, in every kind of epoch, with the window and the origin's buffers in any memory.
 *
 * Each rank accesses the next one. Each epoch starts from new contents, and the same access between two
 * windows in host memory says what it must leave. */
#include "ring.h"

enum { LONG_COUNT = 70001, SHORT_COUNT = 5, WINDOW_BYTES = 2 * LONG_COUNT * sizeof(int) + 8 };

typedef enum { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP, ACCESSES } access_kind;
typedef enum { FENCE, POST_AND_START, LOCK, LOCK_WITH_REQUEST, EPOCHS } epoch;
enum { ORIGIN, RESULT, COMPARE, OPERANDS };

typedef struct {
    MPI_Win win;
    MPI_Aint target_start;
} window;

typedef struct {
    access_kind kind;
    epoch epoch;
    MPI_Op op;
    int count;
    MPI_Datatype target_type;
} trial;

static random_state shared, own;
static MPI_Group next_group, previous_group;

static void start_access(const trial *t, window on, void *const *operands, MPI_Request *request)
{
    MPI_Aint place = on.target_start + (MPI_Aint)sizeof(int);
    void *origin = operands[ORIGIN], *result = operands[RESULT];
#define OWN(buffer) buffer, t->count, MPI_INT
#define TARGET next, place, 1, t->target_type
#define CALL(Name, name, ...)                                                  \
    (t->epoch == LOCK_WITH_REQUEST ? MPI_R##name(__VA_ARGS__, on.win, request) \
                                   : MPI_##Name(__VA_ARGS__, on.win))
    if (t->kind == PUT)
        CALL(Put, put, OWN(origin), TARGET);
    else if (t->kind == GET)
        CALL(Get, get, OWN(result), TARGET);
    else if (t->kind == ACCUMULATE)
        CALL(Accumulate, accumulate, OWN(origin), TARGET, t->op == MPI_NO_OP ? MPI_SUM : t->op);
    else if (t->kind == GET_ACCUMULATE)
        CALL(Get_accumulate, get_accumulate, OWN(origin), OWN(result), TARGET, t->op);
    else if (t->kind == FETCH_AND_OP)
        MPI_Fetch_and_op(origin, result, MPI_INT, next, place, t->op, on.win);
    else
        MPI_Compare_and_swap(origin, operands[COMPARE], result, MPI_INT, next, place, on.win);
}

static void run_epoch(const trial *t, window on, void *const *operands)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (t->epoch == FENCE) {
        MPI_Win_fence(0, on.win);
        start_access(t, on, operands, NULL);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, on.win);
    } else if (t->epoch == POST_AND_START) {
        MPI_Win_post(previous_group, 0, on.win);
        MPI_Win_start(next_group, 0, on.win);
        start_access(t, on, operands, NULL);
        MPI_Win_complete(on.win);
        MPI_Win_wait(on.win);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_SHARED, next, 0, on.win);
        start_access(t, on, operands, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Win_unlock(next, on.win);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static trial draw_trial(access_kind kind, epoch epoch)
{
    static const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_BAND,    MPI_BOR,
                                 MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_REPLACE, MPI_NO_OP};
    trial t = {kind, epoch, ops[random_between(&shared, 0, COUNT(ops) - 1)]};
    t.count = kind >= FETCH_AND_OP ? 1 : random_between(&shared, 0, 2) ? SHORT_COUNT : LONG_COUNT;
    MPI_Type_vector(t.count, 1, random_between(&shared, 1, 2), MPI_INT, &t.target_type);
    MPI_Type_commit(&t.target_type);
    return t;
}

/* `memory` is that of the window, and its expected bytes are those of the twin. */
static void access_both(trial t, const guarded *memory, window real, window twin)
{
    static const char *const names[] = {"MPI_Put",          "MPI_Get",
                                        "MPI_Accumulate",   "MPI_Get_accumulate",
                                        "MPI_Fetch_and_op", "MPI_Compare_and_swap"};
    uint64_t round = random_next(&shared);
    guarded operands[OPERANDS];
    void *given[OPERANDS], *expected[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        operands[i] = guarded_new(gpu_draw_kind(&own), (i == COMPARE ? 1 : t.count) * sizeof(int), 4 * i);
        guarded_load(&operands[i], random_next(&own));
        given[i] = operands[i].data;
        expected[i] = operands[i].expected;
    }
    if (round % 3 > 0) { /* the comparison succeeds */
        int first[2];
        fill_from_key(first, sizeof first, key_of(next, round));
        memcpy(operands[COMPARE].expected, &first[1], sizeof(int));
        guarded_store(&operands[COMPARE]);
    }
    guarded_load(memory, key_of(rank, round));
    if (t.epoch >= LOCK) /* only a fence or a post waits for the target's stream */
        gpu_finish_writes(memory->data);

    run_epoch(&t, real, given);
    run_epoch(&t, twin, expected);
    for (int i = 0; i < OPERANDS; i++) {
        CHECK_GUARDED(&operands[i], "%s in epoch %d on a window in %s memory, in operand %d,", names[t.kind],
                      t.epoch, memory_names[memory->kind], i);
        guarded_free(&operands[i]);
    }
    CHECK_GUARDED(memory, "%s of %d in epoch %d", names[t.kind], t.count, t.epoch);
    MPI_Type_free(&t.target_type);
}

static void access_in_every_way(const guarded *memory, window real)
{
    window twin = {0};
    MPI_Win_create(memory->expected, WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &twin.win);
    for (access_kind kind = 0; kind < ACCESSES; kind++)
        for (epoch epoch = 0; epoch < EPOCHS; epoch++)
            access_both(draw_trial(kind, epoch), memory, real, twin);
    MPI_Win_free(&twin.win);
    MPI_Win_free(&real.win);
}

static void use_created_window(memory_kind kind)
{
    guarded memory = guarded_new(kind, WINDOW_BYTES, 4);
    window made = {0};
    MPI_Win_create(memory.data, WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &made.win);
    access_in_every_way(&memory, made);
    guarded_free(&memory);
}

/* Memory of the other side is attached first. */
static void use_dynamic_window(memory_kind kind)
{
    guarded memory = guarded_new(kind, WINDOW_BYTES, 0);
    guarded other = guarded_new(kind == HOST_MEMORY ? PLAIN_MEMORY : HOST_MEMORY, 64, 0);
    window made;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &made.win);
    MPI_Win_attach(made.win, other.data, (MPI_Aint)other.size);
    MPI_Win_attach(made.win, memory.data, WINDOW_BYTES);
    MPI_Get_address(memory.data, &made.target_start);
    MPI_Sendrecv_replace(&made.target_start, 1, MPI_AINT, previous, 0, next, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    access_in_every_way(&memory, made);
    CHECK_GUARDED(&other, "an access to other memory");
    guarded_free(&other);
    guarded_free(&memory);
}

/* The window holds the guards too. */
static void use_allocated_window(void)
{
    guarded model = guarded_new(HOST_MEMORY, WINDOW_BYTES, 0), memory = model;
    size_t size = WINDOW_BYTES + 2 * model.before;
    window made = {.target_start = (MPI_Aint)model.before};
    char *base;
    MPI_Win_allocate((MPI_Aint)size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &made.win);
    memory.data = (char *)memcpy(base, model.data - model.before, size) + model.before;
    access_in_every_way(&memory, made);
    guarded_free(&model);
}

int main(void)
{
    ring_start();
    own.seed = rank + 1;
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &next, &next_group);
    MPI_Group_incl(world, 1, &previous, &previous_group);

    use_created_window(PLAIN_MEMORY);
    for (memory_kind kind = POOLED_MEMORY; kind < MEMORY_KINDS; kind++)
        use_created_window((kind + rank) % MEMORY_KINDS);
    use_dynamic_window(PLAIN_MEMORY);
    use_dynamic_window(rank % 2 ? HOST_MEMORY : MAPPED_MEMORY);
    use_allocated_window();

    MPI_Group_free(&world);
    MPI_Group_free(&next_group);
    MPI_Group_free(&previous_group);
    return MPI_Finalize();
}
