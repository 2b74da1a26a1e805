/* ranks: 4 */
/* labels: call */
/* Records, lists of strings and matrices pass as C structs or as their bytes. Schemas that differ, or that
 * cannot be read, are a clear failure. */
#include "groups.h"

enum { SIDE = 2, MANY = 3000 };

typedef struct {
    bool is_set;
    double at[2];
    int16_t mark;
} point;

typedef struct {
    const char *name;
    point where;
    dunlin_list tags, points;
    dunlin_matrix stress;
} sample;

#define POINT "{is_set: bool, at: float64[2], mark: int16}"
#define SAMPLE "{name: string, where: " POINT ", tags: string[], points: " POINT "[], stress: int32[,]}"

static groups both;
static point points[MANY];
static const int stress[2][3] = {{1, 2, 3}, {4, 5, 6}};

/* Sample 1 is long enough to travel by itself, and sample 2 is as empty as can be. */
static sample make_sample(int number)
{
    static const char *const tags[] = {"", "größe", NULL};
    if (number == 2)
        return (sample){NULL, points[2], {-1, NULL}, {0, NULL}, {2, 0, NULL}};
    return (sample){"probe", points[number], {3, tags}, {number ? MANY : 2, points}, {2, 3, stress}};
}

static void check_point(point actual, point expected)
{
    CHECK(actual.is_set == expected.is_set && actual.mark == expected.mark);
    CHECK_CLOSE(actual.at[1], expected.at[1], 0);
}

static void check_text(const char *actual, const char *expected)
{
    CHECK_STRING(actual ? actual : "(null)", expected ? expected : "(null)");
}

static void check_sample(const sample *actual, int number)
{
    sample expected = make_sample(number);
    check_text(actual->name, expected.name);
    check_point(actual->where, expected.where);
    CHECK_EQUAL(actual->tags.count, expected.tags.count);
    for (int i = 0; i < expected.tags.count; i++)
        check_text(((const char *const *)actual->tags.items)[i],
                   ((const char *const *)expected.tags.items)[i]);
    CHECK_EQUAL(actual->points.count, expected.points.count);
    for (int i = 0; i < expected.points.count; i++)
        check_point(((const point *)actual->points.items)[i], points[i]);
    CHECK(actual->stress.rows == 2 && actual->stress.columns == expected.stress.columns);
    CHECK(expected.stress.columns == 0 || memcmp(actual->stress.items, stress, sizeof stress) == 0);
}

static dunlin_failure *check_and_answer(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    CHECK_EQUAL(got[0].values, SIDE);
    for (int client = 0; client < SIDE; client++)
        check_sample((const sample *)got[0].data + client, client + call->rank);
    for (int i = 0; i < got[1].count; i++)
        check_point(((const point *)got[1].data)[i], points[got[1].first + i]);
    sample own = make_sample(call->rank + 1);
    return dunlin_return(call, VALUES(dunlin_one(&own), dunlin_one_sized(points, 3)));
}

static void pass_samples(dunlin_proxy *proxy)
{
    sample each[] = {make_sample(both.rank), make_sample(both.rank + 1)};
    dunlin_value arguments[] = {dunlin_each(each, SIDE), dunlin_block(points, 0, both.rank ? 0 : MANY, MANY)};
    dunlin_received got[2] = {0};
    for (int repeat = 0; repeat < 2; repeat++) {
        CHECK_OK(dunlin_call(proxy, 0, arguments, got));
        for (int server = 0; server < SIDE; server++)
            check_sample((const sample *)got[0].data + server, server + 1);
        CHECK_EQUAL(got[1].counts[1], 3);
        check_point(((const point *)got[1].data)[5], points[2]);
    }
    dunlin_received_free(&got[0]);
    dunlin_received_free(&got[1]);

    dunlin_failure *failure =
        dunlin_call(proxy, 0, arguments, (dunlin_received[]){dunlin_into(each, SIDE), {0}});
    CHECK_STRING(failure->message, "result 0 has strings or lists, so its dunlin_received must start as {0}");
    dunlin_failure_free(failure);
    each[1].tags.count = both.rank ? -2 : 0;
    CHECK_FAILURE(dunlin_call(proxy, 0, arguments, NULL), DUNLIN_MISUSE,
                  "client 1 in s.m: argument 0 has a list whose length is negative or too large");
}

static dunlin_failure *accept_anything(dunlin_invocation *call)
{
    return dunlin_return(call, VALUES(dunlin_one(&call->rank)));
}

static dunlin_value passed;
static const char *expected_message;

static void pass_value(dunlin_proxy *proxy)
{
    dunlin_failure *failure = dunlin_call(proxy, 0, &passed, NULL);
    CHECK_STRING(failure ? failure->message : "", expected_message);
    dunlin_failure_free(failure);
}

static void check_pair(dunlin_parameter client, dunlin_parameter server, dunlin_value value,
                       const char *message)
{
    const dunlin_parameter number = {DUNLIN_GATHER, MPI_INT, .count = 1};
    client.kind = server.kind = DUNLIN_GATHER;
    passed = value;
    expected_message = message;
    dunlin_method method = {"m", 1, both.is_client ? &client : &server, 1, &number, accept_anything};
    run_script(&both, &(dunlin_service){"s", 1, &method, NULL}, pass_value);
}

#define SCHEMA(text, ...) ((dunlin_parameter){.count = 1, .schema = (text), __VA_ARGS__})

static void compare_declarations(void)
{
    const dunlin_value zeros = dunlin_one((const double[4]){0});
    check_pair(SCHEMA("{ IsSet:bool,X:int16 }"), SCHEMA("{is_set: bool, x: int16}"), zeros, "");
    check_pair(SCHEMA("float64[3]"), (dunlin_parameter){.type = MPI_DOUBLE, .count = 3}, zeros, "");
    check_pair(SCHEMA("{x: int32, y: int32}", .encoding = "P"),
               (dunlin_parameter){0, MPI_BYTE, 8, .encoding = "P"}, zeros, "");
    check_pair(SCHEMA("{x: int32, y: int32}", .encoding = "P"),
               SCHEMA("{y: int32, x: int32}", .encoding = "P"), zeros,
               "the client declares (gather {x: int32, y: int32}) -> (gather int32), "
               "but the servers declare (gather {y: int32, x: int32}) -> (gather int32)");

    const dunlin_parameter bytes = {0, MPI_BYTE, DUNLIN_VARYING, .schema = "int64[][]"};
    check_pair(bytes, SCHEMA("int64[,]"), dunlin_one_sized((const int64_t[]){2, 1, 7, 1, 8}, 40), "");
    check_pair(bytes, SCHEMA("int64[][]"), dunlin_one_sized((const int64_t[]){2, 1, 7, 0}, 32), "");
    check_pair(bytes, SCHEMA("int64[,]"), dunlin_one_sized((const int64_t[]){2, 1, 7, 0}, 32),
               "argument 0 has a matrix whose rows differ in length");
    check_pair(bytes, SCHEMA("int64[][]"), dunlin_one_sized((const int64_t[]){INT64_MAX}, 8),
               "argument 0 has bytes that do not fit its schema");
}

static void refuse(dunlin_client *client, dunlin_parameter parameter, const char *message)
{
    dunlin_proxy *proxy;
    parameter.kind = parameter.kind ? parameter.kind : DUNLIN_GATHER;
    dunlin_method method = {"m", 0, NULL, 1, &parameter, NULL};
    dunlin_failure *failure = dunlin_bind(client, &(dunlin_service){"s", 1, &method, NULL}, &proxy);
    if (!failure || !strstr(failure->text, message))
        FAIL("the failure is \"%s\", expected \"%s\" in it", failure ? failure->text : "", message);
    dunlin_failure_free(failure);
}

static void refuse_schemas(void)
{
    dunlin_client *client;
    CHECK_OK(dunlin_connect(both.bridge, &client));
    refuse(client, SCHEMA("{a: double}"),
           "result 0 of s.m has a schema that names no type, at character 4 of \"{a: double}\"");
    refuse(client, SCHEMA("{}"), "lacks a field's name");
    refuse(client, SCHEMA("{a: bool"), "lacks a comma or a closing brace");
    refuse(client, SCHEMA("bool[0]"), "lacks a closing bracket");
    refuse(client, SCHEMA("bool bool"), "goes on after its end");
    refuse(client, SCHEMA("int64[99999999][99999999]"), "is larger than 2^52 bytes");
    refuse(client, SCHEMA("string"), "is a lone string");
    refuse(client, SCHEMA("float64[]"), "is a list of fixed elements");
    refuse(client, SCHEMA("string[]", .kind = DUNLIN_ARRAY), "cannot have strings or lists");
    refuse(client, SCHEMA("string[]", .type = MPI_BYTE), "needs count 1, or MPI_BYTE and DUNLIN_VARYING");
    refuse(client, SCHEMA("int32", .type = MPI_INT), "its datatype is MPI_BYTE or none");
    refuse(client, SCHEMA("int32", .kind = DUNLIN_REDUCE, .op = MPI_SUM), "no MPI operation can fold it");
    static char deep[300001];
    for (int i = 0; i < LENGTH(deep) - 1; i++)
        deep[i] = "{a:"[i % 3];
    refuse(client, SCHEMA(deep), "has more than 64 levels");
    CHECK_OK(dunlin_stop(client));
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(SIDE, SIDE);
    for (int i = 0; i < MANY; i++)
        points[i] = (point){i % 2, {0, i + 0.5}, (int16_t)-i};
    const dunlin_parameter list[] = {SCHEMA(SAMPLE, .kind = DUNLIN_GATHER),
                                     {DUNLIN_ARRAY, .schema = POINT},
                                     SCHEMA(SAMPLE, .kind = DUNLIN_GATHER),
                                     {DUNLIN_GATHER, .count = DUNLIN_VARYING, .schema = POINT}};
    run_script(&both,
               &(dunlin_service){"s", 1, &(dunlin_method){"m", 2, list, 2, list + 2, check_and_answer}, NULL},
               pass_samples);
    compare_declarations();
    if (both.is_client)
        refuse_schemas();
    else
        CHECK_OK(dunlin_serve(both.bridge, 0, NULL));
    groups_free(&both);
    MPI_Finalize();
}
