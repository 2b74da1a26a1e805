/* Comes as near to each mistake as the standard allows. */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { LONG = 50000 };

static int rank, size, next, previous, out[LONG], in[LONG];

static void pass(int sent, MPI_Datatype sent_type, int room, MPI_Datatype room_type)
{
    out[0] = rank + 1;
    MPI_Sendrecv(out, sent, sent_type, next, 0, in, room, room_type, previous, 0, WORLD, IGNORE);
    CHECK_EQUAL(in[0], previous + 1);
    in[0] = 0;
}

static void describe_data_differently(void)
{
    MPI_Datatype record, column;
    MPI_Type_create_struct(3, (int[]){2, 0, 1}, (MPI_Aint[]){0, 8, 8},
                           (MPI_Datatype[]){MPI_INT, MPI_CHAR, MPI_FLOAT}, &record);
    MPI_Type_vector(4, 1, 2, MPI_INT, &column);
    MPI_Type_commit(&record);
    MPI_Type_commit(&column);
    pass(2, MPI_INT, 5, record);
    pass(2, record, 3, record);
    pass(1, MPI_2INT, 1, column);
    pass(LONG, MPI_INT, LONG, MPI_INT32_T);
    pass(1, record, 12, MPI_PACKED);
    pass(8, MPI_BYTE, 2, MPI_INT);

    /* Two columns interleave, and a buffer may be sent twice at once. */
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(in + i, 1, column, previous, i, WORLD, &requests[i]);
        MPI_Isend(out, 1, column, next, i, WORLD, &requests[2 + i]);
    }
    out[1]++;
    MPI_Type_free(&column);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&record);
}

/* Comparing each pair of these receives would take minutes. */
static void transpose(void)
{
    enum { ROWS = 4, COLUMNS = 20000 };
    static int matrix[ROWS][COLUMNS];
    static MPI_Request requests[COLUMNS];
    MPI_Datatype column;
    MPI_Type_vector(ROWS, 1, COLUMNS, MPI_INT, &column);
    MPI_Type_commit(&column);
    for (int i = 0; i < COLUMNS; i++)
        MPI_Irecv(&matrix[0][i], 1, column, 0, 0, MPI_COMM_SELF, &requests[i]);
    for (int i = 0; i < COLUMNS; i++)
        MPI_Send((int[ROWS]){[ROWS - 1] = i}, ROWS, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(COLUMNS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < COLUMNS; i++)
        CHECK_EQUAL(matrix[ROWS - 1][i], i);
    MPI_Type_free(&column);
}

static void reuse_buffers_in_time(void)
{
    static char room[1000];
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(out, 3, MPI_INT, next, 0, WORLD);
    out[0]++;
    MPI_Irecv(in, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 3, MPI_INT, previous, 1, WORLD, &requests[1]);
    MPI_Cancel(&requests[1]);
    MPI_Wait(&requests[1], IGNORE);
    MPI_Mprobe(previous, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 3, MPI_INT, &message, IGNORE);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
    MPI_Sendrecv_replace(in, 3, MPI_INT, next, 0, previous, 0, WORLD, IGNORE);
}

static void reuse_after_a_flush(void)
{
    MPI_Win window;
    MPI_Request request;
    int *memory;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    MPI_Rput(out, 1, MPI_INT, next, 0, 1, MPI_INT, window, &request);
    MPI_Win_flush(next, window);
    out[0]++;
    MPI_Wait(&request, IGNORE);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void join_collectives(void)
{
    int counts[8], places[8], mine[8];
    for (int i = 0; i < size; i++) {
        counts[i] = i;
        mine[i] = rank;
        places[i] = 8 * i;
    }
    MPI_Bcast(in, rank ? 2 : 1, rank ? MPI_INT : MPI_2INT, 0, WORLD);
    MPI_Gatherv(out, rank, MPI_INT, in, counts, places, rank ? MPI_FLOAT : MPI_INT, 0, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_MAX, WORLD);

    MPI_Comm half, between;
    MPI_Comm_split(WORLD, rank == 0, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank == 0, 0, &between);
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, between);
    MPI_Allgather(out, rank ? 1 : 2, MPI_INT, in, rank ? 2 : 1, MPI_INT, between);
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    describe_data_differently();
    transpose();
    reuse_buffers_in_time();
    reuse_after_a_flush();
    join_collectives();
    return MPI_Finalize();
}
