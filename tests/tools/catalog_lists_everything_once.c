/* ranks: 1 */
/* MPI_T needs no MPI_Init, so this never calls it. */
#include "tools.h"

enum { CVARS, PVARS, EVENTS, CATEGORIES, LISTS, MOST = 64 };

static void starts_and_stops_are_counted(void)
{
    int provided, count;

    CHECK_EQUAL(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_EQUAL(MPI_T_init_thread(12345, &provided), MPI_T_ERR_INVALID);
    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    OK(MPI_T_finalize());
    OK(MPI_T_cvar_get_num(&count));
    OK(MPI_T_finalize());
    CHECK_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
}

static void each_member_is_in_one_category(void)
{
    int totals[LISTS], seen[LISTS][MOST] = {0}, stamp, later_stamp;

    OK(MPI_T_category_changed(&stamp));
    OK(MPI_T_cvar_get_num(&totals[CVARS]));
    OK(MPI_T_pvar_get_num(&totals[PVARS]));
    OK(MPI_T_event_get_num(&totals[EVENTS]));
    OK(MPI_T_category_get_num(&totals[CATEGORIES]));
    for (int category = 0; category < totals[CATEGORIES]; category++) {
        char name[64];
        int length = sizeof name, counts[LISTS], members[LISTS][MOST], index;

        OK(MPI_T_category_get_info(category, name, &length, NULL, NULL, &counts[CVARS], &counts[PVARS],
                                   &counts[CATEGORIES]));
        OK(MPI_T_category_get_num_events(category, &counts[EVENTS]));
        OK(MPI_T_category_get_index(name, &index));
        CHECK_EQUAL(index, category);
        OK(MPI_T_category_get_cvars(category, MOST, members[CVARS]));
        OK(MPI_T_category_get_pvars(category, MOST, members[PVARS]));
        OK(MPI_T_category_get_events(category, MOST, members[EVENTS]));
        OK(MPI_T_category_get_categories(category, MOST, members[CATEGORIES]));
        for (int list = 0; list < LISTS; list++)
            for (int i = 0; i < counts[list]; i++)
                seen[list][members[list][i]]++;
    }

    int top;
    OK(MPI_T_category_get_index("dunlin", &top));
    for (int list = 0; list < LISTS; list++) {
        CHECK(totals[list] > 0);
        for (int i = 0; i < totals[list]; i++)
            CHECK_EQUAL(seen[list][i], list == CATEGORIES && i == top ? 0 : 1);
    }
    OK(MPI_T_category_changed(&later_stamp));
    CHECK_EQUAL(later_stamp, stamp);
    CHECK_EQUAL(MPI_T_category_get_cvars(totals[CATEGORIES], 0, NULL), MPI_T_ERR_INVALID_INDEX);
}

static void strings_are_cut_to_their_room(void)
{
    char name[4];
    int index, length = 0;

    OK(MPI_T_category_get_index("settings", &index));
    OK(MPI_T_category_get_info(index, NULL, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK_EQUAL(length, sizeof "settings");
    length = sizeof name;
    OK(MPI_T_category_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK_STRING(name, "set");
    CHECK_EQUAL(length, sizeof "settings");
}

static void a_setting_is_read_and_written(void)
{
    int index, bind, scope, count, value;
    MPI_Datatype type;
    MPI_T_enum values;
    MPI_T_cvar_handle handle;

    CHECK_EQUAL(MPI_T_cvar_get_index("DUNLIN_NOTHING", &index), MPI_T_ERR_INVALID_NAME);
    CHECK_EQUAL(MPI_T_cvar_get_index(NULL, &index), MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_get_index("DUNLIN_SUSPECT_SECONDS", &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &type, &values, NULL, NULL, &bind, &scope));
    CHECK_EQUAL(type, MPI_INT);
    CHECK_EQUAL(bind, MPI_T_BIND_NO_OBJECT);
    CHECK_EQUAL(scope, MPI_T_SCOPE_LOCAL);
    CHECK_EQUAL(values, MPI_T_ENUM_NULL);
    CHECK_EQUAL(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);

    OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    CHECK_EQUAL(count, 1);
    OK(MPI_T_cvar_read(handle, &value));
    CHECK_EQUAL(value, 2);
    OK(MPI_T_cvar_write(handle, &(int){1}));
    CHECK_EQUAL(MPI_T_cvar_write(handle, &(int){-1}), MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_read(handle, &value));
    CHECK_EQUAL(value, 1);
    OK(MPI_T_cvar_handle_free(&handle));
    CHECK_EQUAL(MPI_T_cvar_read(handle, &value), MPI_T_ERR_INVALID_HANDLE);
}

/* Tools try out each variable with some small number, also one that only turns something on. */
static void every_control_variable_takes_a_small_number(void)
{
    int variables, count, before, value;
    OK(MPI_T_cvar_get_num(&variables));
    for (int index = 0; index < variables; index++) {
        MPI_T_cvar_handle handle;
        OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
        OK(MPI_T_cvar_read(handle, &before));
        OK(MPI_T_cvar_write(handle, &(int){100}));
        OK(MPI_T_cvar_read(handle, &value));
        CHECK_EQUAL(value, 100);
        OK(MPI_T_cvar_write(handle, &before));
        OK(MPI_T_cvar_handle_free(&handle));
    }
}

int main(void)
{
    int provided;

    setenv("DUNLIN_SUSPECT_SECONDS", "2", 1);
    starts_and_stops_are_counted();
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    each_member_is_in_one_category();
    strings_are_cut_to_their_room();
    a_setting_is_read_and_written();
    every_control_variable_takes_a_small_number();
    OK(MPI_T_finalize());
}
