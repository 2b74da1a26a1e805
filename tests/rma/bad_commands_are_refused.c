/* ranks: 1 */
/* No MPI call sends a bad command, so this hands them to the library as if they had arrived. */
#include "check.h"

#include "datatype/rebuild.h"
#include "rma/command.h"

enum { CELLS = 16, REFUSED = -1 };

static int cells[CELLS];
static dn_window *window;
static dn_command sound_put;

/* All bytes of its data are 1. Only a command that is carried out may change the window. */
static int verdict(dn_name sender, dn_command command, size_t size)
{
    static char message[sizeof command + 2 * DN_COMMAND_DATA];
    memset(message, 1, sizeof message);
    memcpy(message, &command, dn_command_size(&command));
    memset(cells, 0, sizeof cells);
    window->own->service.has_refused = false;

    dn_am_lock();
    int code = dn_command_take(sender, message, size);
    dn_am_unlock();
    code = window->own->service.has_refused ? REFUSED : code;
    CHECK_EQUAL(memchr(cells, 1, sizeof cells) != NULL, code == MPI_SUCCESS);
    return code;
}

#define CHECK_VERDICT(expected, ...)                                    \
    do {                                                                \
        dn_command it = sound_put;                                      \
        __VA_ARGS__;                                                    \
        size_t size = dn_command_size(&it) + dn_command_data_size(&it); \
        CHECK_EQUAL(verdict(dn_this_peer->name, it, size), expected);   \
    } while (0)

static void accesses_are_checked(void)
{
    CHECK_VERDICT(MPI_SUCCESS, it.displacement = CELLS - 2);
    CHECK_VERDICT(REFUSED, it.displacement = CELLS - 1);
    CHECK_VERDICT(REFUSED, it.displacement = -1);
    CHECK_VERDICT(REFUSED, it.displacement = INT64_MAX);
    CHECK_VERDICT(REFUSED, it.displacement = INT64_C(1) << 62); /* times the unit, it wraps round to 0 */
    CHECK_VERDICT(REFUSED, it.count = CELLS + 1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.count = -1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.count = INT64_MAX);
    CHECK_VERDICT(MPI_ERR_INTERN, it.count = 1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.first = 4, it.bytes = 4);
    CHECK_VERDICT(MPI_ERR_INTERN, it.type = 0);
    CHECK_VERDICT(MPI_ERR_INTERN, it.type = DN_TYPE_CACHE_SLOTS);
    CHECK_VERDICT(MPI_ERR_INTERN, it.type = window->scope.object.handle);
    CHECK_VERDICT(MPI_SUCCESS, it.short_count = 2, it.short_bytes = 8);
    CHECK_VERDICT(REFUSED, it.short_count = CELLS + 1, it.short_bytes = 8);
    CHECK_VERDICT(MPI_ERR_INTERN, it.short_count = 1, it.short_bytes = 8);
    CHECK_VERDICT(MPI_ERR_INTERN, it.short_count = 2, it.short_bytes = 4);
    CHECK_VERDICT(MPI_ERR_INTERN, it.wants_answer = 1, it.count = DN_COMMAND_DATA,
                  it.bytes = 4 * DN_COMMAND_DATA);
    CHECK_VERDICT(MPI_SUCCESS, it.kind = DN_COMMAND_ACCUMULATE);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_ACCUMULATE, it.op = DN_OP_USER);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_ACCUMULATE, it.op = DN_OP_NO_OP);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_ACCUMULATE, it.op = DN_OP_MINLOC);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_ACCUMULATE, it.first = SIZE_MAX - 3);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_ACCUMULATE, it.bytes = 7);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_FETCH, it.count = DN_COMMAND_DATA,
                  it.bytes = 2 * DN_COMMAND_DATA);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_SWAP);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_GET, it.count = 0);
}

static void other_commands_are_checked(void)
{
    CHECK_VERDICT(MPI_ERR_INTERN, it.window++);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = 200);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_DESCRIBE, it.type = DN_TYPE_CACHE_SLOTS);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_LOCK, it.exclusive = 2);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_LOCK, it.exclusive = 1, it.timeout = 1);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_UNLOCK, it.exclusive = 2);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_UNLOCK);
    CHECK_VERDICT(MPI_ERR_INTERN, it.kind = DN_COMMAND_ANSWER);
    for (int kind = DN_COMMAND_BORROW; kind <= DN_COMMAND_RETURNED; kind++)
        CHECK_VERDICT(MPI_ERR_INTERN, it.kind = (uint8_t)kind);

    size_t whole = sizeof sound_put + sound_put.bytes;
    for (size_t size = 0; size <= whole + 1; size++)
        CHECK_EQUAL(verdict(dn_this_peer->name, sound_put, size),
                    size == whole ? MPI_SUCCESS : MPI_ERR_INTERN);
    CHECK_EQUAL(verdict(dn_this_peer->name + 1, sound_put, whole), MPI_ERR_INTERN);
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
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    window = dn_handle_find((uintptr_t)win, DN_KIND_WINDOW);
    sound_put = (dn_command){.window = window->comm->context,
                             .type = (dn_handle)(uintptr_t)MPI_INT,
                             .kind = DN_COMMAND_PUT,
                             .count = 2,
                             .bytes = 8};
    accesses_are_checked();
    other_commands_are_checked();
    descriptions_are_checked();
    MPI_Win_free(&win);
    MPI_Finalize();
}
