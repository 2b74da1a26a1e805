/* A file that is open for writing takes a random type as its view just when the type's bytes ascend. */
/* ranks: 1 */
/* fabric: none */
#include "../datatype/model.h"
#include "files.h"

enum { ROUNDS = 5000 };

static bool ascends(const model *type)
{
    long end = 0;
    for (const entry *next = type->entries; next < type->entries + type->count; next++) {
        if (next->displacement < end)
            return false;
        end = next->displacement + next->size;
    }
    return true;
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    MPI_File file = open_scratch();
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    int taken = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
        random_state random = {(uint64_t)seed};
        model type = random_type(&random, 1 + seed % 3);
        MPI_Type_commit(&type.handle);
        CHECK_ERROR(MPI_File_set_view(file, 0, MPI_BYTE, type.handle, "native", MPI_INFO_NULL),
                    ascends(&type) ? MPI_SUCCESS : MPI_ERR_IO);
        taken += ascends(&type);
        model_free(&type);
    }
    CHECK(taken > ROUNDS / 10 && taken < ROUNDS - ROUNDS / 10);
    MPI_File_close(&file);
    return leave();
}
