/* The C side of PingPong.java. It runs inside the same processes, so that both languages meet the same cores.
 */

#include <jni.h>
#include <mpi.h>

static char out[1 << 20], in[1 << 20];

JNIEXPORT void Java_PingPong_bounceInC(JNIEnv *env, jclass owner, jint rank, jint bytes, jint trips)
{
    (void)env, (void)owner;
    for (int trip = 0; trip < trips; trip++) {
        if (rank == 0)
            MPI_Send(out, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(in, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(out, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
}

/* Pages that were never written are all one page of zeroes, which would flatter C. */
JNIEXPORT void Java_PingPong_fillInC(JNIEnv *env, jclass owner)
{
    (void)env, (void)owner;
    for (size_t i = 0; i < sizeof out; i++)
        out[i] = (char)i;
}
