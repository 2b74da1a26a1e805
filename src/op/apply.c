/* op/apply.c: applies an operation to typed buffers. */
#include "base/error.h"
#include "base/memory.h"
#include "op/op.h"

#include <limits.h>

/* Scattered data is reduced in packed batches, which stay in the first-level cache. */
enum { BATCH_BYTES = 4096 };

static size_t batch_size(const dn_type *type, size_t left)
{
    return left <= BATCH_BYTES ? left : BATCH_BYTES - BATCH_BYTES % (size_t)type->basic->size;
}

/* In one batch, since each costs two trips to the device. */
static DN_COLD void apply_to_device(dn_kernel *kernel, const void *in, const dn_buffer *inout, size_t offset,
                                    size_t bytes)
{
    char *batch = dn_allocate(bytes);
    dn_pack(inout, offset, batch, bytes);
    kernel(batch, in, batch, bytes);
    dn_unpack(inout, offset, batch, bytes);
    free(batch);
}

void dn_op_apply_packed(const dn_op *op, const void *in, const dn_buffer *inout, size_t offset, size_t bytes)
{
    if (bytes == 0 || op->code == DN_OP_NO_OP)
        return;
    if (op->code == DN_OP_REPLACE) {
        dn_unpack(inout, offset, in, bytes);
        return;
    }

    dn_kernel *kernel = dn_op_kernel(op, inout->type);
    if (dn_buffer_is_plain(inout)) {
        char *target = dn_buffer_start(inout) + offset;
        kernel(target, in, target, bytes);
        return;
    }
    if (inout->device) {
        apply_to_device(kernel, in, inout, offset, bytes);
        return;
    }
    char batch[BATCH_BYTES];
    for (size_t done = 0, size; done < bytes; done += size) {
        size = batch_size(inout->type, bytes - done);
        dn_pack(inout, offset + done, batch, size);
        kernel(batch, (const char *)in + done, batch, size);
        dn_unpack(inout, offset + done, batch, size);
    }
}

static void apply_scattered(const dn_op *op, const dn_buffer *in, const dn_buffer *inout)
{
    char batch[BATCH_BYTES];
    for (size_t done = 0, bytes = dn_buffer_size(in), size; done < bytes; done += size) {
        size = batch_size(in->type, bytes - done);
        dn_pack(in, done, batch, size);
        dn_op_apply_packed(op, batch, inout, done, size);
    }
}

/* The user may have freed the type while a collective was pending, yet the function needs a handle for it. */
static void apply_users(const dn_op *op, const dn_buffer *in, const dn_buffer *inout)
{
    const dn_callback *user = &op->function;
    dn_handle type = dn_type_lend(in->type);
    for (dn_count done = 0, count; done < in->count; done += count) {
        count = user->large ? in->count : dn_min(in->count - done, INT_MAX);
        user->abi->reduce(user->function, user->large, dn_buffer_slice(in, done, count).base,
                          dn_buffer_slice(inout, done, count).base, count, type);
    }
    dn_type_return(in->type);
}

DN_NOINLINE void dn_op_apply(const dn_op *op, const void *in, void *inout, dn_count count, dn_type *type)
{
    dn_buffer source = {(void *)in, count, type}, target = {inout, count, type};
    size_t bytes = dn_buffer_size(&source);
    if (!op->predefined)
        apply_users(op, &source, &target);
    else if (!type->contiguous)
        apply_scattered(op, &source, &target);
    else if (bytes > 0)
        dn_op_kernel(op, type)(dn_buffer_start(&target), dn_buffer_start(&source), dn_buffer_start(&target),
                               bytes);
}

static DN_COLD void apply_with_device(const dn_op *op, const dn_buffer *in, const dn_buffer *inout)
{
    dn_device_kernel *kernel = dn_op_device_takes(inout, in) ? dn_op_device_kernel(op, inout) : NULL;
    if (kernel) {
        dn_op_device_launch(kernel, inout, dn_buffer_start(in), dn_buffer_start(inout));
        dn_device_finish(inout->device);
        return;
    }
    dn_buffer left = dn_shadow_open(in), right = dn_shadow_open(inout);
    dn_op_apply(op, left.base, right.base, inout->count, inout->type);
    dn_shadow_close(&left, in, 0);
    dn_shadow_close(&right, inout, dn_buffer_size(inout));
}

int dn_reduce_local(const void *in, const dn_buffer *inout, const dn_op *op)
{
    dn_try(dn_op_check(op, inout->type));
    if (in == inout->base && dn_buffer_size(inout) > 0)
        return dn_error(MPI_ERR_BUFFER, "inbuf and inoutbuf are both %p", in);
    dn_buffer source = dn_buffer_at(in, inout->count, inout->type);
    if (dn_unlikely(source.device || inout->device))
        apply_with_device(op, &source, inout);
    else
        dn_op_apply(op, in, inout->base, inout->count, inout->type);
    return MPI_SUCCESS;
}
