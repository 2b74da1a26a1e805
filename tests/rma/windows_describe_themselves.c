/* ranks: 1 3 */
/* Attributes, names, hints, groups and error handlers. */
#include "windows.h"

static void *attribute(MPI_Win win, int keyval)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, keyval, &value, &found);
    CHECK(found);
    return value;
}

static void predefined_attributes(window *w)
{
    bool dynamic = w->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    CHECK_EQUAL(attribute(w->win, MPI_WIN_BASE), dynamic ? MPI_BOTTOM : w->memory);
    CHECK_EQUAL(*(MPI_Aint *)attribute(w->win, MPI_WIN_SIZE), dynamic ? 0 : 24);
    CHECK_EQUAL(*(int *)attribute(w->win, MPI_WIN_DISP_UNIT), 1);
    CHECK_EQUAL(*(int *)attribute(w->win, MPI_WIN_CREATE_FLAVOR), w->flavor);
    CHECK_EQUAL(*(int *)attribute(w->win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
}

static int count_deletion(MPI_Win win, int keyval, void *value, void *state)
{
    (void)keyval, (void)state;
    CHECK(win != MPI_WIN_NULL);
    ++*(int *)value;
    return MPI_SUCCESS;
}

static void own_attributes(void)
{
    window w = window_open(MPI_WIN_FLAVOR_ALLOCATE, 8);
    int keyval, deletions = 0;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keyval, NULL);
    MPI_Win_set_attr(w.win, keyval, &deletions);
    CHECK_EQUAL(attribute(w.win, keyval), &deletions);
    MPI_Win_delete_attr(w.win, keyval);
    CHECK_EQUAL(deletions, 1);
    MPI_Win_set_attr(w.win, keyval, &deletions);
    MPI_Win_free_keyval(&keyval);
    window_close(&w);
    CHECK_EQUAL(deletions, 2);
}

static void check_hint(MPI_Win win, const char *key, const char *expected)
{
    MPI_Info info;
    MPI_Win_get_info(win, &info);
    char value[64] = "";
    int found;
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
    CHECK_STRING(value, expected);
    MPI_Info_free(&info);
}

static void names_and_hints(window *w)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Win_get_name(w->win, name, &length);
    CHECK_EQUAL(length, 0);
    MPI_Win_set_name(w->win, "halo");
    MPI_Win_get_name(w->win, name, &length);
    CHECK_STRING(name, "halo");
    MPI_Win_get_name(MPI_WIN_NULL, name, &length);
    CHECK_STRING(name, "MPI_WIN_NULL");
    CHECK(MPI_Win_fromint(MPI_Win_toint(w->win)) == w->win);
    CHECK(MPI_Win_f2c(MPI_Win_c2f(w->win)) == w->win);

    check_hint(w->win, "accumulate_ordering", "rar,raw,war,waw");
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", "rar,waw");
    MPI_Info_set(info, "no_locks", "perhaps");
    MPI_Info_set(info, "unknown", "true");
    MPI_Win_set_info(w->win, info);
    MPI_Info_free(&info);
    check_hint(w->win, "accumulate_ordering", "rar,waw");
    check_hint(w->win, "no_locks", "false");
    check_hint(w->win, "unknown", "");
}

static MPI_Win blamed;
static int handled;

static void note_error(MPI_Win *win, int *code, ...)
{
    blamed = *win;
    MPI_Error_class(*code, &handled);
}

static void error_handlers(window *w)
{
    MPI_Errhandler handler;
    MPI_Win_get_errhandler(w->win, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    MPI_Win_create_errhandler(note_error, &handler);
    MPI_Win_set_errhandler(w->win, handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Win_call_errhandler(w->win, MPI_ERR_OTHER), MPI_SUCCESS);
    CHECK_EQUAL(handled, MPI_ERR_OTHER);
    MPI_Win_complete(w->win);
    CHECK_EQUAL(handled, MPI_ERR_RMA_SYNC);
    CHECK(blamed == w->win);
}

/* Displacements count in the target's unit, and ranks are those of a communicator that is already gone. */
static void units_and_ranks(void)
{
    int rank, size, cells[16] = {0}, one = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Win win;
    MPI_Win_create_c(cells, sizeof cells, (rank + 1) * (MPI_Aint)sizeof(int), MPI_INFO_NULL, reversed, &win);
    MPI_Comm_free(&reversed);

    MPI_Group group;
    int own;
    MPI_Win_get_group(win, &group);
    MPI_Group_rank(group, &own);
    MPI_Group_free(&group);
    CHECK_EQUAL(own, size - 1 - rank);
    MPI_Win_fence(0, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 2, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(cells[2 * size], own == 0 ? size : 0);
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_flavor(24, predefined_attributes);
    on_each_flavor(0, names_and_hints);
    on_each_flavor(0, error_handlers);
    own_attributes();
    units_and_ranks();
    MPI_Finalize();
}
