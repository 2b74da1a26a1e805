/* ranks: 10 */
/* labels: call */
/* Every kind, in both directions, equals a naive model for 1 to 5 clients and servers. Each sender chooses at
 * random between one value and a scatter. One operation neither commutes nor associates. */
#include "groups.h"

enum { MOST_RANKS = 5, MOST_PARAMETERS = 6, MOST_ELEMENTS = 2500, ROUNDS = 4 };

static groups both;
static MPI_Op mix_op;
static int start[MOST_ELEMENTS];

static int mix(int left, int right)
{
    return (int)((unsigned)left * 31U + (unsigned)right * (unsigned)right + 7U);
}

static void mix_elements(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)right)[i] = mix(((int *)left)[i], ((int *)right)[i]);
}

static int apply(MPI_Op op, int left, int right)
{
    if (op == mix_op)
        return mix(left, right);
    if (op == MPI_SUM)
        return left + right;
    return (op == MPI_MIN) == (left < right) ? left : right;
}

/* One parameter in one direction of one call. Anyone can work out from it what every sender passes. */
typedef struct {
    const dunlin_parameter *declared;
    int round, index, senders, receivers;
} flow;

static int draw(flow f, int sender, int receiver, MPI_Count item, int most)
{
    random_state random = {
        (uint64_t)((((f.round * 8 + f.index) * 8 + sender) * 8 + receiver) * 100000L + item)};
    return random_between(&random, 0, most);
}

static bool scatters(flow f, int sender)
{
    return f.round % ROUNDS == 1 || (f.round % ROUNDS > 1 && draw(f, sender, 7, 0, 1));
}

static MPI_Count length(flow f, int sender, int receiver)
{
    if (f.declared->count != DUNLIN_VARYING)
        return f.declared->count;
    return draw(f, sender, scatters(f, sender) ? receiver : 0, -1, f.round % ROUNDS == 3 ? MOST_ELEMENTS : 2);
}

static int element(flow f, int sender, int receiver, MPI_Count item)
{
    return draw(f, sender, scatters(f, sender) ? receiver : 0, item, 2000) - 1000;
}

/* The senders' blocks are uneven, and some are empty. */
static MPI_Count block_start(flow f, int sender)
{
    MPI_Count first = 0;
    for (int before = 0; before < sender; before++)
        first += draw(f, before, 6, 0, 2) * (f.round % ROUNDS == 3 ? 1201 : f.round % ROUNDS);
    return first;
}

static dunlin_value make_value(flow f, int sender, int *data, MPI_Count *counts)
{
    if (f.declared->kind == DUNLIN_ARRAY) {
        MPI_Count first = block_start(f, sender), count = block_start(f, sender + 1) - first;
        for (MPI_Count i = 0; i < count; i++)
            data[i] = draw(f, 0, 0, first + i, 9999);
        return dunlin_block(data, first, count, block_start(f, f.senders));
    }
    int *to = data;
    for (int receiver = 0; receiver < f.receivers; receiver++) {
        counts[receiver] = length(f, sender, receiver);
        for (MPI_Count i = 0; i < counts[receiver]; i++)
            *to++ = element(f, sender, receiver, i);
    }
    if (f.declared->count == DUNLIN_VARYING)
        return scatters(f, sender) ? dunlin_each_sized(data, f.receivers, counts)
                                   : dunlin_one_sized(data, counts[0]);
    return scatters(f, sender) ? dunlin_each(data, f.receivers) : dunlin_one(data);
}

static void check_block(flow f, int receiver, const dunlin_received *got)
{
    MPI_Count total = block_start(f, f.senders), first = 0, count = 0;
    for (int rank = 0; rank <= receiver; rank++) {
        first += count;
        count = total / f.receivers + (rank < total % f.receivers);
    }
    CHECK_EQUAL(got->total, total);
    CHECK_EQUAL(got->first, first);
    CHECK_EQUAL(got->count, count);
    for (MPI_Count i = 0; i < count; i++)
        CHECK_EQUAL(((int *)got->data)[i], draw(f, 0, 0, first + i, 9999));
}

static void check_fold(flow f, int receiver, int senders, const dunlin_received *got)
{
    CHECK_EQUAL(got->values, 1);
    CHECK_EQUAL(got->count, f.declared->count);
    for (MPI_Count i = 0; i < got->count; i++) {
        int expected = f.declared->start ? start[i] : 0;
        for (int sender = 0; sender < senders; sender++)
            expected = apply(f.declared->op, expected, element(f, sender, receiver, i));
        CHECK_EQUAL(((int *)got->data)[i], expected);
    }
}

static void check_list(flow f, int receiver, int senders, const dunlin_received *got)
{
    CHECK_EQUAL(got->values, senders);
    MPI_Count at = 0;
    for (int sender = 0; sender < senders; sender++) {
        if (f.declared->count == DUNLIN_VARYING)
            CHECK_EQUAL(got->counts[sender], length(f, sender, receiver));
        for (MPI_Count i = 0; i < length(f, sender, receiver); i++)
            CHECK_EQUAL(((int *)got->data)[at++], element(f, sender, receiver, i));
    }
    CHECK_EQUAL(got->count, at);
}

static void check_all(const dunlin_method *method, int round, int senders, int receivers,
                      const dunlin_received *got)
{
    for (int i = 0; i < method->argument_count; i++) {
        flow f = {&method->arguments[i], round, i, senders, receivers};
        int folded = f.declared->kind == DUNLIN_SCAN && both.rank < senders ? both.rank : senders;
        if (f.declared->kind == DUNLIN_ARRAY)
            check_block(f, both.rank, &got[i]);
        else if (f.declared->op)
            check_fold(f, both.rank, folded, &got[i]);
        else
            check_list(f, both.rank, folded, &got[i]);
    }
}

static const dunlin_value *make_all(const dunlin_method *method, int round, int senders, int receivers)
{
    static int data[MOST_PARAMETERS][MOST_RANKS * MOST_ELEMENTS];
    static MPI_Count counts[MOST_PARAMETERS][MOST_RANKS];
    static dunlin_value values[MOST_PARAMETERS];
    for (int i = 0; i < method->argument_count; i++)
        values[i] = make_value((flow){&method->arguments[i], round, i, senders, receivers}, both.rank,
                               data[i], counts[i]);
    return values;
}

static const dunlin_service *service;
static int calls_served;

static dunlin_failure *check_and_answer(dunlin_invocation *call)
{
    CHECK_EQUAL(call->method, calls_served / ROUNDS);
    CHECK_EQUAL(call->rank, both.rank);
    const dunlin_method *method = &service->methods[call->method];
    int round = calls_served++;
    check_all(method, round, call->clients, call->servers, call->arguments);
    return dunlin_return(call, make_all(method, round + 25 * ROUNDS, call->servers, call->clients));
}

static void call_all(dunlin_proxy *proxy)
{
    dunlin_received results[MOST_PARAMETERS] = {0};
    for (int round = 0; round < service->method_count * ROUNDS; round++) {
        int index = round / ROUNDS;
        const dunlin_method *method = &service->methods[index];
        const dunlin_value *arguments = make_all(method, round, both.clients, both.servers);
        if ((round + both.clients + both.servers) % 3 == 0)
            CHECK_OK(dunlin_wait(dunlin_start(proxy, index, arguments), results));
        else
            CHECK_OK(dunlin_call(proxy, index, arguments, results));
        check_all(method, round + 25 * ROUNDS, both.servers, both.clients, results);
    }
    for (int i = 0; i < MOST_PARAMETERS; i++)
        dunlin_received_free(&results[i]);
}

static dunlin_parameter ints(dunlin_kind kind, MPI_Count count, MPI_Op op)
{
    return (dunlin_parameter){kind, MPI_INT, count, op,
                              .start = op == MPI_SUM && kind == DUNLIN_REDUCE ? NULL : start};
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Op_create(mix_elements, false, &mix_op);
    for (int i = 0; i < MOST_ELEMENTS; i++)
        start[i] = 17 - i;

    const dunlin_parameter lists[][MOST_PARAMETERS] = {
        {ints(DUNLIN_GATHER, 1, 0), ints(DUNLIN_REDUCE, 1, MPI_SUM), ints(DUNLIN_SCAN, 1, MPI_SUM),
         ints(DUNLIN_GATHER, 2, 0), ints(DUNLIN_REDUCE, 1, MPI_MIN), ints(DUNLIN_SCAN, 1, MPI_MAX)},
        {ints(DUNLIN_GATHER, 1, 0), ints(DUNLIN_REDUCE, 1, mix_op), ints(DUNLIN_SCAN, 1, mix_op),
         ints(DUNLIN_GATHER, 3, 0), ints(DUNLIN_REDUCE, 3, mix_op), ints(DUNLIN_SCAN, 3, MPI_SUM)},
        {ints(DUNLIN_GATHER, 5, 0), ints(DUNLIN_REDUCE, 1, 0), ints(DUNLIN_SCAN, 2, 0),
         ints(DUNLIN_ANY_KIND, 1, 0)},
        {ints(DUNLIN_GATHER, DUNLIN_VARYING, 0), ints(DUNLIN_REDUCE, DUNLIN_VARYING, 0),
         ints(DUNLIN_SCAN, DUNLIN_VARYING, 0)},
        {ints(DUNLIN_SCAN, MOST_ELEMENTS, mix_op)},
        {ints(DUNLIN_ARRAY, 0, 0), ints(DUNLIN_REDUCE, 1, mix_op), ints(DUNLIN_GATHER, DUNLIN_VARYING, 0),
         ints(DUNLIN_ARRAY, 0, 0)},
    };
    const char *names[] = {"six", "mixed", "unfolded", "varying", "long", "arrays"};
    dunlin_method methods[LENGTH(lists)];
    for (int m = 0; m < LENGTH(lists); m++) {
        int count = 0;
        while (count < MOST_PARAMETERS && lists[m][count].kind)
            count++;
        methods[m] = (dunlin_method){names[m], count, lists[m], count, lists[m], check_and_answer};
    }
    service = &(dunlin_service){"model", LENGTH(methods), methods, NULL};

    for (int clients = 1; clients <= MOST_RANKS; clients++) {
        for (int servers = 1; servers <= MOST_RANKS && clients + servers <= world_size(); servers++) {
            both = groups_new(clients, servers);
            calls_served = 0;
            run_script(&both, service, call_all);
            CHECK_EQUAL(calls_served, both.is_server ? LENGTH(methods) * ROUNDS : 0);
            groups_free(&both);
        }
    }
    MPI_Op_free(&mix_op);
    MPI_Finalize();
}
