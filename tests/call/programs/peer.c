/* The C ranks of languages.py, which describes the service. */
#include "../groups.h"

#include <unistd.h>

enum { LANGUAGE = 0, MOST_RANKS = 16, TOTAL = 1001, ROWS = 7, COLUMNS = 5 };
enum { SIX, GREET, WORDS, MATRIX, POINTS, SAMPLE, TWICE, BOX, CYCLIC, LISTED, LINGER, REFUSE, COMPLAIN };

#define POINT "{id: int32, x: float64}"

typedef struct {
    int id;
    double x;
} point;

typedef struct {
    const char *name;
    bool valid;
    point origin;
    dunlin_list tags;
    dunlin_matrix stress;
} sample;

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

/* It lasts until the next is made. */
static const sample *make_sample(int of)
{
    static char names[MOST_RANKS][32];
    static const char *words[MOST_RANKS];
    static double stress[MOST_RANKS][3];
    static sample made;
    for (int i = 0; i <= of; i++) {
        words[i] = make_name(names[i], i).data;
        for (int j = 0; j < 3; j++)
            stress[i][j] = 100 * of + 10 * i + j;
    }
    made = (sample){names[of], of % 2 == 1, {of, 0.25}, {of + 1, words}, {of + 1, 3, stress}};
    return &made;
}

static dunlin_value make_value(int method)
{
    static point points[MOST_RANKS];
    const sample *mine = make_sample(rank);
    for (int k = 0; k < rank; k++)
        points[k] = (point){10 * rank + k, k + 0.5};
    return method == POINTS   ? dunlin_one_sized(points, rank)
           : method == WORDS  ? dunlin_one(&mine->tags)
           : method == MATRIX ? dunlin_one(&mine->stress)
                              : dunlin_one(mine);
}

static void check_words(const dunlin_list *got, const dunlin_list *expected)
{
    CHECK_EQUAL(got->count, expected->count);
    for (int i = 0; i < got->count; i++)
        CHECK(strcmp(((const char *const *)got->items)[i], ((const char *const *)expected->items)[i]) == 0);
}

static void check_matrix(const dunlin_matrix *got, const dunlin_matrix *expected)
{
    CHECK_EQUAL(got->rows, expected->rows);
    CHECK_EQUAL(got->columns, expected->columns);
    for (int i = 0; i < got->rows * got->columns; i++)
        CHECK_CLOSE(((const double *)got->items)[i], ((const double *)expected->items)[i], 0);
}

static void check_sample(const sample *got, const sample *expected)
{
    CHECK(strcmp(got->name, expected->name) == 0);
    CHECK_EQUAL(got->valid, expected->valid);
    CHECK_EQUAL(got->origin.id, expected->origin.id);
    CHECK_CLOSE(got->origin.x, expected->origin.x, 0);
    check_words(&got->tags, &expected->tags);
    check_matrix(&got->stress, &expected->stress);
}

static void check_values(int method, const dunlin_received *got)
{
    const point *next = got->data;
    CHECK_EQUAL(got->values, remote_size);
    for (int sender = 0; sender < remote_size; sender++) {
        const sample *expected = make_sample(sender);
        if (method == WORDS)
            check_words((const dunlin_list *)got->data + sender, &expected->tags);
        else if (method == MATRIX)
            check_matrix((const dunlin_matrix *)got->data + sender, &expected->stress);
        else if (method == SAMPLE)
            check_sample((const sample *)got->data + sender, expected);
        else
            CHECK_EQUAL(got->counts[sender], sender);
        for (int k = 0; method == POINTS && k < sender; k++, next++) {
            CHECK_EQUAL(next->id, 10 * sender + k);
            CHECK_CLOSE(next->x, k + 0.5, 0);
        }
    }
}

static const dunlin_part *make_part(int method, bool is_client)
{
    const dunlin_part *part;
    dunlin_axis axes[] = {dunlin_even(ROWS, 0, 1), dunlin_even(COLUMNS, 0, 1)};
    MPI_Count indices[ROWS * COLUMNS], count = 0;
    if (method == LISTED) {
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            int n = is_client ? ROWS * COLUMNS - 1 - i : i;
            if ((is_client ? n : n / 2) % size == rank)
                indices[count++] = n;
        }
        CHECK_OK(
            dunlin_part_new_list(2, (MPI_Count[]){ROWS, COLUMNS}, DUNLIN_ROW_MAJOR, count, indices, &part));
        return part;
    }
    if (method == BOX)
        axes[is_client] = dunlin_even(axes[is_client].total, rank, size);
    else
        axes[!is_client] = dunlin_cyclic(axes[!is_client].total, is_client ? 2 : 1, rank, size);
    CHECK_OK(dunlin_part_new(2, axes, DUNLIN_ROW_MAJOR, &part));
    return part;
}

static dunlin_failure *choose(void *method, int dimensions, const MPI_Count *shape, int server, int servers,
                              const dunlin_part **part)
{
    CHECK(dimensions == 2 && shape[0] == ROWS && shape[1] == COLUMNS && server == rank && servers == size);
    *part = make_part(*(int *)method, false);
    return NULL;
}

static MPI_Count index_on(const dunlin_axis *axis, MPI_Count local)
{
    return axis->first + (axis->block ? local / axis->block * axis->stride + local % axis->block : local);
}

static double element_of(const dunlin_part *part, MPI_Count k)
{
    MPI_Count columns = part->axes[1].count;
    MPI_Count n = part->indices ? part->indices[k]
                                : index_on(&part->axes[0], k / columns) * COLUMNS +
                                      index_on(&part->axes[1], k % columns);
    MPI_Count value = n / COLUMNS * 100 + n % COLUMNS;
    return (double)value;
}

static void check_part(const dunlin_received *got, int method, bool is_client)
{
    const dunlin_part *part = make_part(method, is_client);
    CHECK_EQUAL(got->count, part->count);
    for (int k = 0; k < got->count; k++)
        CHECK_CLOSE(((double *)got->data)[k], (is_client ? 2 : 1) * element_of(part, k), 0);
    dunlin_part_free(part);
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
    case WORDS ... SAMPLE:
        check_values(call->method, got);
        return dunlin_return(call, VALUES(make_value(call->method)));
    case TWICE ... LISTED:
        if (call->method != TWICE)
            check_part(got, call->method, false);
        for (int i = 0; i < got->count; i++)
            ((double *)got->data)[i] *= 2;
        return dunlin_return(call, VALUES(dunlin_array(got->data, got->part)));
    case LINGER:
        while (!dunlin_cancelled(call))
            usleep(1000);
        return dunlin_return(call, VALUES(dunlin_one(&rank)));
    default:
        return rank == 1 ? dunlin_fail("no luck ☘") : dunlin_return(call, VALUES(dunlin_one(&rank)));
    }
}

static void check_no_luck(dunlin_failure *failure, bool earlier)
{
    CHECK(failure && strstr(failure->message, "no luck ☘"));
    CHECK_EQUAL(failure->rank, 1);
    CHECK_EQUAL(failure->earlier, earlier);
    dunlin_failure_free(failure);
}

static void call_with_part(connection link, int method, dunlin_received *result)
{
    const dunlin_part *part = make_part(method, true);
    double elements[ROWS * COLUMNS];
    for (int k = 0; k < part->count; k++)
        elements[k] = element_of(part, k);
    CHECK_OK(dunlin_call(link.proxy, method, VALUES(dunlin_array(elements, part)), result));
    check_part(result, method, true);
    dunlin_part_free(part);
}

static void call_with_time_limit(connection link)
{
    CHECK_OK(dunlin_set_time_limit(link.client, rank == 0 ? 0.02 : 0));
    dunlin_failure *failure = dunlin_call(link.proxy, LINGER, NULL, NULL);
    CHECK(failure ? failure->cause == DUNLIN_TIMED_OUT : rank > 0);
    dunlin_failure_free(failure);
    CHECK_OK(dunlin_set_time_limit(link.client, 0));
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
    for (int method = WORDS; method <= SAMPLE; method++) {
        CHECK_OK(dunlin_call(link.proxy, method, VALUES(make_value(method)), results));
        check_values(method, results);
    }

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
    for (int method = BOX; method <= LISTED; method++)
        call_with_part(link, method, results);
    call_with_time_limit(link);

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
    const dunlin_parameter cyclic = {DUNLIN_ARRAY, MPI_DOUBLE, .choose = choose, .context = &(int){CYCLIC}};
    const dunlin_parameter listed = {DUNLIN_ARRAY, MPI_DOUBLE, .choose = choose, .context = &(int){LISTED}};
    const dunlin_parameter words = {DUNLIN_GATHER, .count = 1, .schema = "string[]"};
    const dunlin_parameter matrix = {DUNLIN_GATHER, .count = 1, .schema = "float64[,]"};
    const dunlin_parameter points = {DUNLIN_GATHER, .count = DUNLIN_VARYING, .schema = POINT};
    const dunlin_parameter samples = {DUNLIN_GATHER, .count = 1,
                                      .schema = "{name: string, valid: bool, origin: " POINT
                                                ", tags: string[], stress: float64[,]}"};
    const dunlin_method methods[] = {{"six", 6, six, 6, six, run},
                                     {"greet", 1, &text, 1, &text, run},
                                     {"words", 1, &words, 1, &words, run},
                                     {"matrix", 1, &matrix, 1, &matrix, run},
                                     {"points", 1, &points, 1, &points, run},
                                     {"sample", 1, &samples, 1, &samples, run},
                                     {"twice", 1, &array, 1, &array, run},
                                     {"box", 1, &array, 1, &array, run},
                                     {"cyclic", 1, is_client ? &array : &cyclic, 1, &array, run},
                                     {"listed", 1, is_client ? &array : &listed, 1, &array, run},
                                     {"linger", 0, NULL, 1, six, run},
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
