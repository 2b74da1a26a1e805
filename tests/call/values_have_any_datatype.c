/* ranks: 4 */
/* labels: call */
/* Derived datatypes keep their gaps, the two sides may lay one signature out differently, and the folds of
 * one number agree with MPI's. */
#include "groups.h"

#include <stddef.h>

enum { SIDE = 2 };

typedef struct {
    double value;
    int rank;
} located;

/* The same fields as `located`, the other way round in memory. */
typedef struct {
    int rank, gap;
    double value;
} reversed;

static groups both;

static MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

static MPI_Datatype pair_type(MPI_Datatype first, MPI_Aint first_at, MPI_Datatype second, MPI_Aint second_at)
{
    MPI_Datatype type;
    MPI_Type_create_struct_c(2, (MPI_Count[]){1, 1}, (MPI_Count[]){first_at, second_at},
                             (MPI_Datatype[]){first, second}, &type);
    return committed(type);
}

/* A column of a matrix of three rows, whose next element is the next column. */
static MPI_Datatype column_type(void)
{
    MPI_Datatype vector, column;
    MPI_Type_vector(3, 1, SIDE, MPI_INT, &vector);
    MPI_Type_create_resized(vector, 0, sizeof(int), &column);
    MPI_Type_free(&vector);
    return committed(column);
}

/* One integer that lies so many bytes from its address. */
static MPI_Datatype displaced_type(MPI_Aint displacement)
{
    MPI_Datatype type;
    MPI_Type_create_hindexed(1, (int[]){1}, &displacement, MPI_INT, &type);
    return committed(type);
}

static dunlin_failure *check_layouts(dunlin_invocation *call)
{
    const int *columns = call->arguments[0].data;
    for (int client = 0; client < SIDE; client++)
        for (int row = 0; row < 3; row++)
            CHECK_EQUAL(columns[3 * client + row], 100 * client + 10 * row + call->rank);
    const located *least = call->arguments[1].data;
    CHECK_CLOSE(least->value, -1.5, 0);
    CHECK_EQUAL(least->rank, 1);
    const int *backward = call->arguments[2].data;
    CHECK_EQUAL(backward[-10], 0);
    CHECK_EQUAL(backward[-9], 1);
    return dunlin_return(call, VALUES(dunlin_one(&(located){0.25 + call->rank, call->rank})));
}

static void pass_layouts(dunlin_proxy *proxy)
{
    int matrix[3][SIDE];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < SIDE; column++)
            matrix[row][column] = 100 * both.rank + 10 * row + column;
    reversed mine = {both.rank, 0, -0.5 - both.rank}, all[SIDE] = {{.gap = 77}, {.gap = 77}};
    dunlin_received result = dunlin_into(all, SIDE);
    CHECK_OK(dunlin_call(
        proxy, 0, VALUES(dunlin_each(matrix, SIDE), dunlin_one(&mine), dunlin_one(&both.rank)), &result));
    for (int server = 0; server < SIDE; server++) {
        CHECK_CLOSE(all[server].value, 0.25 + server, 0);
        CHECK_EQUAL(all[server].rank, server);
        CHECK_EQUAL(all[server].gap, 77);
    }
}

static void refuse_swapped_fields(dunlin_proxy *proxy)
{
    dunlin_failure *failure = dunlin_call(proxy, 0, NULL, NULL);
    CHECK(failure && strstr(failure->message, "mixed{2 fields"));
    CHECK_EQUAL(failure->cause, DUNLIN_WRONG_SIGNATURE);
    dunlin_failure_free(failure);
}

static void run_layouts(void)
{
    MPI_Datatype column = column_type(), backward = displaced_type(-40);
    MPI_Datatype pair = pair_type(MPI_DOUBLE, offsetof(reversed, value), MPI_INT, 0);
    MPI_Datatype swapped = pair_type(MPI_INT, 0, MPI_DOUBLE, offsetof(reversed, value));
    dunlin_parameter list[] = {
        {DUNLIN_GATHER, both.is_client ? column : MPI_INT, .count = both.is_client ? 1 : 3},
        {DUNLIN_REDUCE, both.is_client ? pair : MPI_DOUBLE_INT, 1, MPI_MINLOC, .start = &(located){9, 9}},
        {DUNLIN_GATHER, both.is_client ? MPI_INT : backward, .count = 1},
        {DUNLIN_GATHER, both.is_client ? pair : MPI_DOUBLE_INT, .count = 1}};
    dunlin_service service = {"s", 1, &(dunlin_method){"layouts", 3, list, 1, &list[3], check_layouts}, NULL};
    run_script(&both, &service, pass_layouts);
    if (both.is_client)
        list[3].type = swapped;
    run_script(&both, &service, refuse_swapped_fields);
    MPI_Type_free(&column);
    MPI_Type_free(&backward);
    MPI_Type_free(&pair);
    MPI_Type_free(&swapped);
}

static int far_away = 5;

static dunlin_failure *add_one(dunlin_invocation *call)
{
    const int *numbers = (const int *)((uintptr_t)call->arguments[0].data + (uintptr_t)&far_away);
    far_away = numbers[0] + numbers[1] + 1;
    return dunlin_return(call, VALUES(dunlin_one(MPI_BOTTOM)));
}

static void pass_bottom(dunlin_proxy *proxy)
{
    int sums[SIDE];
    dunlin_received result = dunlin_into(sums, SIDE);
    CHECK_OK(dunlin_call(proxy, 0, VALUES(dunlin_one(MPI_BOTTOM)), &result));
    CHECK_EQUAL(sums[1], 11);
}

static void run_absolute_addresses(void)
{
    MPI_Aint address;
    MPI_Get_address(&far_away, &address);
    MPI_Datatype type = displaced_type(address);
    dunlin_parameter absolute = {DUNLIN_GATHER, type, .count = 1};
    dunlin_parameter result = {DUNLIN_GATHER, both.is_client ? MPI_INT : type, .count = 1};
    dunlin_method method = {"bottom", 1, &absolute, 1, &result, add_one};
    run_script(&both, &(dunlin_service){"s", 1, &method, NULL}, pass_bottom);
    MPI_Type_free(&type);
}

/* The sum of doubles is 1 only if it is taken from the left. */
static dunlin_failure *give_numbers(dunlin_invocation *call)
{
    int64_t wide = call->rank ? -(INT64_C(1) << 40) : INT64_C(1) << 41;
    double number = call->rank ? 1 : -1e17;
    return dunlin_return(
        call, VALUES(dunlin_one(&wide), dunlin_one(&wide), dunlin_one(&wide), dunlin_one(&number)));
}

static void check_numbers(dunlin_proxy *proxy)
{
    int64_t sum, least, most;
    double number;
    dunlin_received results[] = {dunlin_into(&sum, 1), dunlin_into(&least, 1), dunlin_into(&most, 1),
                                 dunlin_into(&number, 1)};
    CHECK_OK(dunlin_call(proxy, 0, NULL, results));
    CHECK_EQUAL(sum, INT64_C(1) << 40);
    CHECK_EQUAL(least, -(INT64_C(1) << 40));
    CHECK_EQUAL(most, INT64_C(1) << 41);
    CHECK_CLOSE(number, 1, 0);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(SIDE, SIDE);
    run_layouts();
    run_absolute_addresses();
    dunlin_parameter numbers[] = {{DUNLIN_REDUCE, MPI_INT64_T, 1, .op = MPI_SUM},
                                  {DUNLIN_REDUCE, MPI_INT64_T, 1, .op = MPI_MIN},
                                  {DUNLIN_REDUCE, MPI_INT64_T, 1, .op = MPI_MAX},
                                  {DUNLIN_REDUCE, MPI_DOUBLE, 1, MPI_SUM, .start = &(double){1e17}}};
    dunlin_method method = {"numbers", 0, NULL, 4, numbers, give_numbers};
    run_script(&both, &(dunlin_service){"s", 1, &method, NULL}, check_numbers);
    groups_free(&both);
    MPI_Finalize();
}
