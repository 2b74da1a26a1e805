/* ranks: 1 2 3 */
/* fabric: none */
#include "counter.h"
#include "pattern.h"

/* Half of the shortest queue, and more than half of the longest. */
enum { ALWAYS_FITS = 128 << 10, NEVER_FITS = (512 << 10) + 1 };

static MPI_Datatype scattered;

static void replace(int bytes, size_t step)
{
    unsigned char *data = malloc(step * (size_t)bytes);
    for (size_t i = 0; i < (size_t)bytes; i++)
        data[i * step] = pattern_byte(i, bytes + rank);
    MPI_Sendrecv_replace(data, bytes, step == 1 ? MPI_BYTE : scattered, next, 0, previous, 0, WORLD,
                         MPI_STATUS_IGNORE);
    for (size_t i = 0; i < (size_t)bytes; i++)
        CHECK_EQUAL(data[i * step], pattern_byte(i, bytes + previous));
    free(data);
}

/* The later ones find the queue full, and the earlier ones are unexpected. */
static void send_buffered(int bytes, int messages)
{
    for (int tag = 0; tag < messages; tag++) {
        unsigned char *data = new_pattern((size_t)bytes, tag);
        MPI_Bsend(data, bytes, MPI_BYTE, next, tag, WORLD);
        free(data);
    }
    unsigned char *data = malloc((size_t)bytes);
    for (int tag = messages; tag-- > 0;) {
        MPI_Recv(data, bytes, MPI_BYTE, previous, tag, WORLD, MPI_STATUS_IGNORE);
        check_pattern(data, 0, (size_t)bytes, tag);
    }
    free(data);
}

int main(void)
{
    start();
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);

    counter rendezvous = start_counter("rendezvous_sends", MPI_T_PVAR_CLASS_COUNTER);
    replace(ALWAYS_FITS, 1);
    MPI_Barrier(WORLD);
    send_buffered(ALWAYS_FITS, 1);
    CHECK_EQUAL(read_counter(rendezvous), 0);
    replace(NEVER_FITS, 1);
    CHECK_EQUAL(read_counter(rendezvous), 1);

    for (int bytes = NEVER_FITS - 1; bytes > 64 << 10; bytes -= 50021) {
        replace(bytes, 1);
        replace(bytes, 2);
        send_buffered(bytes, 5);
    }
    MPI_Type_free(&scattered);
    MPI_T_finalize();
    return MPI_Finalize();
}
