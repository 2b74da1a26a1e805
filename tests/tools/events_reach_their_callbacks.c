/* ranks: 2 */
#include "tools.h"

typedef struct {
    int events, frees;
    MPI_Count dropped, elements[3], timestamp;
} record;

static void on_event(MPI_T_event_instance event, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *state)
{
    record *seen = state;
    MPI_Count first;
    int source;

    (void)registration;
    CHECK_EQUAL(safety, MPI_T_CB_REQUIRE_MPI_RESTRICTED);
    seen->events++;
    OK(MPI_T_event_copy(event, seen->elements));
    OK(MPI_T_event_read(event, 0, &first));
    CHECK_EQUAL(first, seen->elements[0]);
    CHECK_EQUAL(MPI_T_event_read(event, 3, &first), MPI_T_ERR_INVALID_INDEX);
    OK(MPI_T_event_get_timestamp(event, &seen->timestamp));
    OK(MPI_T_event_get_source(event, &source));
    CHECK_EQUAL(source, 0);
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                       MPI_T_cb_safety safety, void *state)
{
    (void)registration, (void)source, (void)safety;
    ((record *)state)->dropped += count;
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *state)
{
    (void)registration, (void)safety;
    ((record *)state)->frees++;
}

static MPI_T_event_registration listen_to(const char *name, MPI_T_cb_safety safety, record *seen)
{
    MPI_T_event_registration registration;
    int index;

    OK(MPI_T_event_get_index(name, &index));
    OK(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration));
    OK(MPI_T_event_register_callback(registration, safety, MPI_INFO_NULL, seen, on_event));
    return registration;
}

static void an_event_describes_its_elements(void)
{
    MPI_Datatype types[2];
    MPI_Aint displacements[2];
    MPI_T_enum names;
    MPI_Count ticks_per_second;
    char name[16];
    int index, count = 2, length = sizeof name;

    OK(MPI_T_event_get_index("unexpected_message", &index));
    OK(MPI_T_event_get_info(index, NULL, NULL, NULL, types, displacements, &count, &names, NULL, NULL, NULL,
                            NULL));
    CHECK_EQUAL(count, 3);
    CHECK_EQUAL(types[1], MPI_COUNT);
    CHECK_EQUAL(displacements[1], sizeof(MPI_Count));
    OK(MPI_T_enum_get_item(names, 1, NULL, name, &length));
    CHECK_STRING(name, "tag");
    OK(MPI_T_enum_get_info(names, &count, NULL, NULL));
    CHECK_EQUAL(count, 3);
    CHECK_EQUAL(MPI_T_enum_get_item(names, 3, NULL, NULL, NULL), MPI_T_ERR_INVALID_INDEX);

    OK(MPI_T_source_get_num(&count));
    CHECK_EQUAL(count, 1);
    OK(MPI_T_source_get_info(0, NULL, NULL, NULL, NULL, NULL, &ticks_per_second, NULL, NULL));
    CHECK_EQUAL(ticks_per_second, 1000000000);
}

static void delivery_lasts_until_the_handle_is_freed(void)
{
    record seen = {0};
    MPI_T_event_registration registration =
        listen_to("unexpected_message", MPI_T_CB_REQUIRE_THREAD_SAFE, &seen);
    MPI_Count before, after;

    OK(MPI_T_source_get_timestamp(0, &before));
    receive_unexpected_message();
    OK(MPI_T_source_get_timestamp(0, &after));
    CHECK_EQUAL(seen.events, 1);
    CHECK_EQUAL(seen.elements[1], UNEXPECTED_TAG);
    CHECK_EQUAL(seen.elements[2], sizeof(int));
    CHECK(before <= seen.timestamp && seen.timestamp <= after);

    OK(MPI_T_event_handle_free(registration, &seen, on_free));
    CHECK_EQUAL(seen.frees, 1);
    receive_unexpected_message();
    CHECK_EQUAL(seen.events, 1);
    CHECK_EQUAL(MPI_T_event_handle_free(registration, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
}

static void events_without_a_safe_callback_are_dropped(void)
{
    record seen = {0};
    MPI_T_event_registration registration = listen_to("error_raised", MPI_T_CB_REQUIRE_NONE, &seen);

    OK(MPI_T_event_set_dropped_handler(registration, on_dropped));
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Barrier(MPI_COMM_NULL);
    MPI_Barrier(MPI_COMM_NULL);
    CHECK_EQUAL(seen.events, 0);

    OK(MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_INFO_NULL, &seen,
                                     on_event));
    MPI_Barrier(MPI_COMM_NULL);
    CHECK_EQUAL(seen.dropped, 2);
    CHECK_EQUAL(seen.events, 1);
    CHECK_EQUAL(seen.elements[0], MPI_ERR_COMM);
    OK(MPI_T_event_handle_free(registration, NULL, NULL));
}

static void check_empty_and_free(MPI_Info *info)
{
    int keys;

    MPI_Info_get_nkeys(*info, &keys);
    CHECK_EQUAL(keys, 0);
    MPI_Info_free(info);
}

static void hints_are_accepted_and_unused(MPI_T_event_registration registration)
{
    MPI_Info used;

    OK(MPI_T_event_handle_set_info(registration, MPI_INFO_ENV));
    OK(MPI_T_event_handle_get_info(registration, &used));
    check_empty_and_free(&used);
    OK(MPI_T_event_callback_set_info(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_ENV));
    OK(MPI_T_event_callback_get_info(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, &used));
    check_empty_and_free(&used);
}

int main(void)
{
    record seen = {0};
    MPI_Comm comm;
    int provided;

    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    MPI_Init(NULL, NULL);
    an_event_describes_its_elements();
    delivery_lasts_until_the_handle_is_freed();
    events_without_a_safe_callback_are_dropped();

    hints_are_accepted_and_unused(listen_to("comm_created", MPI_T_CB_REQUIRE_THREAD_SAFE, &seen));
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_EQUAL(seen.events, 1);
    CHECK_EQUAL(seen.elements[1], 2);
    MPI_Comm_free(&comm);

    OK(MPI_T_finalize());
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_EQUAL(seen.events, 1);
    MPI_Comm_free(&comm);
    MPI_Finalize();
}
