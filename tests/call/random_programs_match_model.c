/* ranks: 2 3 4 5 */
/* machines: 2+2 */
/* labels: call */
/* A seeded mixture of blocking, started and unwaited calls, whose sizes and parts change, and which fail or
 * are given up. Timing decides some outcomes, so the model asks only what must hold in any case: bytes are
 * right, each failure has a reason and is reported, and a call that is said not to have run has not. An
 * argument gives the number of seeds. */
#include "groups.h"

#include <stdint.h>

enum { EVEN, CHOSEN, POST_EVEN, POST_CHOSEN, SMALL, METHODS };
enum { STEPS = 250, MOST_RANKS = 4, MOST_ELEMENTS = 20000, MOST_PENDING = 5, UNTOUCHED = -7 };

/* What the dice are thrown for. */
enum { METHOD, TOTAL, CYCLIC, FORM, WISH, LENGTH, SCATTER, MEMORY, START, WAIT, MISHAP, CULPRIT };
enum { SERVER_FAILS, CLIENT_FAILS, CLIENT_CANCELS, CLIENT_IS_IMPATIENT, MISHAP_ODDS = 24 };

static groups both;
static int seed, lent_out;
static bool has_run[STEPS], must_have_run[STEPS], must_not_have_run[STEPS], was_reported[STEPS];

/* The same at every rank. */
static int dice(int purpose, int step, int rank, int sides)
{
    uint64_t x = (((uint64_t)seed * 16 + purpose) * STEPS + step) * 64 + rank;
    for (int i = 0; i < 3; i++)
        x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U + 1;
    return (int)((x >> 33) % sides);
}

static int method_of(int step)
{
    return dice(METHOD, step, 0, METHODS);
}

static bool has_results(int method)
{
    return method != POST_EVEN && method != POST_CHOSEN;
}

static int mishap_of(int step)
{
    return dice(MISHAP, step, 0, MISHAP_ODDS);
}

static bool befalls(int mishap, int step, int ranks)
{
    return mishap_of(step) == mishap && dice(CULPRIT, step, 0, ranks) == both.rank;
}

static int total_of(int step)
{
    return (int[]){0, 3, 700, 4100, 9000, MOST_ELEMENTS}[dice(TOTAL, step / 30, 0, 6)];
}

/* Ranks of servers count on from MOST_RANKS. */
static int length_of(int step, int sender, int receiver)
{
    int which = dice(LENGTH, step, sender * 8 + (dice(SCATTER, step, sender, 2) ? receiver : 0), 6);
    return (int[]){0, 1, 200, 2048, 2049, MOST_ELEMENTS}[which];
}

static int element(int step, MPI_Count index)
{
    return step * 1000003 + (int)index;
}

static int first_element(int step, int sender, int receiver)
{
    return element(step, sender * 8 + (dice(SCATTER, step, sender, 2) ? receiver : 0));
}

static MPI_Count index_at(const dunlin_part *part, MPI_Count position)
{
    const dunlin_axis *axis = part->axes;
    if (part->indices)
        return part->indices[position];
    return axis->first +
           (axis->block ? position / axis->block * axis->stride + position % axis->block : position);
}

/* A list has the same elements backwards. */
static const dunlin_part *new_part(dunlin_axis axis, bool as_list)
{
    static MPI_Count indices[MOST_ELEMENTS];
    const dunlin_part *grid, *list;
    CHECK_OK(dunlin_part_new(1, &axis, DUNLIN_ROW_MAJOR, &grid));
    if (!as_list)
        return grid;
    for (MPI_Count i = 0; i < grid->count; i++)
        indices[i] = index_at(grid, grid->count - 1 - i);
    CHECK_OK(dunlin_part_new_list(1, &axis.total, DUNLIN_ROW_MAJOR, grid->count, indices, &list));
    dunlin_part_free(grid);
    return list;
}

/* Each rank changes the form of its part at steps of its own. */
static const dunlin_part *new_senders_part(int step, int sender, int ranks)
{
    int total = total_of(step);
    return new_part(dice(CYCLIC, step / 40, sender / MOST_RANKS, 2)
                        ? dunlin_cyclic(total, 7, both.rank, ranks)
                        : dunlin_even(total, both.rank, ranks),
                    dice(FORM, (step + 5 * sender) / 16, sender, 3) == 0);
}

static void release(void *data)
{
    CHECK(lent_out-- > 0);
    free(data);
}

/* What a rank sends in one call. */
typedef struct {
    int step;
    const dunlin_part *part;
    MPI_Count counts[MOST_RANKS];
    int array[MOST_ELEMENTS], numbers[MOST_RANKS * MOST_ELEMENTS];
    size_t numbers_in_use;
    dunlin_value values[3];
} message;

static void compose(message *self, int step, int sender, int senders, int receivers)
{
    self->step = step;
    self->values[0] = dunlin_one(&self->step);
    self->part = new_senders_part(step, sender, senders);
    for (MPI_Count i = 0; i < self->part->count; i++)
        self->array[i] = element(step, index_at(self->part, i));
    self->values[1] = dunlin_array(self->array, self->part);

    bool scatters = dice(SCATTER, step, sender, 2);
    self->numbers_in_use = 0;
    for (int receiver = 0; receiver < (scatters ? receivers : 1); receiver++) {
        self->counts[receiver] = length_of(step, sender, receiver);
        for (int i = 0, first = first_element(step, sender, receiver); i < self->counts[receiver]; i++)
            self->numbers[self->numbers_in_use++] = first + i;
    }
    self->values[2] = scatters ? dunlin_each_sized(self->numbers, receivers, self->counts)
                               : dunlin_one_sized(self->numbers, self->counts[0]);
    if (method_of(step) == SMALL || dice(MEMORY, step, sender, 3) > 0)
        return;
    size_t size = self->numbers_in_use * sizeof(int);
    void *copy = memcpy(malloc(size + 1), self->numbers, size);
    self->values[2].data = copy;
    self->values[2] = dunlin_lent(self->values[2], release, copy);
    lent_out++;
}

static void spoil(message *self)
{
    if (!self->part)
        return;
    memset(self->array, -1, (size_t)self->part->count * sizeof(int));
    memset(self->numbers, -1, self->numbers_in_use * sizeof(int));
    dunlin_part_free(self->part);
    self->part = NULL;
}

static void check_received(const dunlin_received *got, int step, int first_sender, int senders)
{
    for (int sender = 0; sender < senders; sender++)
        CHECK_EQUAL(((const int *)got[0].data)[sender], step);
    if (method_of(step) == SMALL)
        return;
    CHECK_EQUAL(got[1].total, total_of(step));
    for (MPI_Count i = 0; i < got[1].count; i++)
        CHECK_EQUAL(((const int *)got[1].data)[i], element(step, index_at(got[1].part, i)));
    const int *next = got[2].data;
    for (int sender = 0; sender < senders; sender++) {
        CHECK_EQUAL(got[2].counts[sender], length_of(step, first_sender + sender, both.rank));
        int first = first_element(step, first_sender + sender, both.rank);
        for (int i = 0; i < got[2].counts[sender]; i++)
            CHECK_EQUAL(*next++, first + i);
    }
}

/* Servers */

static message answer;

static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    (void)context, (void)dimensions;
    *part = new_part(dunlin_cyclic(*shape, 50, rank, servers), (*shape + rank) % 3 == 0);
    return NULL;
}

static dunlin_failure *give_results(dunlin_invocation *call, int step)
{
    compose(&answer, step, MOST_RANKS + both.rank, both.servers, both.clients);
    if (call->method != SMALL && dice(MEMORY, step, 16, 3) == 0)
        answer.values[1] = dunlin_array(call->arguments[1].data, call->arguments[1].part);
    bool keeps = dice(MEMORY, step, 17 + both.rank, 2);
    answer.values[1].is_kept = answer.values[2].is_kept = keeps;
    dunlin_failure *failure = dunlin_return(call, answer.values);
    if (!keeps)
        spoil(&answer);
    if (!keeps && call->method != SMALL)
        memset(call->arguments[1].data, -1, (size_t)call->arguments[1].count * sizeof(int));
    return failure;
}

static dunlin_failure *run(dunlin_invocation *call)
{
    int step = *(const int *)call->arguments[0].data;
    spoil(&answer);
    CHECK_EQUAL(call->method, method_of(step));
    for (int later = step; later < STEPS; later++)
        CHECK(!has_run[later]);
    has_run[step] = true;
    check_received(call->arguments, step, 0, both.clients);
    if (has_results(call->method))
        CHECK_OK(give_results(call, step));
    return befalls(SERVER_FAILS, step, both.servers) ? dunlin_fail("%d", step) : NULL;
}

/* Clients */

static connection servers;
static dunlin_received results[3];
static MPI_Count wanted_count[STEPS];

static void note_failures(dunlin_failure *list, int step)
{
    for (const dunlin_failure *failure = list; failure; failure = failure->next) {
        if (failure->cause == DUNLIN_METHOD_FAILED) {
            int failed = atoi(failure->message);
            CHECK(failure->earlier ? failed < step : failed == step);
            CHECK_EQUAL(mishap_of(failed), failure->side == DUNLIN_SERVER ? SERVER_FAILS : CLIENT_FAILS);
            was_reported[failed] = true;
        } else if (failure->cause != DUNLIN_CANCELLED && failure->cause != DUNLIN_TIMED_OUT) {
            CHECK_OK(failure);
        } else if (!failure->earlier) {
            CHECK_EQUAL(mishap_of(step),
                        failure->cause == DUNLIN_CANCELLED ? CLIENT_CANCELS : CLIENT_IS_IMPATIENT);
        }
        if (step < STEPS &&
            (failure->earlier || (failure->side == DUNLIN_CLIENT && failure->rank != both.rank)))
            must_not_have_run[step] = true;
    }
    dunlin_failure_free(list);
}

static dunlin_received *fresh_results(void)
{
    static int steps[MOST_RANKS];
    *steps = UNTOUCHED;
    results[0] = dunlin_into(steps, MOST_RANKS);
    return results;
}

static void check_outcome(dunlin_failure *failure, int step)
{
    must_have_run[step] = !failure;
    if (failure) {
        CHECK_EQUAL(*(const int *)results[0].data, UNTOUCHED);
        note_failures(failure, step);
        return;
    }
    CHECK(mishap_of(step) != SERVER_FAILS);
    if (has_results(method_of(step)))
        check_received(results, step, MOST_RANKS, both.servers);
    if (method_of(step) <= CHOSEN)
        CHECK_EQUAL(results[1].count, wanted_count[step]);
}

static void wish(int step, const dunlin_part *passed)
{
    int total = total_of(step), choice = dice(WISH, (step + 3 * both.rank) / 12, both.rank, 4);
    const dunlin_part *part = choice < 2 ? new_part(dunlin_cyclic(total, 3, 0, 2), choice) : NULL;
    CHECK_OK(dunlin_want(servers.proxy, method_of(step), 1, part));
    wanted_count[step] = (part ? part : passed)->count;
    dunlin_part_free(part);
}

/* NULL unless it has been started. */
static dunlin_pending *make_call(int step)
{
    static message call;
    int method = method_of(step);
    compose(&call, step, both.rank, both.clients, both.servers);
    char text[16];
    snprintf(text, sizeof text, "%d", step);
    if (befalls(CLIENT_FAILS, step, both.clients))
        call.values[0] = dunlin_failed(text);
    if (method <= CHOSEN)
        wish(step, call.part);
    CHECK_OK(dunlin_set_time_limit(servers.client, befalls(CLIENT_IS_IMPATIENT, step, both.clients) * 1e-5));

    dunlin_pending *pending = NULL;
    bool cancels = befalls(CLIENT_CANCELS, step, both.clients);
    if (cancels || (dice(START, step / 20, 0, 2) && dice(START, step, 1 + both.rank, 2)))
        pending = dunlin_start(servers.proxy, method, call.values);
    else if (has_results(method))
        check_outcome(dunlin_call(servers.proxy, method, call.values, fresh_results()), step);
    else
        note_failures(dunlin_call(servers.proxy, method, call.values, NULL), step);
    spoil(&call);
    if (cancels)
        dunlin_cancel(pending);
    return pending;
}

/* Each client waits for its calls in an order of its own, and for the last ones after the stop. */
static void make_calls(const dunlin_service *service)
{
    servers = connect_to(both.bridge, service);
    dunlin_pending *pending[MOST_PENDING] = {0};
    int steps[MOST_PENDING];
    for (int step = 0; step < STEPS; step++) {
        int slot = dice(WAIT, step, both.rank, MOST_PENDING);
        if (pending[slot])
            check_outcome(dunlin_wait(pending[slot], fresh_results()), steps[slot]);
        pending[slot] = make_call(steps[slot] = step);
    }
    CHECK_OK(dunlin_set_time_limit(servers.client, dice(WAIT, STEPS - 1, 8 + both.rank, 2) * 1e6));
    note_failures(dunlin_stop(servers.client), STEPS);
    for (int slot = 0; slot < MOST_PENDING; slot++)
        if (pending[slot])
            check_outcome(dunlin_wait(pending[slot], fresh_results()), steps[slot]);
    dunlin_received_free(&results[1]);
    dunlin_received_free(&results[2]);
}

static void compare_records(void)
{
    bool at_last_server[STEPS];
    memcpy(at_last_server, has_run, sizeof has_run);
    MPI_Bcast(at_last_server, STEPS, MPI_C_BOOL, world_size() - 1, MPI_COMM_WORLD);
    for (int step = 0; step < STEPS; step++) {
        bool ran = at_last_server[step];
        CHECK(both.is_server ? ran == has_run[step] : ran ? !must_not_have_run[step] : !must_have_run[step]);
        CHECK(!ran || mishap_of(step) != CLIENT_FAILS);
        CHECK(!ran || mishap_of(step) != SERVER_FAILS || both.is_server || was_reported[step]);
        has_run[step] = must_have_run[step] = must_not_have_run[step] = was_reported[step] = false;
    }
    CHECK_EQUAL(lent_out, 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const dunlin_parameter step = {DUNLIN_GATHER, MPI_INT, .count = 1},
                           numbers = {DUNLIN_GATHER, MPI_INT, .count = DUNLIN_VARYING};
    const dunlin_parameter even[] = {step, {DUNLIN_ARRAY, .type = MPI_INT}, numbers};
    const dunlin_parameter chosen[] = {step, {DUNLIN_ARRAY, MPI_INT, .choose = choose}, numbers};
    const dunlin_method methods[] = {[EVEN] = {"even", 3, even, 3, even, run},
                                     [CHOSEN] = {"chosen", 3, chosen, 3, even, run},
                                     [POST_EVEN] = {"post even", 3, even, 0, NULL, run},
                                     [POST_CHOSEN] = {"post chosen", 3, chosen, 0, NULL, run},
                                     [SMALL] = {"small", 1, &step, 1, &step, run}};
    const dunlin_service service = {"s", METHODS, methods, NULL};
    for (int seeds = argc > 1 ? atoi(argv[1]) : 4; seed < seeds; seed++) {
        int clients = 1 + seed % (world_size() - 1);
        both = groups_new(clients, world_size() - clients);
        if (both.is_server)
            CHECK_OK(dunlin_serve(both.bridge, 1, &service));
        else
            make_calls(&service);
        spoil(&answer);
        compare_records();
        groups_free(&both);
    }
    MPI_Finalize();
}
