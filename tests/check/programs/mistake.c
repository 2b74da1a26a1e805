/* Makes the mistake that its argument names, on 3 ranks. A comment marks each line that the finding must
 * show. */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, numbers[64], others[64], ones[] = {1, 1, 1}, places[] = {0, 2, 4};
static MPI_Request requests[2];

static MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second)
{
    MPI_Datatype made;
    MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){first, second}, &made);
    MPI_Type_commit(&made);
    return made;
}

static void types(void)
{
    if (rank == 0)
        MPI_Send(numbers, 4, MPI_INT, 1, 7, WORLD); /* types */
    if (rank == 1)
        MPI_Recv(others, 4, MPI_FLOAT, MPI_ANY_SOURCE, 7, WORLD, IGNORE); /* types */
}

static void halves(void)
{
    if (rank == 0)
        MPI_Send(numbers, 4, MPIX_BFLOAT16, 1, 7, WORLD); /* halves */
    if (rank == 1)
        MPI_Recv(others, 4, MPIX_C_FLOAT16, 0, 7, WORLD, IGNORE); /* halves */
}

static void order(void)
{
    MPI_Datatype type = rank ? pair_of(MPI_INT, MPI_DOUBLE) : pair_of(MPI_DOUBLE, MPI_INT);
    if (rank == 1)
        MPI_Irecv(others, 3, type, 0, 0, WORLD, requests); /* order */
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Isend(numbers, 2, type, 1, 0, WORLD, requests); /* order */
    if (rank < 2)
        MPI_Wait(requests, IGNORE);
}

static void longer(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Sendrecv(numbers, 2 + !rank, MPI_INT, (rank + 1) % 3, 0, others, 2, MPI_INT, MPI_ANY_SOURCE, 0, WORLD,
                 IGNORE);
}

static void buffering(void)
{
    MPI_Send(numbers, 1, MPI_INT, (rank + 1) % 3, 0, WORLD); /* buffering */
    MPI_Recv(others, 1, MPI_INT, (rank + 2) % 3, 0, WORLD, IGNORE);
}

static void changed(void)
{
    MPI_Isend(numbers, 64, MPI_INT, rank, 0, WORLD, requests); /* changed */
    MPI_Recv(others, 64, MPI_INT, rank, 0, WORLD, IGNORE);
    numbers[63] += rank == 2;
    MPI_Wait(requests, IGNORE); /* changed */
}

static void restarted(void)
{
    MPI_Send_init(numbers, 1, pair_of(MPI_INT, MPI_INT), rank, 0, WORLD, requests);
    for (int round = 0; round < 3; round++) {
        numbers[0]++;
        MPI_Start(requests); /* restarted */
        MPI_Recv(others, 2, MPI_INT, rank, 0, WORLD, IGNORE);
        numbers[1]++;
        numbers[2] += round == 2 && rank == 0;
        MPI_Wait(requests, IGNORE); /* restarted */
    }
}

static void overlap(void)
{
    if (rank > 0)
        return;
    MPI_Irecv(others, 1, pair_of(MPI_INT, MPI_INT), 0, 0, WORLD, requests); /* overlap */
    MPI_Irecv(others + 2, 2, MPI_INT, 0, 1, WORLD, requests + 1);           /* overlap */
}

/* All columns of a matrix are posted, and every other one is withdrawn. Only the last receive meets one. */
static void crossing(void)
{
    enum { ROWS = 5, COLUMNS = 200 };
    static int matrix[ROWS][COLUMNS];
    MPI_Request posted[COLUMNS];
    MPI_Datatype column;
    if (rank > 0)
        return;
    MPI_Type_vector(ROWS, 1, COLUMNS, MPI_INT, &column);
    MPI_Type_commit(&column);
    for (int i = 0; i < COLUMNS; i++)
        MPI_Irecv(&matrix[0][i], 1, column, 0, 0, WORLD, &posted[i]); /* crossing */
    for (int i = 0; i < COLUMNS; i += 2) {
        MPI_Cancel(&posted[i]);
        MPI_Wait(&posted[i], MPI_STATUS_IGNORE);
        MPI_Irecv(&matrix[i % ROWS][i], 1, MPI_INT, 0, 0, WORLD, &posted[i]);
    }
    MPI_Irecv(&matrix[3][77], 1, MPI_FLOAT, 0, 0, WORLD, requests); /* crossing */
}

static void unreceived(void)
{
    if (rank != 2)
        return;
    MPI_Isend(numbers, 5, MPI_INT, 1, 9, WORLD, requests); /* unreceived */
    MPI_Request_free(requests);
}

static void leaks(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy); /* leaks */
    for (int i = 0; i < 2 && rank > 0; i++)
        MPI_Recv_init(others, 1, MPI_INT, 0, 0, WORLD, &requests[i]); /* leaks */
}

static void roots(void)
{
    MPI_Bcast(numbers, 1, MPI_INT, rank, WORLD); /* roots */
}

static void forms(void)
{
    if (rank == 0)
        MPI_Ibcast(numbers, 0, MPI_INT, 0, WORLD, requests); /* forms */
    else
        MPI_Bcast(numbers, 0, MPI_INT, 0, WORLD); /* forms */
}

static void reduced(void)
{
    MPI_Allreduce(numbers, others, 2, rank ? MPI_INT : MPI_FLOAT, MPI_SUM, WORLD); /* reduced */
}

static void gathered(void)
{
    MPI_Datatype type = rank == 2 ? MPI_FLOAT : MPI_INT;
    MPI_Gatherv(numbers, 1, type, others, ones, places, MPI_INT, 0, WORLD); /* gathered */
}

static void roomy(void)
{
    MPI_Bcast(numbers, rank == 2 ? 2 : 1, MPI_INT, 0, WORLD); /* roomy */
}

static void neighbours(void)
{
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){3}, ones, 0, &ring);
    MPI_Neighbor_alltoall(numbers, 1, MPI_INT, others, 1, rank ? MPI_INT : MPI_FLOAT, ring); /* neighbours */
}

static void alone(void)
{
    if (rank == 0)
        MPI_Bcast(numbers, 1, MPI_INT, 0, WORLD); /* alone */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
#define OFFER(name) (strcmp(argv[1], #name) == 0 && (name(), 1))
    CHECK(OFFER(types) || OFFER(order) || OFFER(longer) || OFFER(buffering) || OFFER(changed) ||
          OFFER(restarted) || OFFER(overlap) || OFFER(crossing) || OFFER(unreceived) || OFFER(leaks) ||
          OFFER(roots) || OFFER(forms) || OFFER(reduced) || OFFER(gathered) || OFFER(roomy) ||
          OFFER(neighbours) || OFFER(alone) || OFFER(halves));
    return MPI_Finalize();
}
