/* The cases of the Java benchmark in C. They run inside the same processes, so that both languages meet the
 * same cores. See Bench.java. */

#include <jni.h>
#include <mpi.h>
#include <string.h>

enum { LONGEST = 8 << 20, WINDOW = 16 };

static double out[2 * LONGEST / sizeof(double)], in[2 * LONGEST / sizeof(double)];
static int rank, other;
static MPI_Datatype every_other;
static MPI_Op own_sum;
static MPI_Win window;
static MPI_File file;

static void bounce(int count, MPI_Datatype type)
{
    if (rank == 0)
        MPI_Send(out, count, type, other, 0, MPI_COMM_WORLD);
    MPI_Recv(in, count, type, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(out, count, type, other, 0, MPI_COMM_WORLD);
}

static void round_trip(int count)
{
    bounce(count, MPI_DOUBLE);
}

/* Unlike a round trip's, the data that comes back is new to both ranks' caches, as a call's results are. */
static void echo(int count)
{
    if (rank == 0)
        MPI_Send(out, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
    MPI_Recv(in, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(in, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
}

static void strided_round_trip(int count)
{
    bounce(count, every_other);
}

static void sendrecv(int count)
{
    MPI_Sendrecv(out, count, MPI_DOUBLE, other, 0, in, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void irecv_isend_wait(int count)
{
    MPI_Request receive, send;
    MPI_Irecv(in, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &receive);
    MPI_Isend(out, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
}

static void waitall(int count)
{
    MPI_Request requests[2 * WINDOW];
    for (long i = 0; i < WINDOW; i++)
        MPI_Irecv(in + i * count, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < WINDOW; i++)
        MPI_Isend(out, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[WINDOW + i]);
    MPI_Waitall(2 * WINDOW, requests, MPI_STATUSES_IGNORE);
}

static void barrier(int count)
{
    (void)count;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(int count)
{
    MPI_Bcast(rank == 0 ? out : in, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void allreduce(int count)
{
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void iallreduce(int count)
{
    MPI_Request request;
    MPI_Iallreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void own_allreduce(int count)
{
    MPI_Allreduce(out, in, count, MPI_DOUBLE, own_sum, MPI_COMM_WORLD);
}

static void alltoall(int count)
{
    MPI_Alltoall(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void alltoallv(int count)
{
    int counts[] = {count, count}, starts[] = {0, count};
    MPI_Alltoallv(out, counts, starts, MPI_DOUBLE, in, counts, starts, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void allgatherv(int count)
{
    int counts[] = {count, count}, starts[] = {0, count};
    MPI_Allgatherv(out, count, MPI_DOUBLE, in, counts, starts, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void pack(int count)
{
    int position = 0;
    MPI_Pack(out, count, every_other, in, sizeof in, &position, MPI_COMM_WORLD);
}

static void put_flush(int count)
{
    MPI_Put(out, count, MPI_DOUBLE, other, 0, count, MPI_DOUBLE, window);
    MPI_Win_flush(other, window);
}

static void fetch_and_op(int count)
{
    (void)count;
    MPI_Fetch_and_op(out, in, MPI_DOUBLE, other, 0, MPI_SUM, window);
    MPI_Win_flush(other, window);
}

static void write_read(int count)
{
    MPI_File_write_at(file, 0, out, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, in, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static const struct {
    const char *name;
    void (*run)(int count);
} twins[] = {
    {"round trip", round_trip},
    {"echo", echo},
    {"strided round trip", strided_round_trip},
    {"sendrecv", sendrecv},
    {"irecv, isend, wait", irecv_isend_wait},
    {"waitall of 32", waitall},
    {"barrier", barrier},
    {"bcast", bcast},
    {"allreduce", allreduce},
    {"iallreduce", iallreduce},
    {"own allreduce", own_allreduce},
    {"alltoall", alltoall},
    {"alltoallv", alltoallv},
    {"allgatherv", allgatherv},
    {"pack", pack},
    {"put, flush", put_flush},
    {"fetch and op", fetch_and_op},
    {"write, read", write_read},
};

static void add(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)right)[i] += ((double *)left)[i];
}

JNIEXPORT jint Java_Bench_openTwins(JNIEnv *env, jclass owner, jstring scratch_file)
{
    (void)owner;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    /* Pages that were never written are all one page of zeroes, which would flatter C. */
    for (size_t i = 0; i < sizeof out / sizeof *out; i++)
        out[i] = in[i] = 1;
    MPI_Type_create_resized(MPI_DOUBLE, 0, 2 * sizeof(double), &every_other);
    MPI_Type_commit(&every_other);
    MPI_Op_create(add, 1, &own_sum);
    void *memory;
    MPI_Win_allocate(LONGEST, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    const char *path = (*env)->GetStringUTFChars(env, scratch_file, NULL);
    MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    (*env)->ReleaseStringUTFChars(env, scratch_file, path);
    return rank;
}

JNIEXPORT void Java_Bench_closeTwins(JNIEnv *env, jclass owner)
{
    (void)env, (void)owner;
    MPI_File_close(&file);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

JNIEXPORT jint Java_Bench_findTwin(JNIEnv *env, jclass owner, jstring name)
{
    (void)owner;
    const char *wanted = (*env)->GetStringUTFChars(env, name, NULL);
    int found = sizeof twins / sizeof *twins - 1;
    while (found >= 0 && strcmp(twins[found].name, wanted) != 0)
        found--;
    (*env)->ReleaseStringUTFChars(env, name, wanted);
    return found;
}

JNIEXPORT void Java_Bench_runTwin(JNIEnv *env, jclass owner, jint twin, jint count, jint times)
{
    (void)env, (void)owner;
    while (times-- > 0)
        twins[twin].run(count);
}

JNIEXPORT jdouble Java_Bench_slowest(JNIEnv *env, jclass owner, jdouble time)
{
    (void)env, (void)owner;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time;
}
