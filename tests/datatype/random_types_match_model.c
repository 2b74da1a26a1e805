/* ranks: 1 */
/* Random nested types have the model's bounds, pack and unpack as it says, and count their elements alike. */
#include "model.h"

enum { ROUNDS = 1500 };

static void check_bounds(const model *type)
{
    MPI_Count size, lower, extent;
    MPI_Type_size_c(type->handle, &size);
    CHECK_EQUAL(size, type->size);
    MPI_Type_get_extent_c(type->handle, &lower, &extent);
    CHECK_EQUAL(lower, type->lower);
    CHECK_EQUAL(extent, model_extent(type));
    MPI_Type_get_true_extent_c(type->handle, &lower, &extent);
    CHECK_EQUAL(lower, type->true_lower);
    CHECK_EQUAL(extent, type->true_upper - type->true_lower);
}

static void check_packing(random_state *random, const model *type, int count)
{
    sample data = sample_make(random, type, count);
    int size = (int)data.packed_size, position = 0;
    unsigned char *packed = malloc((size_t)size + 1), *expected = malloc((size_t)data.memory_size + 1);
    MPI_Pack(data.base, count, type->handle, packed, size, &position, MPI_COMM_SELF);
    CHECK_EQUAL(position, size);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(packed[i], data.memory[data.places[i]]);

    /* Every element here is an integer or a double of its external32 size, so it is only reversed. */
    MPI_Aint external_position = 0;
    MPI_Pack_external("external32", data.base, count, type->handle, packed, size, &external_position);
    CHECK_EQUAL(external_position, size);
    for (long at = 0, i = 0; at < size; at += type->entries[i].size, i = (i + 1) % type->count)
        for (int byte = 0, width = type->entries[i].size; byte < width; byte++)
            CHECK_EQUAL(packed[at + byte], data.memory[data.places[at + width - 1 - byte]]);

    if (!data.overlaps) {
        memcpy(expected, data.memory, (size_t)data.memory_size);
        for (int i = 0; i < size; i++)
            data.memory[data.places[i]] = 0;
        external_position = 0;
        MPI_Unpack_external("external32", packed, size, &external_position, data.base, count, type->handle);
        CHECK(memcmp(data.memory, expected, (size_t)data.memory_size) == 0);

        for (int i = 0; i < size; i++)
            expected[data.places[i]] = packed[i];
        position = 0;
        MPI_Unpack(packed, size, &position, data.base, count, type->handle, MPI_COMM_SELF);
        CHECK(memcmp(data.memory, expected, (size_t)data.memory_size) == 0);
    }
    free(packed);
    free(expected);
    sample_free(&data);
}

static void check_elements(random_state *random, const model *type)
{
    int elements = random_between(random, 0, 3 * (int)type->count), bytes = 0, answer;
    for (int i = 0; i < elements; i++)
        bytes += type->entries[i % type->count].size;

    MPI_Status status;
    MPI_Status_set_elements(&status, type->handle, elements);
    MPI_Get_count(&status, MPI_BYTE, &answer);
    CHECK_EQUAL(answer, bytes);
    MPI_Get_elements(&status, type->handle, &answer);
    CHECK_EQUAL(answer, elements);
    MPI_Get_count(&status, type->handle, &answer);
    CHECK_EQUAL(answer, elements % type->count ? MPI_UNDEFINED : elements / type->count);

    MPI_Status_set_elements(&status, MPI_BYTE, bytes + 1);
    MPI_Get_elements(&status, type->handle, &answer);
    CHECK_EQUAL(answer, type->entries[elements % type->count].size == 1 ? elements + 1 : MPI_UNDEFINED);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rounds = argc > 1 ? atoi(argv[1]) : ROUNDS;
    for (int seed = 0; seed < rounds; seed++) {
        random_state random = {(uint64_t)seed};
        model type = random_type(&random, 1 + seed % 5);
        MPI_Type_commit(&type.handle);
        check_bounds(&type);
        check_packing(&random, &type, 1);
        check_packing(&random, &type,
                      type.size < 300 && labs(model_extent(&type)) < 1000 ? 2 + seed % 70 : 2);
        for (int i = 0; i < 5 && type.count > 0; i++)
            check_elements(&random, &type);
        model_free(&type);
    }
    MPI_Finalize();
}
