/* ranks: 1 */
#include "tools.h"

static MPI_T_pvar_session session;

static MPI_T_pvar_handle open_variable(const char *name, int class)
{
    int index, count, reported_class, is_read_only, is_continuous;
    MPI_Datatype type;
    MPI_T_pvar_handle handle;

    CHECK_EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_TIMER, &index), MPI_T_ERR_INVALID_NAME);
    OK(MPI_T_pvar_get_index(name, class, &index));
    OK(MPI_T_pvar_get_info(index, NULL, NULL, NULL, &reported_class, &type, NULL, NULL, NULL, NULL,
                           &is_read_only, &is_continuous, NULL));
    CHECK_EQUAL(reported_class, class);
    CHECK_EQUAL(type, MPI_UNSIGNED_LONG_LONG);
    CHECK_EQUAL(is_read_only, class == MPI_T_PVAR_CLASS_LEVEL);
    CHECK_EQUAL(is_continuous, class == MPI_T_PVAR_CLASS_LEVEL);
    OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
    CHECK_EQUAL(count, 1);
    return handle;
}

static unsigned long long value_of(MPI_T_pvar_handle handle)
{
    unsigned long long value;

    OK(MPI_T_pvar_read(session, handle, &value));
    return value;
}

static void counters_run_while_started(void)
{
    MPI_T_pvar_handle first = open_variable("unexpected_messages", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle second = open_variable("unexpected_messages", MPI_T_PVAR_CLASS_COUNTER);
    unsigned long long value;

    receive_unexpected_message();
    OK(MPI_T_pvar_start(session, first));
    receive_unexpected_message();
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    receive_unexpected_message();
    OK(MPI_T_pvar_stop(session, second));
    receive_unexpected_message();
    CHECK_EQUAL(value_of(first), 3);
    CHECK_EQUAL(value_of(second), 1);

    OK(MPI_T_pvar_readreset(session, first, &value));
    CHECK_EQUAL(value, 3);
    CHECK_EQUAL(value_of(first), 0);
    OK(MPI_T_pvar_write(session, first, &(unsigned long long){100}));
    OK(MPI_T_pvar_reset(session, second));
    receive_unexpected_message();
    CHECK_EQUAL(value_of(first), 101);
    CHECK_EQUAL(value_of(second), 0);

    MPI_T_pvar_handle stale = first;
    OK(MPI_T_pvar_handle_free(session, &first));
    CHECK_EQUAL(first, MPI_T_PVAR_HANDLE_NULL);
    CHECK_EQUAL(MPI_T_pvar_read(session, stale, &value), MPI_T_ERR_INVALID_HANDLE);
}

static void a_level_rises_and_falls(void)
{
    MPI_T_pvar_handle level = open_variable("unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    unsigned long long before = value_of(level);
    char data[1000] = {0};

    MPI_Send(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(value_of(level) >= before + sizeof data);
    MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value_of(level), before);

    CHECK_EQUAL(MPI_T_pvar_stop(session, level), MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK_EQUAL(MPI_T_pvar_reset(session, level), MPI_T_ERR_PVAR_NO_WRITE);
    CHECK_EQUAL(MPI_T_pvar_write(session, level, &before), MPI_T_ERR_PVAR_NO_WRITE);
    OK(MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES));
}

int main(void)
{
    int provided;

    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    MPI_Init(NULL, NULL);
    OK(MPI_T_pvar_session_create(&session));
    counters_run_while_started();
    a_level_rises_and_falls();
    MPI_Finalize();
    OK(MPI_T_pvar_session_free(&session));
    CHECK_EQUAL(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), MPI_T_ERR_INVALID_SESSION);
    OK(MPI_T_finalize());
}
