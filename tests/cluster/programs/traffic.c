/* Passes checked data round the ring of ranks, and says where each runs.
 *
 *   traffic ROUNDS        1 MiB to the next rank in each round
 *   traffic until FILE    says "running" after the first round, and goes on until the file exists
 *   traffic spawn N HOST  spawns N processes, on HOST unless that is empty; they say where they run */
#include "check.h"

enum { WORDS = (1 << 20) / sizeof(uint32_t) };

static int rank, size;
static char host[MPI_MAX_PROCESSOR_NAME];

static uint32_t word_of(int sender, int round, uint32_t index)
{
    return (index + 1) * 2654435761U + sender * 40503U + round;
}

static void pass_round(int round)
{
    static uint32_t sent[WORDS], received[WORDS];
    int previous = (rank + size - 1) % size;

    for (uint32_t i = 0; i < WORDS; i++)
        sent[i] = word_of(rank, round, i);
    MPI_Sendrecv(sent, WORDS, MPI_UINT32_T, (rank + 1) % size, 0, received, WORDS, MPI_UINT32_T, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (uint32_t i = 0; i < WORDS; i++)
        if (received[i] != word_of(previous, round, i))
            FAIL("word %u of round %d is %u, not %u", i, round, received[i], word_of(previous, round, i));
}

static void pass_until(const char *file)
{
    for (int round = 0, over = 0; !over; round++) {
        pass_round(round);
        over = access(file, F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &over, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
        if (round == 0)
            printf("running\n");
        usleep(20 * 1000);
    }
}

static void meet(MPI_Comm others)
{
    int count, counted;

    MPI_Comm_remote_size(others, &count);
    MPI_Allreduce(&(int){1}, &counted, 1, MPI_INT, MPI_SUM, others);
    CHECK_EQUAL(counted, count);
    MPI_Comm_disconnect(&others);
}

static void spawn(const char *program, int count, const char *where)
{
    MPI_Info hints;
    MPI_Comm children;

    MPI_Info_create(&hints);
    if (*where)
        MPI_Info_set(hints, "host", where);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Comm_spawn(program, (char *[]){"1", NULL}, count, hints, size - 1, MPI_COMM_WORLD,
                              &children, MPI_ERRCODES_IGNORE);
    MPI_Info_free(&hints);
    if (code == MPI_SUCCESS) {
        meet(children);
    } else if (rank == size - 1) {
        char reason[MPI_MAX_ERROR_STRING];
        MPI_Error_string(code, reason, &(int){0});
        fprintf(stderr, "%s\n", reason);
    }
}

int main(int argc, char **argv)
{
    MPI_Comm parents;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_processor_name(host, &(int){0});
    MPI_Comm_get_parent(&parents);

    if (strcmp(argv[1], "until") == 0)
        pass_until(argv[2]);
    else if (strcmp(argv[1], "spawn") == 0)
        spawn(argv[0], atoi(argv[2]), argv[3]);
    for (int round = 0; round < atoi(argv[1]); round++)
        pass_round(round);
    printf("%s%d of %d on %s\n", parents == MPI_COMM_NULL ? "" : "child ", rank, size, host);
    if (parents != MPI_COMM_NULL)
        meet(parents);
    MPI_Finalize();
    return 0;
}
