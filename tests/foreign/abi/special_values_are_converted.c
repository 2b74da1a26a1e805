/* The values that hide in arrays, behind pointers or in strings have this ABI's meaning. */
/* ranks: 2 */
#include "check.h"

static int attribute_of(int keyval)
{
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &found);
    CHECK(found);
    return *value;
}

static void attributes_and_ranks(void)
{
    CHECK_EQUAL(attribute_of(MPI_HOST), MPI_PROC_NULL);
    CHECK_EQUAL(attribute_of(MPI_IO), MPI_ANY_SOURCE);

    MPI_Group world;
    int ranks[2] = {MPI_PROC_NULL, 1}, result[2];
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(world, 2, ranks, MPI_GROUP_EMPTY, result);
    CHECK_EQUAL(result[0], MPI_PROC_NULL);
    CHECK_EQUAL(result[1], MPI_UNDEFINED);
    MPI_Group_free(&world);

    /* What is special only in the standard ABI stays a mistake. */
    CHECK_ERROR(MPI_Recv(NULL, 0, MPI_INT, 0, -2, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_ERR_TAG);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, -3, 0, MPI_COMM_WORLD), MPI_ERR_RANK);
}

static void added_errors_follow_the_last_code(void)
{
    int added, code, class, length;
    char long_text[400], text[MPI_MAX_ERROR_STRING + 1];

    CHECK_EQUAL(attribute_of(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    MPI_Add_error_class(&added);
    MPI_Add_error_code(added, &code);
    CHECK_EQUAL(added, MPI_ERR_LASTCODE + 1);
    CHECK_EQUAL(attribute_of(MPI_LASTUSEDCODE), code);
    MPI_Error_class(code, &class);
    CHECK_EQUAL(class, added);
    MPI_Error_class(MPI_ERR_REVOKED, &class);
    CHECK_EQUAL(class, MPI_ERR_REVOKED);

    snprintf(long_text, sizeof long_text, "%399s", "x");
    MPI_Add_error_string(code, long_text);
    text[MPI_MAX_ERROR_STRING] = '!';
    MPI_Error_string(code, text, &length);
    CHECK_EQUAL(text[MPI_MAX_ERROR_STRING], '!');
    CHECK_EQUAL(length, MPI_MAX_ERROR_STRING > 399 ? 399 : MPI_MAX_ERROR_STRING - 1);
}

static void statuses_change_only_where_they_should(void)
{
    MPI_Status status, back;
    MPI_Request request;
    MPI_Count count;
    MPI_Fint fortran[MPI_F_STATUS_SIZE];
    int flag;

    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 77, MPI_COMM_SELF, &request);
    status.MPI_SOURCE = status.MPI_ERROR = -3;
    MPI_Test(&request, &flag, &status);
    CHECK_EQUAL(status.MPI_SOURCE, -3);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    CHECK_EQUAL(status.MPI_ERROR, -3);

    MPI_Status_set_elements_x(&status, MPI_BYTE, 0x180000001);
    MPI_Status_set_tag(&status, MPI_ANY_TAG);
    CHECK_EQUAL(sizeof status, sizeof fortran);
    MPI_Status_c2f(&status, fortran);
    CHECK_EQUAL(fortran[MPI_F_TAG], MPI_ANY_TAG);
    MPI_Status_f2c(fortran, &back);
    MPI_Get_count_c(&back, MPI_BYTE, &count);
    MPI_Test_cancelled(&back, &flag);
    CHECK_EQUAL(count, 0x180000001);
    CHECK(flag);
}

/* In the standard ABI, 19 is MPI_DISTRIBUTE_DFLT_DARG. */
static void a_block_of_19_is_a_block_of_19(void)
{
    MPI_Datatype type, old;
    int size, integers[8];

    MPI_Type_create_darray(2, 0, 1, (int[]){30}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){19}, (int[]){2},
                           MPI_ORDER_C, MPI_BYTE, &type);
    MPI_Type_size(type, &size);
    CHECK_EQUAL(size, 19);
    MPI_Type_get_contents(type, 8, 0, 1, integers, NULL, &old);
    CHECK_EQUAL(integers[5], 19);
    MPI_Type_free(&type);
}

static void datatypes_are_the_vendors(void)
{
    MPI_Datatype inner, outer;
    MPI_Aint extent;

    MPI_Type_get_value_index(MPI_FLOAT, MPI_LONG, &outer);
    CHECK_EQUAL(outer, MPI_DATATYPE_NULL);

    /* The second copy starts at 21. Its data ends at 30, and its padding at 33. */
    MPI_Type_create_hvector(2, 1, 5, MPI_INT, &inner);
    MPI_Type_create_hvector(2, 1, 21, inner, &outer);
    MPI_Type_extent(outer, &extent);
    CHECK_EQUAL(extent, 36);
    MPI_Type_free(&outer);
    MPI_Type_free(&inner);
}

static void a_failed_spawn_gives_its_codes(void)
{
    MPI_Comm children;
    int codes[3] = {0};

    CHECK_ERROR(MPI_Comm_spawn("/no/such/program", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                               &children, codes),
                MPI_ERR_SPAWN);
    CHECK_EQUAL(codes[1], MPI_ERR_SPAWN);
    CHECK_EQUAL(codes[2], 0);
}

static void special_addresses(void)
{
    void *buffer;
    int size, sum = 1;

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(&sum, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Recv(&size, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&buffer, &size);
    CHECK_EQUAL(buffer, MPI_BUFFER_AUTOMATIC);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, 2);
}

int main(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_SERIALIZED);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    attributes_and_ranks();
    added_errors_follow_the_last_code();
    statuses_change_only_where_they_should();
    a_block_of_19_is_a_block_of_19();
    datatypes_are_the_vendors();
    a_failed_spawn_gives_its_codes();
    special_addresses();
    return MPI_Finalize();
}
