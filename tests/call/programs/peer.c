/* The C ranks of test_languages.py, which describes the service. */
#include "../groups.h"

enum { LANGUAGE = 0, MOST_RANKS = 16, TOTAL = 1001 };
enum { SIX, GREET, TWICE, REFUSE, COMPLAIN };

static int rank, size, remote_size;

static int mix(int left, int right)
{
    return 3 * left - right;
}

static void mix_elements(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)right)[i] = mix(((int *)left)[i], ((int *)right)[i]);
}

static int number(int index, int sender, int receiver)
{
    return 100 * index + 10 * sender + (index < 3 ? 0 : receiver);
}

static const dunlin_value *make_six(void)
{
    static int numbers[6][MOST_RANKS];
    static dunlin_value values[6];
    for (int i = 0; i < 6; i++) {
        for (int receiver = 0; receiver < remote_size; receiver++)
            numbers[i][receiver] = number(i, rank, receiver);
        values[i] = i < 3 ? dunlin_one(numbers[i]) : dunlin_each(numbers[i], remote_size);
    }
    return values;
}

static void check_six(const dunlin_received *got)
{
    for (int i = 0; i < 6; i++) {
        const int *numbers = got[i].data;
        int folded = 7;
        for (int sender = 0; sender < remote_size; sender++) {
            if (i % 3 == 0)
                CHECK_EQUAL(numbers[sender], number(i, sender, rank));
            else if (i % 3 == 1 || sender < rank)
                folded = mix(folded, number(i, sender, rank));
        }
        if (i % 3 != 0)
            CHECK_EQUAL(*numbers, folded);
    }
}

static dunlin_value make_name(char *name, int of)
{
    return dunlin_one_sized(name, sprintf(name, "größe %.*s", of, "****************"));
}

static void check_names(const dunlin_received *got)
{
    const char *next = got->data;
    CHECK_EQUAL(got->values, remote_size);
    for (int sender = 0; sender < remote_size; next += got->counts[sender++]) {
        char name[32];
        CHECK_EQUAL(got->counts[sender], make_name(name, sender).count);
        CHECK(memcmp(next, name, strlen(name)) == 0);
    }
}

static dunlin_failure *run(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    char name[32];
    switch (call->method) {
    case SIX:
        check_six(got);
        return dunlin_return(call, make_six());
    case GREET:
        check_names(got);
        return dunlin_return(call, VALUES(make_name(name, rank)));
    case TWICE:
        for (int i = 0; i < got->count; i++)
            ((double *)got->data)[i] *= 2;
        return dunlin_return(call, VALUES(dunlin_block(got->data, got->first, got->count, got->total)));
    default:
        return rank == 1 ? dunlin_fail("no luck ☘") : dunlin_return(call, VALUES(dunlin_one(&rank)));
    }
}

static void check_no_luck(dunlin_failure *failure, bool earlier)
{
    CHECK(failure && strstr(failure->message, "no luck ☘") && !failure->next);
    CHECK_EQUAL(failure->rank, 1);
    CHECK_EQUAL(failure->earlier, earlier);
    dunlin_failure_free(failure);
}

static void call_all(connection link)
{
    dunlin_received results[6] = {0};
    char name[32];
    check_no_luck(dunlin_call(link.proxy, REFUSE, NULL, NULL), false);
    CHECK_OK(dunlin_call(link.proxy, SIX, make_six(), results));
    check_six(results);
    CHECK_OK(dunlin_call(link.proxy, GREET, VALUES(make_name(name, rank)), results));
    check_names(results);

    double block[TOTAL];
    MPI_Count first = dunlin_block_start(TOTAL, rank, size),
              count = dunlin_block_start(TOTAL, rank + 1, size) - first;
    for (int i = 0; i < count; i++)
        block[i] = (double)(first + i);
    CHECK_OK(dunlin_wait(dunlin_start(link.proxy, TWICE, VALUES(dunlin_block(block, first, count, TOTAL))),
                         results));
    CHECK_EQUAL(results->count, count);
    for (int i = 0; i < count; i++)
        CHECK_CLOSE(((double *)results->data)[i], 2 * block[i], 0);

    for (int i = 0; i < 6; i++)
        dunlin_received_free(&results[i]);
    CHECK_OK(dunlin_call(link.proxy, COMPLAIN, NULL, NULL));
    check_no_luck(dunlin_stop(link.client), true);
}

static void meet(MPI_Comm own, int leader, bool is_client, MPI_Op op)
{
    const int start = 7;
    dunlin_parameter six[6];
    for (int i = 0; i < 6; i++)
        six[i] = (dunlin_parameter){DUNLIN_GATHER + i % 3, MPI_INT, 1, op, &start, NULL};
    const dunlin_parameter text = {DUNLIN_GATHER, MPI_CHAR, .count = DUNLIN_VARYING};
    const dunlin_parameter array = {DUNLIN_ARRAY, .type = MPI_DOUBLE};
    const dunlin_method methods[] = {{"six", 6, six, 6, six, run},
                                     {"greet", 1, &text, 1, &text, run},
                                     {"twice", 1, &array, 1, &array, run},
                                     {"refuse", 0, NULL, 1, six, run},
                                     {"complain", 0, NULL, 0, NULL, run}};
    const dunlin_service service = {"peer", LENGTH(methods), methods, NULL};

    MPI_Comm bridge;
    MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, leader, 0, &bridge);
    MPI_Comm_remote_size(bridge, &remote_size);
    if (is_client)
        call_all(connect_to(bridge, &service));
    else
        CHECK_OK(dunlin_serve(bridge, 1, &service));
    MPI_Comm_free(&bridge);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm own;
    MPI_Op op;
    MPI_Op_create(mix_elements, false, &op);
    MPI_Comm_split(MPI_COMM_WORLD, LANGUAGE, 0, &own);
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &size);
    for (int i = 1; i < argc; i++) {
        bool is_client = argv[i][0] == 'c';
        meet(own, atoi(argv[i] + 1), is_client, op);
        if (rank == 0)
            printf("C %s\n", argv[i]);
    }
    MPI_Op_free(&op);
    MPI_Comm_free(&own);
    MPI_Finalize();
}
