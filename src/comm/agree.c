/* comm/agree.c: one reduction finds both the lowest rank that failed and the range of a value. */
#include "comm/agree.h"

#include "base/error.h"
#include "coll/coll.h"
#include "op/op.h"

#include <inttypes.h>
#include <stdio.h>

static int spread_error(dn_comm *comm, int code, int culprit)
{
    struct {
        int code;
        char detail[MPI_MAX_ERROR_STRING];
    } report = {code, ""};
    snprintf(report.detail, sizeof report.detail, "%s", dn_error_detail());
    dn_buffer message = dn_bytes(&report, sizeof report);
    dn_try(dn_bcast(&message, culprit, comm, DN_BLOCKING));
    return code ? code : dn_error(report.code, "on rank %d: %s", culprit, report.detail);
}

int dn_agree_on(dn_comm *comm, int code, dn_count value, const char *what)
{
    enum { CULPRIT, LEAST, NOT_GREATEST, WORDS };
    dn_count words[WORDS] = {code ? comm->rank : comm->size, value, ~value};
    dn_buffer all = {words, WORDS, dn_type_predefined(MPI_INT64_T)};
    dn_try(dn_allreduce(MPI_IN_PLACE, &all, &dn_predefined_ops[DN_OP_MIN], comm, DN_BLOCKING));

    if (words[CULPRIT] < comm->size)
        return spread_error(comm, code, (int)words[CULPRIT]);
    if (words[LEAST] != ~words[NOT_GREATEST])
        return dn_error(MPI_ERR_NOT_SAME, "the ranks differ in the %s: from %" PRId64 " to %" PRId64, what,
                        words[LEAST], ~words[NOT_GREATEST]);
    return MPI_SUCCESS;
}

int dn_agree(dn_comm *comm, int code)
{
    return dn_agree_on(comm, code, 0, "");
}
