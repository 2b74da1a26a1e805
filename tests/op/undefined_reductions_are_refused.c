/* ranks: 1 */
/* An operation on a type that it is not defined for is an error. */
#include "check.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int in[4] = {1}, inout[4] = {2};
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_C_FLOAT_COMPLEX, MPI_MAX), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_C_BOOL, MPI_SUM), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_MINLOC), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_2INT, MPI_SUM), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_REAL2, MPI_BXOR), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_REPLACE), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_OP_NULL), MPI_ERR_OP);
    CHECK_ERROR(MPI_Reduce_local(in, in, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Reduce_local(MPI_IN_PLACE, inout, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER);

    MPI_Op op = MPI_SUM;
    CHECK_ERROR(MPI_Op_free(&op), MPI_ERR_OP);

    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_commit(&type);
    CHECK_ERROR(MPI_Reduce_local(in, inout, 1, type, MPI_SUM), MPI_ERR_OP);
    MPI_Type_free(&type);
    CHECK_EQUAL(inout[0], 2);

    /* A duplicate stands for its original. */
    MPI_Type_dup(MPI_INT, &type);
    CHECK_EQUAL(MPI_Reduce_local(in, inout, 1, type, MPI_SUM), MPI_SUCCESS);
    CHECK_EQUAL(inout[0], 3);
    MPI_Type_free(&type);
    MPI_Finalize();
}
