/* ranks: 1 */
/* No MPI call sends a bad active message, so this gives them to the server's checks itself. */
#include "check.h"

#include "datatype/rebuild.h"
#include "op/op.h"
#include "rma/admission.h"

enum { WORDS = 16, REFUSED = -1 };

static dn_am sound_put;

/* MPI_SUCCESS if the server would carry it out. */
static int verdict(dn_am am)
{
    dn_window *window;
    dn_buffer memory;
    size_t size = sizeof am + (dn_am_holds_payload(&am) ? am.payload : 0);
    dn_try(dn_am_find_window(&am, size, &window));
    dn_try(dn_am_find_memory(&am, window, NULL, &memory));
    return dn_am_is_in_range(&am, window, &memory) ? MPI_SUCCESS : REFUSED;
}

#define CHECK_VERDICT(expected, ...)        \
    do {                                    \
        dn_am it = sound_put;               \
        __VA_ARGS__;                        \
        CHECK_EQUAL(verdict(it), expected); \
    } while (0)

static void ams_are_checked(void)
{
    CHECK_VERDICT(MPI_SUCCESS, it.offset = (WORDS - 2) * sizeof(int));
    CHECK_VERDICT(REFUSED, it.offset = (WORDS - 2) * sizeof(int) + 1);
    CHECK_VERDICT(REFUSED, it.offset = -1);
    CHECK_VERDICT(REFUSED, it.offset = INT64_MAX);
    CHECK_VERDICT(REFUSED, it.count = WORDS + 1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.count = -1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.count = INT64_MAX);
    CHECK_VERDICT(MPI_ERR_INTERN, it.count = 1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.payload = 4);
    CHECK_VERDICT(MPI_ERR_INTERN, it.window++);
    CHECK_VERDICT(MPI_ERR_INTERN, it.origin = 1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.origin = -1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = 200);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_AM_UNLOCK, it.payload = 0, it.exclusive = 2);
    CHECK_VERDICT(MPI_ERR_INTERN, it.type = 0);
    CHECK_VERDICT(MPI_ERR_INTERN, it.slot = DN_TYPE_CACHE_SLOTS);
    CHECK_VERDICT(MPI_ERR_INTERN, it.type = it.window);
    CHECK_VERDICT(MPI_SUCCESS, it.kind = DN_AM_ACCUMULATE);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_AM_ACCUMULATE, it.op = DN_OP_USER);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_AM_ACCUMULATE, it.op = DN_OP_MINLOC);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_AM_ACCUMULATE, it.first = SIZE_MAX - 3);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_AM_ACCUMULATE, it.bytes = it.payload = 7);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_AM_SWAP, it.wants_reply = true, it.payload = 16);

    dn_window *window;
    CHECK_EQUAL(dn_am_find_window(&sound_put, sizeof sound_put + 7, &window), MPI_ERR_INTERN);
    CHECK_EQUAL(dn_am_find_window(&sound_put, 0, &window), MPI_ERR_INTERN);
}

static int rebuild(const void *description, size_t bytes)
{
    dn_type *type;
    dn_try(dn_type_deserialize(description, bytes, &type));
    dn_type_release(type);
    return MPI_SUCCESS;
}

/* Its words: a header of 3 and the handle of MPI_INT; a header, 5 numbers and the index of that record. */
static void descriptions_are_checked(void)
{
    MPI_Datatype indexed;
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){0, 5}, MPI_INT, &indexed);
    void *description;
    size_t bytes;
    CHECK_EQUAL(dn_type_serialize(dn_handle_find((uintptr_t)indexed, DN_KIND_TYPE), &description, &bytes),
                MPI_SUCCESS);
    int64_t *words = description;
    CHECK_EQUAL(bytes, 13 * sizeof *words);
    for (size_t part = 0; part <= bytes; part++)
        CHECK_EQUAL(rebuild(words, part) == MPI_SUCCESS, part == bytes || part == 4 * sizeof *words);
    for (int i = 0; i < 13; i++) {
        bool is_displacement = i == 10 || i == 11;
        int64_t sound = words[i];
        words[i] = -5;
        CHECK_EQUAL(rebuild(words, bytes) == MPI_SUCCESS, is_displacement);
        words[i] = INT64_MAX;
        CHECK(rebuild(words, bytes) != MPI_SUCCESS);
        words[i] = sound;
    }
    free(description);
    MPI_Type_free(&indexed);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int words[WORDS];
    MPI_Win win;
    MPI_Win_create(words, sizeof words, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    sound_put = (dn_am){.window = (dn_handle)(uintptr_t)win,
                        .type = (dn_handle)(uintptr_t)MPI_INT,
                        .kind = DN_AM_PUT,
                        .count = 2,
                        .bytes = 8,
                        .payload = 8};
    ams_are_checked();
    descriptions_are_checked();
    MPI_Win_free(&win);
    MPI_Finalize();
}
