/* ranks: 10 */
/* machines: 2+2 */
/* labels: call */
/* Every layout of a distributed array reaches every other, in both directions, for 1 to 5 clients and
 * servers. The model lists a part's elements one by one, and each element's value is its index. */
#include "groups.h"

enum { MOST_RANKS = 5, MOST_AXES = 3, MOST_ELEMENTS = 6000, GUARD = -7, REPEATS = 3 };

/* DEFAULT is for receivers only. MIXED is boxes, which some ranks declare as lists. */
typedef enum { BOX, CYCLIC, LIST, MIXED, DEFAULT } layout;

static groups both;

/* One call and its repeats. Every rank can work out from it what all others declare. */
static struct {
    int number, dimensions;
    MPI_Count shape[MOST_AXES], total;
    layout sent, taken, returned, wanted;
} round_now;

typedef struct {
    const dunlin_part *part;
    int count;
    int indices[MOST_ELEMENTS + 9]; /* row-major, in the sequence of the part's memory */
    int axes;                       /* of that memory, the fastest first */
    int lengths[MOST_AXES], axis_numbers[MOST_AXES];
} model;

static void begin_round(int number)
{
    random_state random = {(uint64_t)(number * 100 + both.clients * 10 + both.servers)};
    round_now.number = number;
    round_now.dimensions = random_between(&random, 1, MOST_AXES);
    round_now.total = 1;
    static const int longest[2][MOST_AXES] = {{40, 9, 5}, {MOST_ELEMENTS, 77, 18}};
    bool is_large = random_between(&random, 0, 4) == 0;
    for (int d = 0; d < round_now.dimensions; d++) {
        int most = longest[is_large][round_now.dimensions - 1];
        round_now.total *= round_now.shape[d] =
            random_between(&random, is_large ? most - 3 : number % 7 > 0, most);
    }
    round_now.sent = number % DEFAULT;
    round_now.taken = number / DEFAULT;
    round_now.returned = (number + both.clients) % DEFAULT;
    round_now.wanted = (number / DEFAULT + both.servers) % (DEFAULT + 1);
}

/* Ranks draw alike where they pass the same salt. */
static random_state drawn(int salt)
{
    return (random_state){
        (uint64_t)((round_now.number * 1000 + salt) * 100 + both.clients * 10 + both.servers)};
}

/* The ranks form a grid. Receivers' boxes have ghost cells. */
static void draw_axes(bool is_cyclic, bool has_ghosts, int salt, int ranks, dunlin_axis *axes)
{
    random_state random = drawn(salt);
    int grid[MOST_AXES] = {1, 1, 1}, rank = both.rank;
    for (int factor = 2; ranks > 1; factor += ranks % factor > 0) {
        if (ranks % factor == 0) {
            grid[random_between(&random, 0, round_now.dimensions - 1)] *= factor;
            ranks /= factor;
        }
    }
    for (int d = 0; d < round_now.dimensions; rank /= grid[d++]) {
        int total = (int)round_now.shape[d], place = rank % grid[d], cuts[MOST_RANKS + 1] = {0};
        for (int i = 1; i <= grid[d]; i++)
            cuts[i] =
                i == grid[d] ? total : random_between(&random, cuts[i - 1], (cuts[i - 1] + total + 1) / 2);
        int first = cuts[place] - (has_ghosts && cuts[place] > 0);
        int end = cuts[place + 1] + (has_ghosts && cuts[place + 1] < total);
        axes[d] = is_cyclic ? dunlin_cyclic(total, random_between(&random, 1, 4), place, grid[d])
                            : dunlin_range(total, first, end - first);
    }
}

static bool axis_has(const dunlin_axis *axis, int index)
{
    MPI_Count offset = index - axis->first;
    return offset >= 0 && (axis->block ? offset % axis->stride < axis->block : offset < axis->count);
}

/* Goes through the whole array in the part's order, and keeps what lies on all axes. */
static void list_grid(model *made, const dunlin_axis *axes, dunlin_order order)
{
    int dimensions = made->axes = round_now.dimensions;
    for (int depth = 0; depth < dimensions; depth++) {
        int d = made->axis_numbers[depth] = order == DUNLIN_COLUMN_MAJOR ? depth : dimensions - 1 - depth;
        made->lengths[depth] = 0;
        for (int index = 0; index < round_now.shape[d]; index++)
            made->lengths[depth] += axis_has(&axes[d], index);
    }
    made->count = 0;
    for (int step = 0; step < round_now.total; step++) {
        int at[MOST_AXES], index = 0;
        bool has = true;
        for (int depth = 0, rest = step; depth < dimensions; depth++) {
            int d = made->axis_numbers[depth];
            at[d] = (int)(rest % round_now.shape[d]);
            rest /= (int)round_now.shape[d];
            has &= axis_has(&axes[d], at[d]);
        }
        for (int d = 0; d < dimensions; d++)
            index = index * (int)round_now.shape[d] + at[d];
        if (has)
            made->indices[made->count++] = index;
    }
}

/* Senders share out the elements. A receiver picks any, and some twice. */
static void draw_list(model *made, bool sends, int salt, int ranks)
{
    random_state owners = drawn(salt), own = drawn(salt + 1 + both.rank);
    made->count = 0;
    for (int index = 0; index < round_now.total; index++)
        if (sends ? random_between(&owners, 0, ranks - 1) == both.rank : random_between(&own, 0, 2) == 0)
            made->indices[made->count++] = index;
    for (int twice = 0; !sends && twice < 3 && twice < made->count; twice++)
        made->indices[made->count++] = made->indices[twice];
    for (int i = made->count - 1; i > 0; i--) {
        int other = random_between(&own, 0, i), kept = made->indices[i];
        made->indices[i] = made->indices[other];
        made->indices[other] = kept;
    }
}

static void declare_list(model *made, dunlin_order order)
{
    static MPI_Count given[LENGTH(made->indices)];
    for (int i = 0; i < made->count; i++) {
        given[i] = order == DUNLIN_ROW_MAJOR ? made->indices[i] : 0;
        for (int d = round_now.dimensions - 1, rest = made->indices[i];
             order == DUNLIN_COLUMN_MAJOR && d >= 0; d--) {
            given[i] = given[i] * round_now.shape[d] + rest % round_now.shape[d];
            rest /= (int)round_now.shape[d];
        }
    }
    made->axes = 1;
    made->lengths[0] = made->count;
    made->axis_numbers[0] = 0;
    CHECK_OK(
        dunlin_part_new_list(round_now.dimensions, round_now.shape, order, made->count, given, &made->part));
}

static void make_model(model *made, layout kind, bool sends, int salt)
{
    int ranks = both.is_client ? both.clients : both.servers;
    random_state own = drawn(salt + 10 + both.rank);
    dunlin_order order = kind == DEFAULT ? DUNLIN_COLUMN_MAJOR : (dunlin_order)random_between(&own, 0, 1);
    dunlin_axis axes[MOST_AXES];
    draw_axes(kind == CYCLIC, !sends, salt, ranks, axes);
    for (int d = 0; kind == DEFAULT && d < round_now.dimensions; d++)
        axes[d] = d == 0 ? dunlin_even(round_now.shape[0], both.rank, ranks)
                         : dunlin_even(round_now.shape[d], 0, 1);
    if (kind == LIST)
        draw_list(made, sends, salt, ranks);
    else
        list_grid(made, axes, order);
    if (kind == LIST || (kind == MIXED && random_between(&own, 0, 1)))
        declare_list(made, order);
    else
        CHECK_OK(dunlin_part_new(round_now.dimensions, axes, order, &made->part));
    CHECK_EQUAL(made->part->count, made->count);
}

/* A part's elements between guards. If it is strided, there are gaps, and the fastest axis runs backwards. */
typedef struct {
    int cells[4 * MOST_ELEMENTS + 200], size, *data;
    MPI_Count room[MOST_AXES];
    const MPI_Count *steps;
} memory;

static int *cell(memory *at, const model *of, int position)
{
    int *place = at->data + (at->steps ? 0 : position);
    for (int depth = 0; at->steps && depth < of->axes; position /= of->lengths[depth++])
        place += position % of->lengths[depth] * at->steps[of->axis_numbers[depth]];
    return place;
}

static void lay_out(memory *at, const model *of, bool is_strided)
{
    at->size = 2;
    for (int depth = 0; depth < of->axes; depth++) {
        at->room[of->axis_numbers[depth]] = depth == 0 ? -at->size : at->size;
        at->size *= of->lengths[depth] + (depth == 0 || of->lengths[depth] == 0);
    }
    at->size += 2;
    CHECK(at->size <= LENGTH(at->cells));
    at->steps = is_strided ? at->room : NULL;
    at->data = at->cells + 1 + (is_strided ? 2 * of->lengths[0] : 0);
    for (int i = 0; i < at->size; i++)
        at->cells[i] = GUARD;
}

static dunlin_value fill(memory *at, const model *of, bool is_strided, int added)
{
    lay_out(at, of, is_strided);
    for (int i = 0; i < of->count; i++)
        *cell(at, of, i) = of->indices[i] + added;
    return dunlin_strided(at->data, of->part, at->steps);
}

static void check_memory(memory *at, const model *of, int added)
{
    for (int i = 0; i < of->count; i++) {
        CHECK_EQUAL(*cell(at, of, i), of->indices[i] + added);
        *cell(at, of, i) = GUARD;
    }
    for (int i = 0; i < at->size; i++)
        CHECK_EQUAL(at->cells[i], GUARD);
}

static void check_received(const dunlin_received *got, const model *of, int added)
{
    CHECK_EQUAL(got->count, of->count);
    CHECK_EQUAL(got->total, round_now.total);
    CHECK_EQUAL(got->part->count, of->count);
    for (int i = 0; i < of->count; i++)
        CHECK_EQUAL(((const int *)got->data)[i], of->indices[i] + added);
}

enum { EVEN, CHOSEN, ALLOCATED, SET_ROUND };

static model in, out;
static memory inbound, outbound;
static int calls_served, choices;

static dunlin_failure *set_round(dunlin_invocation *call)
{
    begin_round(*(const int *)call->arguments[0].data);
    dunlin_part_free(in.part);
    dunlin_part_free(out.part);
    make_model(&in, round_now.taken, false, 100);
    make_model(&out, round_now.returned, true, 200);
    calls_served = choices = 0;
    dunlin_choose_again(call);
    return NULL;
}

static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    CHECK(context == &in && rank == both.rank && servers == both.servers);
    CHECK_EQUAL(dimensions, round_now.dimensions);
    CHECK(memcmp(shape, round_now.shape, (size_t)dimensions * sizeof *shape) == 0);
    CHECK_EQUAL(choices++, 0);
    *part = dunlin_part_share(in.part);
    return NULL;
}

static void *allocate(void *context, dunlin_received *received, int index, MPI_Count count)
{
    CHECK(context == &in && index == 0 && received->part == in.part);
    CHECK_EQUAL(count, in.count);
    lay_out(&inbound, &in, calls_served != 1);
    received->steps = inbound.steps;
    return inbound.data;
}

static dunlin_failure *swap(dunlin_invocation *call)
{
    int repeat = calls_served++;
    if (call->method == ALLOCATED)
        check_memory(&inbound, &in, repeat);
    else
        check_received(&call->arguments[0], &in, repeat);
    dunlin_value result = fill(&outbound, &out, (repeat + both.rank) % 2, 100 + repeat);
    return dunlin_return(call, VALUES(round_now.number % 3 ? dunlin_kept(result) : result));
}

static void call_once(dunlin_proxy *proxy, int method, const model *back, int repeat)
{
    dunlin_value argument = fill(&outbound, &out, (repeat + both.rank) % 2, repeat);
    dunlin_received result = {0};
    bool is_own = (repeat + round_now.number) % 3 > 0;
    if (is_own) {
        lay_out(&inbound, back, (round_now.number + both.rank) % 2);
        result = dunlin_into(inbound.data, back->count);
        result.steps = inbound.steps;
    }
    if (repeat == round_now.number % REPEATS)
        CHECK_OK(dunlin_wait(dunlin_start(proxy, method, &argument), &result));
    else
        CHECK_OK(dunlin_call(proxy, method, &argument, &result));
    if (is_own)
        check_memory(&inbound, back, 100 + repeat);
    else
        check_received(&result, back, 100 + repeat);
    dunlin_received_free(&result);
}

static void call_all(dunlin_proxy *proxy)
{
    for (int number = 0; number < DEFAULT * (DEFAULT + 1); number++) {
        begin_round(number);
        CHECK_OK(dunlin_wait(dunlin_start(proxy, SET_ROUND, VALUES(dunlin_one(&number))), NULL));
        int method = round_now.taken == DEFAULT ? EVEN : (number + both.servers) % 2 ? CHOSEN : ALLOCATED;
        make_model(&out, round_now.sent, true, 300);
        make_model(&in, round_now.wanted, false, 400);
        CHECK_OK(dunlin_want(proxy, method, 0, round_now.wanted == DEFAULT ? NULL : in.part));
        for (int repeat = 0; repeat < REPEATS; repeat++)
            call_once(proxy, method, round_now.wanted == DEFAULT ? &out : &in, repeat);
        dunlin_part_free(out.part);
        dunlin_part_free(in.part);
    }
    in.part = out.part = NULL;
}

static void run_groups(int clients, int servers, MPI_Datatype type)
{
    const dunlin_parameter number = {DUNLIN_GATHER, MPI_INT, .count = 1};
    const dunlin_parameter even = {DUNLIN_ARRAY, type, .order = DUNLIN_COLUMN_MAJOR};
    const dunlin_parameter chosen = {DUNLIN_ARRAY, type, .choose = choose, .context = &in};
    const dunlin_parameter allocated = {DUNLIN_ARRAY, type, .choose = choose, .allocate = allocate,
                                        .context = &in};
    const dunlin_method methods[] = {[EVEN] = {"even", 1, &even, 1, &even, swap},
                                     [CHOSEN] = {"chosen", 1, &chosen, 1, &even, swap},
                                     [ALLOCATED] = {"allocated", 1, &allocated, 1, &even, swap},
                                     [SET_ROUND] = {"round", 1, &number, 0, NULL, set_round}};
    both = groups_new(clients, servers);
    run_script(&both, &(dunlin_service){"model", LENGTH(methods), methods, NULL}, call_all);
    if (both.is_server)
        CHECK_EQUAL(calls_served, REPEATS);
    dunlin_part_free(in.part);
    dunlin_part_free(out.part);
    in.part = out.part = NULL;
    groups_free(&both);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int clients = 1; clients <= MOST_RANKS; clients++)
        for (int servers = 1; servers <= MOST_RANKS && clients + servers <= world_size(); servers++)
            run_groups(clients, servers, MPI_INT);

    MPI_Datatype derived;
    MPI_Type_contiguous(1, MPI_INT, &derived);
    MPI_Type_commit(&derived);
    run_groups(2, 2, derived);
    MPI_Type_free(&derived);
    MPI_Finalize();
}
