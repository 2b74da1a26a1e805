/* ranks: 1 2 */
/* Messages of random types, long enough to go in pieces that end anywhere, arrive as the model says.
 * A receive that is cut short fills only its first bytes. */
#include "model.h"

enum { ROUNDS = 120, MESSAGE_BYTES = 60000, MEMORY_BYTES = 300000 };

static int rank, size;

static void exchange(random_state *random, const model *type, int count)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    sample data = sample_make(random, type, count);
    int bytes = (int)data.packed_size;
    unsigned char *packed = malloc((size_t)bytes), *expected = malloc((size_t)data.memory_size);
    MPI_Sendrecv(data.base, count, type->handle, next, 0, packed, bytes, MPI_PACKED, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < bytes; i++)
        CHECK_EQUAL(packed[i], data.memory[data.places[i]]);

    if (!data.overlaps) {
        int elements = random_between(random, 0, count * (int)type->count), sent = 0, received;
        for (int i = 0; i < elements; i++)
            sent += type->entries[i % type->count].size;
        random_fill(random, packed, (size_t)sent);
        memcpy(expected, data.memory, (size_t)data.memory_size);
        for (int i = 0; i < sent; i++)
            expected[data.places[i]] = packed[i];

        MPI_Status status;
        MPI_Sendrecv(packed, sent, MPI_PACKED, next, 1, data.base, count, type->handle, previous, 1,
                     MPI_COMM_WORLD, &status);
        CHECK(memcmp(data.memory, expected, (size_t)data.memory_size) == 0);
        MPI_Get_elements(&status, type->handle, &received);
        CHECK_EQUAL(received, elements);
    }
    free(packed);
    free(expected);
    sample_free(&data);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rounds = argc > 1 ? atoi(argv[1]) : ROUNDS;
    for (int seed = 0; seed < rounds; seed++) {
        random_state random = {(uint64_t)seed << 20}; /* the same on every rank */
        model type = random_type(&random, 1 + seed % 4);
        MPI_Type_commit(&type.handle);
        if (type.size > 0)
            exchange(
                &random, &type,
                1 + (int)least(MESSAGE_BYTES / type.size, MEMORY_BYTES / (labs(model_extent(&type)) + 1)));
        model_free(&type);
    }
    MPI_Finalize();
}
