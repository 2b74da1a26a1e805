/* ranks: 1 */
#include "check.h"

/* The standard ABI keeps the numbers below this for predefined handles. */
enum { RESERVED = 4096 };

#define CHECK_ROUND_TRIP(toint, fromint, c2f, f2c, null, made) \
    do {                                                       \
        CHECK_EQUAL(toint(null), (intptr_t)(null));            \
        CHECK_EQUAL(fromint(toint(null)), null);               \
        CHECK((unsigned)toint(made) >= RESERVED);              \
        CHECK_EQUAL(fromint(toint(made)), made);               \
        CHECK_EQUAL(f2c(c2f(null)), null);                     \
        CHECK_EQUAL(f2c(c2f(made)), made);                     \
    } while (0)

static void combine_nothing(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void ignore_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
}

static void local_objects(void)
{
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK_ROUND_TRIP(MPI_Type_toint, MPI_Type_fromint, MPI_Type_c2f, MPI_Type_f2c, MPI_DATATYPE_NULL, type);
    MPI_Type_free(&type);

    MPI_Group group;
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    CHECK_ROUND_TRIP(MPI_Group_toint, MPI_Group_fromint, MPI_Group_c2f, MPI_Group_f2c, MPI_GROUP_NULL, group);
    MPI_Group_free(&group);

    MPI_Info info;
    MPI_Info_create(&info);
    CHECK_ROUND_TRIP(MPI_Info_toint, MPI_Info_fromint, MPI_Info_c2f, MPI_Info_f2c, MPI_INFO_NULL, info);
    MPI_Info_free(&info);

    MPI_Op op;
    MPI_Op_create(combine_nothing, 1, &op);
    CHECK_ROUND_TRIP(MPI_Op_toint, MPI_Op_fromint, MPI_Op_c2f, MPI_Op_f2c, MPI_OP_NULL, op);
    MPI_Op_free(&op);

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(ignore_error, &handler);
    CHECK_ROUND_TRIP(MPI_Errhandler_toint, MPI_Errhandler_fromint, MPI_Errhandler_c2f, MPI_Errhandler_f2c,
                     MPI_ERRHANDLER_NULL, handler);
    MPI_Errhandler_free(&handler);
}

static void scopes(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_ROUND_TRIP(MPI_Comm_toint, MPI_Comm_fromint, MPI_Comm_c2f, MPI_Comm_f2c, MPI_COMM_NULL, comm);
    MPI_Comm_free(&comm);

    MPI_Win window;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    CHECK_ROUND_TRIP(MPI_Win_toint, MPI_Win_fromint, MPI_Win_c2f, MPI_Win_f2c, MPI_WIN_NULL, window);
    MPI_Win_free(&window);

    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    CHECK_ROUND_TRIP(MPI_Session_toint, MPI_Session_fromint, MPI_Session_c2f, MPI_Session_f2c,
                     MPI_SESSION_NULL, session);
    MPI_Session_finalize(&session);

    MPI_File file;
    char path[] = "conversion-XXXXXX";
    close(mkstemp(path));
    CHECK_EQUAL(
        MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file),
        MPI_SUCCESS);
    CHECK_ROUND_TRIP(MPI_File_toint, MPI_File_fromint, MPI_File_c2f, MPI_File_f2c, MPI_FILE_NULL, file);
    MPI_File_close(&file);
}

static MPI_Status message_in_flight(void)
{
    int sent[3] = {0}, received[3];
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;

    MPI_Issend(sent, 3, MPI_INT, 0, 42, MPI_COMM_SELF, &request);
    CHECK_ROUND_TRIP(MPI_Request_toint, MPI_Request_fromint, MPI_Request_c2f, MPI_Request_f2c,
                     MPI_REQUEST_NULL, request);
    MPI_Mprobe(0, 42, MPI_COMM_SELF, &message, MPI_STATUS_IGNORE);
    CHECK_ROUND_TRIP(MPI_Message_toint, MPI_Message_fromint, MPI_Message_c2f, MPI_Message_f2c,
                     MPI_MESSAGE_NULL, message);
    MPI_Mrecv(received, 3, MPI_INT, &message, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return status;
}

static void status_goes_round_all_three_forms(MPI_Status status)
{
    MPI_Fint array[MPI_F_STATUS_SIZE], second_array[MPI_F_STATUS_SIZE];
    MPI_F08_status derived, second_derived;
    MPI_Status halfway, back;
    int count;

    MPI_Status_c2f(&status, array);
    CHECK_EQUAL(array[MPI_F_TAG], 42);
    MPI_Status_f2f08(array, &derived);
    CHECK_EQUAL(derived.MPI_TAG, 42);
    MPI_Status_f082c(&derived, &halfway);
    MPI_Status_c2f08(&halfway, &second_derived);
    MPI_Status_f082f(&second_derived, second_array);
    MPI_Status_f2c(second_array, &back);
    MPI_Get_count(&back, MPI_INT, &count);
    CHECK_EQUAL(count, 3);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Status_f2c(MPI_F_STATUS_IGNORE, &back), MPI_ERR_ARG);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    local_objects();
    scopes();
    status_goes_round_all_three_forms(message_in_flight());
    MPI_Finalize();
}
