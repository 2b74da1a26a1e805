/* Sets each kind of collective call beside two plain messages that carry as many bytes there and back.
 *
 *     mpicc -O2 bench/call_cases.c -ldunlin_call -o call_cases && mpiexec -n 2 ./call_cases [WORD]
 *
 * It runs the cases whose name has that word. */
#include <dunlin/call.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "median.h"

enum { KIB = 1024, MIB = KIB * KIB, MOST_BYTES = 16 * MIB, COLUMNS = 256, RECORDS = 1000, TRIALS = 9 };

typedef enum { FIXED, VARYING, SUM, SCATTER, BLOCK, TRANSPOSED, HALO, CYCLIC, LIST, SAMPLES } form;
typedef enum { WAIT, START, START_LENT, LIMIT, POST, REPLAN } manner;
typedef enum { ECHO, KEPT, COPIED } answer;

typedef struct {
    const char *name;
    int bytes;
    form form;
    manner manner;
    answer answer;
} bench_case;

static const bench_case cases[] = {
    {"one number", 8, FIXED},
    {"one number, started", 8, FIXED, START},
    {"one number, with a time limit", 8, FIXED, LIMIT},
    {"one number, without results", 8, FIXED, POST},
    {"varying", 8, VARYING},
    {"varying", KIB, VARYING},
    {"varying", 8 * KIB, VARYING},
    {"varying", 16 * KIB, VARYING},
    {"varying", 128 * KIB, VARYING},
    {"varying", MIB, VARYING},
    {"varying", MOST_BYTES, VARYING},
    {"result kept", MIB, VARYING, WAIT, KEPT},
    {"result copied", MIB, VARYING, WAIT, COPIED},
    {"started", MIB, VARYING, START},
    {"started, lent", MIB, VARYING, START_LENT},
    {"with a time limit", MIB, VARYING, LIMIT},
    {"without results", MIB, VARYING, POST},
    {"sum", MIB, SUM},
    {"scatter", 8, SCATTER},
    {"scatter", MIB, SCATTER},
    {"array", 8, BLOCK},
    {"array", MIB, BLOCK},
    {"array, planned anew", 16, BLOCK, REPLAN},
    {"array, transposed", MIB, TRANSPOSED},
    {"array, transposed", MOST_BYTES, TRANSPOSED},
    {"array inside a halo", MIB, HALO},
    {"array, half of it in cyclic pairs", MIB, CYCLIC},
    {"array, half of it in cyclic pairs, planned anew", MIB, CYCLIC, REPLAN},
    {"array by a shuffled list", MIB, LIST},
    {"array by a shuffled list, planned anew", MIB, LIST, REPLAN},
    {"1,000 records with strings", RECORDS * 32, SAMPLES},
};

typedef struct {
    int64_t id;
    const char *name;
    double weight;
} sample;

static MPI_Comm bridge;
static const bench_case *now;
static MPI_Count count; /* of doubles */
static double *mine, *theirs;
static dunlin_list samples;

static void check(dunlin_failure *failure)
{
    if (failure) {
        fprintf(stderr, "%s\n", failure->text);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static bool is_array(void)
{
    return now->form >= BLOCK && now->form <= LIST;
}

static dunlin_value value_of(const double *data, MPI_Count length)
{
    return now->form == SCATTER   ? dunlin_each(data, 1)
           : now->form == VARYING ? dunlin_one_sized(data, length)
                                  : dunlin_one(data);
}

static dunlin_failure *run(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    if (now->manner == POST)
        return NULL;
    if (now->form == CYCLIC)
        return dunlin_return(call,
                             (dunlin_value[]){dunlin_kept(dunlin_block(mine, 0, got->count, got->count))});
    dunlin_value result = is_array() ? dunlin_array(got->data, got->part)
                                     : value_of(now->answer == ECHO ? got->data : mine, got->count);
    return dunlin_return(call, (dunlin_value[]){now->answer == COPIED ? result : dunlin_kept(result)});
}

static dunlin_failure *choose_pairs(void *context, int dimensions, const MPI_Count *shape, int rank,
                                    int servers, const dunlin_part **part)
{
    (void)context;
    return dunlin_part_new(dimensions, (dunlin_axis[]){dunlin_cyclic(shape[0], 2, rank, 2 * servers)},
                           DUNLIN_ROW_MAJOR, part);
}

static dunlin_parameter declare(void)
{
    if (now->form == SAMPLES)
        return (dunlin_parameter){DUNLIN_GATHER, .count = 1,
                                  .schema = "{id: int64, name: string, weight: float64}[]"};
    return (dunlin_parameter){.kind = is_array()         ? DUNLIN_ARRAY
                                      : now->form == SUM ? DUNLIN_REDUCE
                                                         : DUNLIN_GATHER,
                              .type = MPI_DOUBLE,
                              .count = now->form == VARYING ? DUNLIN_VARYING : count,
                              .op = MPI_SUM,
                              .choose = now->form == CYCLIC ? choose_pairs : NULL};
}

static const dunlin_part *shuffled_list(MPI_Count length)
{
    const dunlin_part *part;
    MPI_Count *indices = calloc((size_t)length, sizeof *indices);
    for (MPI_Count i = 0; i < length; i++) {
        MPI_Count other = random() % (i + 1);
        indices[i] = indices[other];
        indices[other] = i;
    }
    check(dunlin_part_new_list(1, &length, DUNLIN_ROW_MAJOR, length, indices, &part));
    free(indices);
    return part;
}

/* The two turns differ in the array's length, so each call that alternates between them must be planned. */
static dunlin_value make_argument(int turn)
{
    static const MPI_Count steps[] = {COLUMNS + 2, 1};
    const dunlin_part *part;
    dunlin_axis grid[] = {dunlin_even(count / COLUMNS, 0, 1), dunlin_even(COLUMNS, 0, 1)};
    switch (now->form) {
    case BLOCK:
        return dunlin_block(mine, 0, count - turn, count - turn);
    case CYCLIC:
        return dunlin_block(mine, 0, 2 * count - turn, 2 * count - turn);
    case LIST:
        return dunlin_array(mine, shuffled_list(count - turn));
    case TRANSPOSED:
    case HALO:
        check(dunlin_part_new(2, grid, now->form == HALO ? DUNLIN_ROW_MAJOR : DUNLIN_COLUMN_MAJOR, &part));
        return dunlin_strided(mine, part, now->form == HALO ? steps : NULL);
    case SAMPLES:
        return dunlin_one(&samples);
    default:
        return value_of(mine, count);
    }
}

static void release_nothing(void *owner)
{
    (void)owner;
}

static void call_once(dunlin_proxy *proxy, dunlin_value argument, dunlin_received *result)
{
    if (now->manner == START_LENT)
        argument = dunlin_lent(argument, release_nothing, NULL);
    bool starts = now->manner == START || now->manner == START_LENT;
    check(starts ? dunlin_wait(dunlin_start(proxy, 0, &argument), result)
                 : dunlin_call(proxy, 0, &argument, result));
}

/* The first calls are not timed. */
static double time_library(const dunlin_service *service, const dunlin_value arguments[2], int calls)
{
    dunlin_client *client;
    dunlin_proxy *proxy;
    check(dunlin_connect(bridge, &client));
    check(dunlin_bind(client, service, &proxy));
    check(dunlin_set_time_limit(client, now->manner == LIMIT ? 60 : 0));
    dunlin_received result = now->form == SAMPLES ? (dunlin_received){0} : dunlin_into(theirs, count);
    result.steps = arguments->steps;
    double start = 0;
    for (int call = -calls / 4 - 1; call < calls; call++) {
        if (call == 0)
            start = MPI_Wtime();
        call_once(proxy, arguments[now->manner == REPLAN ? call & 1 : 0], &result);
    }
    double end = MPI_Wtime();
    check(dunlin_stop(client));
    if (now->form == SAMPLES)
        dunlin_received_free(&result);
    return (now->manner == POST ? MPI_Wtime() : end) - start;
}

/* The server answers from the same memory as in the call. */
static double time_messages(bool is_client, int calls)
{
    double start = 0;
    for (int call = -calls / 4 - 1; call < calls; call++) {
        if (call == 0)
            start = MPI_Wtime();
        bool is_answered = now->manner != POST || call == calls - 1;
        if (is_client)
            MPI_Send(mine, now->bytes, MPI_BYTE, 0, 0, bridge);
        if (!is_client || is_answered)
            MPI_Recv(theirs, now->bytes, MPI_BYTE, 0, 0, bridge, MPI_STATUS_IGNORE);
        if (!is_client && is_answered)
            MPI_Send(now->answer == ECHO ? theirs : mine, now->bytes, MPI_BYTE, 0, 0, bridge);
    }
    return MPI_Wtime() - start;
}

/* The two take turns, so that both meet the same state of the machine. */
static void measure(bool is_client)
{
    count = now->bytes / (int)sizeof(double);
    bool is_slow =
        now->bytes >= MIB && (now->manner == REPLAN || now->form == TRANSPOSED || now->form == LIST);
    int calls = is_slow ? 2 : 80 * MIB / (now->bytes + 16 * KIB);
    dunlin_parameter parameter = declare();
    dunlin_method method = {"run", 1, &parameter, now->manner != POST, &parameter, run};
    dunlin_service service = {"bench", 1, &method, NULL};
    dunlin_value arguments[] = {make_argument(0), make_argument(1)};
    double messages[TRIALS], library[TRIALS], ratios[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++) {
        messages[trial] = time_messages(is_client, calls) / calls * 1e6;
        if (!is_client)
            check(dunlin_serve(bridge, 1, &service));
        library[trial] = is_client ? time_library(&service, arguments, calls) / calls * 1e6 : 0;
        ratios[trial] = library[trial] / messages[trial];
    }
    if (is_client)
        printf("%-48s %9d %11.2f %11.2f %7.2f\n", now->name, now->bytes, median(messages, TRIALS),
               median(library, TRIALS), median(ratios, TRIALS));
    dunlin_part_free(arguments[0].part);
    dunlin_part_free(arguments[1].part);
}

static void fill_memory(void)
{
    static sample items[RECORDS];
    for (int i = 0; i < RECORDS; i++)
        items[i] = (sample){i, "a sample", i};
    samples = (dunlin_list){RECORDS, items};
    mine = malloc(MOST_BYTES);
    theirs = malloc(MOST_BYTES);
    for (size_t i = 0; i < MOST_BYTES / sizeof *mine; i++)
        mine[i] = theirs[i] = (double)i;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != 2)
        check(dunlin_fail("usage: mpiexec -n 2 call_cases [WORD]"));
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &bridge);
    fill_memory();
    if (rank == 0)
        printf("%-48s %9s %11s %11s %7s\n", "Microseconds", "bytes", "messages", "call", "ratio");
    for (now = cases; now < cases + sizeof cases / sizeof *cases; now++)
        if (argc < 2 || strstr(now->name, argv[1]))
            measure(rank == 0);
    free(mine);
    free(theirs);
    MPI_Finalize();
    return 0;
}
