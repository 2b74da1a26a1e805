/* ranks: 5 */
/* labels: call */
/* Parts that do not fit are a clear failure at every client. A plan is made once, and again when one rank's
 * part changes or the servers choose anew. Its cost does not follow the size of the whole array. */
#include "groups.h"

enum { CLIENTS = 2, SERVERS = 3, ROWS = 15, COLUMNS = 10 };
enum { ROWS_OF, CHOSEN, TURN, GIVE, POST };

#define COUNTS(...) ((const MPI_Count[]){__VA_ARGS__})

static groups both;
static int numbers[ROWS * COLUMNS], choices, turn;

static const dunlin_part *box(dunlin_axis rows, dunlin_axis columns)
{
    const dunlin_part *part;
    CHECK_OK(dunlin_part_new(2, (dunlin_axis[]){rows, columns}, DUNLIN_ROW_MAJOR, &part));
    return part;
}

static const dunlin_part *rows(MPI_Count first, MPI_Count count)
{
    return box(dunlin_range(ROWS, first, count), dunlin_even(COLUMNS, 0, 1));
}

static const dunlin_part *list(MPI_Count total, MPI_Count count, const MPI_Count *indices)
{
    const dunlin_part *part;
    CHECK_OK(dunlin_part_new_list(1, &total, DUNLIN_ROW_MAJOR, count, indices, &part));
    return part;
}

static dunlin_failure *echo(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    return dunlin_return(
        call, VALUES(dunlin_array(got->data, got->part), dunlin_one(&got->first), dunlin_one(&choices)));
}

/* The blocks of rows move on by one server with each turn. An array of 7 or 8 elements makes server 1 err. */
static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    (void)context;
    choices++;
    if (dimensions == 2) {
        *part = box(dunlin_even(shape[0], (rank + turn) % servers, servers), dunlin_even(shape[1], 0, 1));
        return NULL;
    }
    if (shape[0] == 7 && rank == 1)
        return dunlin_fail("no part");
    *part = list(shape[0] + (rank == 1), 0, NULL);
    return NULL;
}

/* Only an odd turn is announced. */
static dunlin_failure *next_turn(dunlin_invocation *call)
{
    if (++turn % 2)
        dunlin_choose_again(call);
    return NULL;
}

/* Server 2 has this many rows of the result, which should be 5. */
static dunlin_failure *give(dunlin_invocation *call)
{
    int count = call->rank == 2 ? *(const int *)call->arguments[0].data : 5;
    const dunlin_part *part = rows(call->rank == 2 ? ROWS - count : 5 * call->rank, count);
    dunlin_failure *failure =
        dunlin_return(call, VALUES(dunlin_array(numbers + part->axes[0].first * COLUMNS, part)));
    dunlin_part_free(part);
    return failure;
}

static dunlin_failure *post(dunlin_invocation *call)
{
    CHECK_EQUAL(*(const int *)call->arguments[0].data, call->arguments[0].first);
    return NULL;
}

static const dunlin_parameter results[] = {{DUNLIN_ARRAY, .type = MPI_INT},
                                           {DUNLIN_GATHER, MPI_COUNT, .count = 1},
                                           {DUNLIN_REDUCE, MPI_INT, 1, .op = MPI_MAX}};
static const dunlin_parameter chosen = {DUNLIN_ARRAY, MPI_INT, .choose = choose};
static const dunlin_method methods[] = {[ROWS_OF] = {"rows", 1, results, 3, results, echo},
                                        [CHOSEN] = {"chosen", 1, &chosen, 3, results, echo},
                                        [TURN] = {"turn", 0, NULL, 0, NULL, next_turn},
                                        [GIVE] = {"give", 1, &results[2], 1, results, give},
                                        [POST] = {"post", 1, &chosen, 0, NULL, post}};

static MPI_Count firsts[SERVERS];

/* Frees the part, and sets `firsts` and `choices`. A part that is accepted consists of whole rows. */
static dunlin_failure *pass(dunlin_proxy *proxy, int method, const dunlin_part *part)
{
    const int *own = numbers + (part->indices ? 0 : part->axes[0].first * COLUMNS);
    int back[ROWS * COLUMNS];
    dunlin_received got[] = {dunlin_into(back, LENGTH(back)), dunlin_into(firsts, SERVERS),
                             dunlin_into(&choices, 1)};
    dunlin_failure *failure = dunlin_call(proxy, method, VALUES(dunlin_array(own, part)), got);
    for (int i = 0; !failure && i < part->count; i++)
        CHECK_EQUAL(back[i], own[i]);
    dunlin_part_free(part);
    return failure;
}

static const dunlin_part *own_rows(void)
{
    return both.rank == 0 ? rows(0, 4) : rows(4, ROWS - 4);
}

static void whole_rows_by_default(dunlin_proxy *proxy)
{
    CHECK_OK(pass(proxy, ROWS_OF, box(dunlin_even(14, both.rank, CLIENTS), dunlin_even(COLUMNS, 0, 1))));
    CHECK(firsts[0] == 0 && firsts[1] == 50 && firsts[2] == 100);
}

static void refuse_senders(dunlin_proxy *proxy, int method, const dunlin_part *part, const char *message)
{
    char text[200];
    snprintf(text, sizeof text, "server 0 in s.%s: in argument 0, %s", methods[method].name, message);
    CHECK_FAILURE(pass(proxy, method, part), DUNLIN_WRONG_LENGTH, text);
    CHECK_OK(pass(proxy, method, own_rows()));
}

static void faulty_senders(dunlin_proxy *proxy)
{
    dunlin_axis all = dunlin_even(COLUMNS, 0, 1);
    for (int method = ROWS_OF; method <= CHOSEN; method++) {
        refuse_senders(proxy, method, both.rank ? rows(5, 10) : own_rows(),
                       "the senders' parts hold 140 elements of an array of 150");
        refuse_senders(proxy, method, both.rank ? rows(3, 11) : own_rows(),
                       "senders 0 and 1 both hold element (3, 0)");
        refuse_senders(proxy, method, box(dunlin_cyclic(ROWS, 2, both.rank, 2 + both.rank), all),
                       "senders 0 and 1 both hold element (8, 0)");
        refuse_senders(proxy, method,
                       both.rank ? box(dunlin_range(COLUMNS, 0, 0), dunlin_even(ROWS, 0, 1)) : own_rows(),
                       "the array's shape is 15 x 10 at sender 0, but 10 x 15 at sender 1");
    }
    refuse_senders(proxy, ROWS_OF, list(6, 3, both.rank ? COUNTS(5, 1, 4) : COUNTS(1, 0, 3)),
                   "senders 0 and 1 both hold element (1)");
    refuse_senders(proxy, ROWS_OF, list(6, 3, both.rank ? COUNTS(5, 2, 4) : COUNTS(0, 3, 0)),
                   "sender 0 twice holds element (0)");
    refuse_senders(proxy, ROWS_OF, list(6, 1, COUNTS(both.rank)),
                   "the senders' parts hold 2 elements of an array of 6");
}

static void faulty_receivers(dunlin_proxy *proxy)
{
    CHECK_FAILURE(pass(proxy, CHOSEN, list(7, both.rank ? 7 : 0, COUNTS(0, 1, 2, 3, 4, 5, 6))),
                  DUNLIN_METHOD_FAILED, "server 1 in s.chosen: no part");
    CHECK_FAILURE(
        pass(proxy, CHOSEN, list(8, both.rank ? 8 : 0, COUNTS(0, 1, 2, 3, 4, 5, 6, 7))), DUNLIN_WRONG_LENGTH,
        "server 1 in s.chosen: in argument 0, the array's shape is 8 at sender 0, but 9 at receiver 1");
    CHECK_OK(pass(proxy, CHOSEN, own_rows()));

    const dunlin_part *other = list(150, 0, NULL);
    CHECK_FAILURE(dunlin_want(proxy, ROWS_OF, 1, other), DUNLIN_MISUSE,
                  "s.rows has no result 1 that is a distributed array");
    CHECK_OK(dunlin_want(proxy, ROWS_OF, 0, both.rank ? other : NULL));
    dunlin_part_free(other);
    CHECK_FAILURE(
        pass(proxy, ROWS_OF, own_rows()), DUNLIN_WRONG_LENGTH,
        "server 0 in s.rows: in result 0, the array's shape is 15 x 10 at sender 0, but 150 at receiver 1");
    CHECK_OK(dunlin_want(proxy, ROWS_OF, 0, NULL));
    CHECK_OK(pass(proxy, ROWS_OF, own_rows()));
}

static void faulty_results(dunlin_proxy *proxy)
{
    dunlin_received got = {0};
    CHECK_FAILURE(dunlin_call(proxy, GIVE, VALUES(dunlin_one(&(int){4})), &got), DUNLIN_WRONG_LENGTH,
                  "server 0 in s.give: in result 0, the senders' parts hold 140 elements of an array of 150");
    CHECK_OK(dunlin_call(proxy, GIVE, VALUES(dunlin_one(&(int){5})), &got));
    CHECK(got.part->dimensions == 2 && got.part->axes[0].count == 8 - both.rank);
    CHECK_EQUAL(*(const int *)got.data, 80 * both.rank);
    CHECK_FAILURE(dunlin_call(proxy, GIVE, VALUES(dunlin_one(&(int){6})), &got), DUNLIN_WRONG_LENGTH,
                  "server 0 in s.give: in result 0, senders 1 and 2 both hold element (9, 0)");
    dunlin_received_free(&got);
}

static void check_choice(dunlin_proxy *proxy, const dunlin_part *part, int expected_choices, int first)
{
    CHECK_OK(pass(proxy, CHOSEN, part));
    CHECK_EQUAL(choices, expected_choices);
    CHECK_EQUAL(firsts[0], first);
}

/* Its rows as a list if `is_list`, so that a client's part can change while the other's stays. */
static const dunlin_part *own_rows_as(bool is_list)
{
    if (!is_list)
        return own_rows();
    MPI_Count indices[4 * COLUMNS];
    for (int i = 0; i < LENGTH(indices); i++)
        indices[i] = i;
    const dunlin_part *part;
    CHECK_OK(
        dunlin_part_new_list(2, COUNTS(ROWS, COLUMNS), DUNLIN_ROW_MAJOR, LENGTH(indices), indices, &part));
    return part;
}

static void planned_once(dunlin_proxy *proxy)
{
    CHECK_OK(pass(proxy, CHOSEN, own_rows()));
    int before = choices;
    check_choice(proxy, own_rows(), before, 0);
    check_choice(proxy, own_rows_as(both.rank == 0), before + 1, 0);
    check_choice(proxy, own_rows_as(both.rank == 0), before + 1, 0);

    CHECK_OK(dunlin_call(proxy, TURN, NULL, NULL));
    check_choice(proxy, own_rows_as(both.rank == 0), before + 1, 0);
    check_choice(proxy, own_rows_as(both.rank == 0), before + 2, 50);

    CHECK_OK(dunlin_call(proxy, TURN, NULL, NULL));
    CHECK_FAILURE(pass(proxy, CHOSEN, own_rows()), DUNLIN_DISAGREEMENT,
                  "server 0 in s.chosen: the servers have chosen other parts than client 1 had planned for, "
                  "so the call did not run");
    check_choice(proxy, own_rows(), before + 4, 100);
}

static void disagree_while_planning(dunlin_proxy *proxy)
{
    CHECK_FAILURE(pass(proxy, both.rank ? CHOSEN : ROWS_OF, own_rows()), DUNLIN_DISAGREEMENT,
                  "client 1: it called s.chosen, but client 0 called s.rows");
    const dunlin_part *part = own_rows();
    for (int i = 0; i < 3; i++)
        CHECK_OK(dunlin_call(proxy, POST, VALUES(dunlin_array(numbers + part->axes[0].first * COLUMNS, part)),
                             NULL));
    CHECK_OK(pass(proxy, CHOSEN, part));
}

/* The answers of several plans are on their way at once, and are read backwards. */
static void plans_in_flight(dunlin_proxy *proxy)
{
    enum { CALLS = 6 };
    dunlin_pending *pending[CALLS];
    for (int i = 0; i < CALLS; i++) {
        int cut = 1 + i / 2;
        const dunlin_part *part = both.rank == 0 ? rows(0, cut) : rows(cut, ROWS - cut);
        pending[i] =
            dunlin_start(proxy, ROWS_OF, VALUES(dunlin_array(numbers + both.rank * cut * COLUMNS, part)));
        dunlin_part_free(part);
    }
    for (int i = CALLS - 1; i >= 0; i--) {
        dunlin_received got[3] = {0};
        CHECK_OK(dunlin_wait(pending[i], got));
        CHECK_EQUAL(got->first, both.rank * (1 + i / 2) * COLUMNS);
        for (int at = 0; at < got->count; at++)
            CHECK_EQUAL(((const int *)got->data)[at], got->first + at);
        for (int r = 0; r < 3; r++)
            dunlin_received_free(&got[r]);
    }
}

/* With steps of 0, one number stands for a server's whole part of 2^48 elements. */
static dunlin_failure *give_huge(dunlin_invocation *call)
{
    const MPI_Count side = 1 << 24;
    const dunlin_part *part = box(dunlin_cyclic(side, 1, call->rank, SERVERS), dunlin_even(side, 0, 1));
    dunlin_failure *failure =
        dunlin_return(call, VALUES(dunlin_kept(dunlin_strided(&numbers[call->rank], part, COUNTS(0, 0)))));
    dunlin_part_free(part);
    return failure;
}

static void probe_huge(dunlin_proxy *proxy)
{
    const MPI_Count side = 1 << 24;
    const dunlin_part *part =
        both.rank ? box(dunlin_range(side, side - 3, 3), dunlin_range(side, 9, 1)) : NULL;
    if (!part)
        CHECK_OK(dunlin_part_new_list(2, COUNTS(side, side), DUNLIN_ROW_MAJOR, 3,
                                      COUNTS(13 * side, 3 * side - 1, side * side - 1), &part));
    CHECK_OK(dunlin_want(proxy, 0, 0, part));
    dunlin_part_free(part);
    int got[3];
    CHECK_OK(dunlin_call(proxy, 0, NULL, (dunlin_received[]){dunlin_into(got, 3)}));
    CHECK(got[0] == 1 && got[1] == 2 && got[2] == 0);
}

static void refuse_parts(void)
{
    const dunlin_part *part;
    const dunlin_axis large = dunlin_range(1 << 27, 0, 0);
    CHECK_FAILURE(dunlin_part_new(33, &large, DUNLIN_ROW_MAJOR, &part), DUNLIN_MISUSE,
                  "an array has 1 to 32 dimensions, not 33");
    CHECK_FAILURE(dunlin_part_new(2, (dunlin_axis[]){large, large}, DUNLIN_ROW_MAJOR, &part),
                  DUNLIN_WRONG_LENGTH, "an array has at most 2^52 elements");
    CHECK_FAILURE(dunlin_part_new(1, (dunlin_axis[]){dunlin_range(9, 7, 3)}, DUNLIN_ROW_MAJOR, &part),
                  DUNLIN_WRONG_LENGTH, "axis 0 of length 9 cannot have 3 indices from 7 on");
    CHECK_FAILURE(dunlin_part_new(1, (dunlin_axis[]){dunlin_cyclic(9, 2, 0, 0)}, DUNLIN_ROW_MAJOR, &part),
                  DUNLIN_MISUSE, "axis 0 cannot have blocks of 2 that start 0 apart");
    CHECK_FAILURE(dunlin_part_new(1, (dunlin_axis[]){dunlin_cyclic(9, 0, 1, 2)}, DUNLIN_ROW_MAJOR, &part),
                  DUNLIN_MISUSE, "axis 0 cannot have blocks of 0 that start 2 apart");
    CHECK_FAILURE(dunlin_part_new_list(1, COUNTS(9), DUNLIN_ROW_MAJOR, 2, COUNTS(8, 9), &part),
                  DUNLIN_WRONG_LENGTH, "item 1 of the list is 9, but the array has 9 elements");
    CHECK(!part);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(CLIENTS, SERVERS);
    for (int i = 0; i < LENGTH(numbers); i++)
        numbers[i] = i;
    refuse_parts();
    void (*const scripts[])(dunlin_proxy *) = {
        whole_rows_by_default,   faulty_senders,  faulty_receivers, faulty_results,
        disagree_while_planning, plans_in_flight, planned_once};
    for (int i = 0; i < LENGTH(scripts); i++)
        run_script(&both, &(dunlin_service){"s", LENGTH(methods), methods, NULL}, scripts[i]);
    run_script(&both,
               &(dunlin_service){"s", 1, &(dunlin_method){"huge", 0, NULL, 1, results, give_huge}, NULL},
               probe_huge);
    groups_free(&both);
    MPI_Finalize();
}
