/* tools/check/check.c: the calls that a thread is in, and the start and end of checking. */
#include <stdlib.h>
#include <unistd.h>

#include "base/settings.h"
#include "boot/boot.h"
#include "p2p/p2p.h"
#include "tools/check/parts.h"

/* A callback may call MPI again. Calls deeper than this share the last place, and say less about their sites.
 */
enum { DEEPEST = 4 };

static _Thread_local dn_checked_call calls[DEEPEST];
static _Thread_local int depth;

dn_checked_call *dn_checked_call_now(void)
{
    return &calls[dn_min(depth, DEEPEST - 1)];
}

void dn_check_enter(const char *function, const void *return_address)
{
    depth++;
    *dn_checked_call_now() = (dn_checked_call){.caller = dn_caller_at(function, return_address)};
}

void dn_check_leave(void)
{
    dn_checked_call *call = dn_checked_call_now();
    if (call->claim)
        dn_claim_drop(call->claim);
    if (depth >= DEEPEST)
        *call = (dn_checked_call){.caller = call->caller};
    depth -= depth > 0;
}

void dn_check_send(const dn_comm *comm, const dn_buffer *data)
{
    dn_checked_call *call = dn_checked_call_now();
    call->sent = data;
    call->context = comm->context;
}

void dn_check_receive(const dn_buffer *data, int source)
{
    dn_checked_call *call = dn_checked_call_now();
    if (source != MPI_PROC_NULL)
        call->claim = dn_claim_to_write(data, call->caller);
}

void dn_check_start_requests(int count, dn_request *const *requests)
{
    dn_checked_call *call = dn_checked_call_now();
    call->starting = requests;
    call->starting_count = count;
    dn_requests_restart(count, requests, call->caller);
}

void dn_check_start(void)
{
    if (!dn_setting_value(DN_SETTING_CHECK))
        return;
    dn_handles_start();
    dn_messages_start();
    dn_checking = dn_observing = true;
}

void dn_check_finish(dn_group *world)
{
    dn_comm *comm = dn_comm_new(world, NULL, dn_context_derive(dn_boot.job, UINT64_MAX - 2), NULL);
    dn_scope_set_name(&comm->scope, "MPI_COMM_WORLD");
    dn_messages_flush(comm);
    int errors = dn_messages_report_unreceived() + dn_collectives_report_unmatched();
    dn_leaks_report(comm);
    dn_allreduce(MPI_IN_PLACE, &(dn_buffer){&errors, 1, dn_type_predefined(MPI_INT)},
                 &dn_predefined_ops[DN_OP_MAX], comm, DN_BLOCKING);
    if (errors && comm->rank == 0)
        dn_boot_abort(EXIT_FAILURE);
    while (errors) /* until rank 0 has ended the job, so that it is said once */
        pause();
    dn_comm_release(comm);
    dn_checking = false;
}
