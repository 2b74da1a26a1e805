/* ranks: 1 2 */
#include "check.h"

static int calls, last_code;
static MPI_Comm last_comm;

static void on_comm(MPI_Comm *comm, int *code, ...)
{
    calls++;
    last_comm = *comm;
    last_code = *code;
}

static void on_session(MPI_Session *session, int *code, ...)
{
    (void)session;
    calls++;
    last_code = *code;
}

static void check_called_once(int code)
{
    CHECK_EQUAL(calls, 1);
    CHECK_EQUAL(last_code, code);
    calls = 0;
}

static void communicators(void)
{
    MPI_Errhandler handler, current;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &current);
    CHECK(current == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&current);

    MPI_Comm_create_errhandler(on_comm, &handler);
    MPI_Errhandler original = handler;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);

    MPI_Comm child, unused;
    MPI_Comm_split(MPI_COMM_SELF, 0, 0, &child);
    MPI_Comm_get_errhandler(child, &current);
    CHECK(current == original);
    MPI_Errhandler_free(&current);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);

    CHECK_EQUAL(MPI_Comm_call_errhandler(child, MPI_ERR_IO), MPI_SUCCESS);
    check_called_once(MPI_ERR_IO);
    CHECK_ERROR(MPI_Comm_split(child, -7, 0, &unused), MPI_ERR_ARG);
    check_called_once(MPI_ERR_ARG);
    CHECK(last_comm == child);

    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(MPI_ERR_ARG, text, &length);
    CHECK(strstr(text, "MPI_Comm_split on rank") && strstr(text, "color is -7") &&
          length == (int)strlen(text));

    CHECK_ERROR(MPI_Errhandler_free(&original), MPI_ERR_ERRHANDLER);
    check_called_once(MPI_ERR_ERRHANDLER);
    CHECK(last_comm == MPI_COMM_SELF);
    MPI_Comm_free(&child);
}

static void sessions(void)
{
    MPI_Errhandler handler, current;
    MPI_Session session;
    MPI_Session_create_errhandler(on_session, &handler);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "plenty");
    CHECK_ERROR(MPI_Session_init(info, handler, &session), MPI_ERR_INFO_VALUE);
    check_called_once(MPI_ERR_INFO_VALUE);
    MPI_Info_free(&info);

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Session_set_errhandler(session, handler);
    MPI_Session_get_errhandler(session, &current);
    CHECK(current == handler);
    MPI_Errhandler_free(&current);
    MPI_Errhandler_free(&handler);
    CHECK_EQUAL(MPI_Session_call_errhandler(session, MPI_ERR_OTHER), MPI_SUCCESS);
    check_called_once(MPI_ERR_OTHER);

    MPI_Group group, unused;
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    CHECK_ERROR(MPI_Group_incl(group, 1, (int[]){1}, &unused), MPI_ERR_RANK);
    check_called_once(MPI_ERR_RANK);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

static int last_used_code(void)
{
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &value, &found);
    return *value;
}

static void classes_and_codes(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    char text[MPI_MAX_ERROR_STRING];
    int class, code, actual, length;
    for (code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++) {
        CHECK_ERROR(MPI_Error_string(code, text, &length), MPI_SUCCESS);
        MPI_Error_class(code, &actual);
        CHECK(length > 0 && actual == code);
    }

    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    CHECK(class > MPI_ERR_LASTCODE && last_used_code() >= class);
    MPI_Error_class(code, &actual);
    CHECK_EQUAL(actual, class);
    MPI_Error_string(code, text, &length);
    CHECK_STRING(text, "");
    MPI_Add_error_string(code, "first");
    MPI_Add_error_string(code, "second");
    MPI_Error_string(code, text, &length);
    CHECK_STRING(text, "second");

    CHECK_ERROR(MPI_Add_error_string(MPI_ERR_IO, "mine"), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Remove_error_class(class), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_ERROR(MPI_Remove_error_class(class), MPI_SUCCESS);
    CHECK_ERROR(MPI_Error_class(code, &actual), MPI_ERR_ARG);
    CHECK_EQUAL(last_used_code(), MPI_ERR_LASTCODE);
}

int main(void)
{
    sessions();
    MPI_Init(NULL, NULL);
    communicators();
    classes_and_codes();
    MPI_Finalize();
}
