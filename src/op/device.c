/* op/device.c: the predefined operations as kernels for a GPU, with a thread for each number.
 *
 * They give the bits that the host's kernels give, but for the sign and payload of a NaN. */
#include "base/memory.h"
#include "datatype/build.h"
#include "op/kernels.h"

/* How a kernel holds the numbers of a format: `a` is the left one and `b` the right, and `r` the result. */
typedef struct {
    const char *in_memory, *in_register; /* PTX's names of types */
    const char *widen, *narrow;          /* instructions before and after the operation */
} number_form;

/* clang-format off */

/* As on the host, 16-bit numbers are combined as floats and rounded once more. */
#define WIDEN_HALF(x) "cvt.u16.u32 half, " x ";\ncvt.f32.f16 " x ", half;\n"
#define NARROW_HALF "cvt.rn.f16.f32 half, r;\ncvt.u32.u16 r, half;\n"
#define WIDEN_BFLOAT(x) "shl.b32 " x ", " x ", 16;\n"
/* Only newer GPUs have an instruction for this. A carry would turn a NaN into a number. */
#define NARROW_BFLOAT                                     \
    "setp.nan.f32 p, r, r;\n"                             \
    "shr.u32 b, r, 16;\nand.b32 b, b, 1;\n"               \
    "@!p add.u32 r, r, b;\n@!p add.u32 r, r, 32767;\n"    \
    "shr.u32 r, r, 16;\n"

static const number_form forms[DN_FORMATS] = {
    [DN_INT8] = {"s8", "s64"},    [DN_UINT8] = {"u8", "u64"},
    [DN_INT16] = {"s16", "s64"},  [DN_UINT16] = {"u16", "u64"},
    [DN_INT32] = {"s32", "s64"},  [DN_UINT32] = {"u32", "u64"},
    [DN_INT64] = {"s64", "s64"},  [DN_UINT64] = {"u64", "u64"},
    [DN_FLOAT] = {"f32", "f32"},  [DN_DOUBLE] = {"f64", "f64"},
    [DN_HALF] = {"u16", "f32", WIDEN_HALF("a") WIDEN_HALF("b"), NARROW_HALF},
    [DN_BFLOAT] = {"u16", "f32", WIDEN_BFLOAT("a") WIDEN_BFLOAT("b"), NARROW_BFLOAT},
};

/* These are formats for printf, which is given the type in the register. */
#define LOGICAL(connective) \
    "setp.ne.u64 p, a, 0;\nsetp.ne.u64 q, b, 0;\n" connective ".pred p, p, q;\nselp.u64 r, 1, 0, p;\n"
#define EXTREME(order) \
    "setp." order ".%1$s p, a, b;\nsetp.nan.%1$s q, a, a;\nor.pred p, p, q;\nselp.%1$s r, a, b, p;\n"

static const char *const on_integers[DN_NUMBER_OPS] = {
    [DN_OP_SUM] = "add.u64 r, a, b;\n",     [DN_OP_PROD] = "mul.lo.u64 r, a, b;\n",
    [DN_OP_MIN] = "min.%s r, a, b;\n",      [DN_OP_MAX] = "max.%s r, a, b;\n",
    [DN_OP_BAND] = "and.b64 r, a, b;\n",    [DN_OP_LAND] = LOGICAL("and"),
    [DN_OP_BOR] = "or.b64 r, a, b;\n",      [DN_OP_LOR] = LOGICAL("or"),
    [DN_OP_BXOR] = "xor.b64 r, a, b;\n",    [DN_OP_LXOR] = LOGICAL("xor"),
};

static const char *const on_reals[DN_NUMBER_OPS] = {
    [DN_OP_SUM] = "add.rn.%s r, a, b;\n",   [DN_OP_PROD] = "mul.rn.%s r, a, b;\n",
    [DN_OP_MIN] = EXTREME("lt"),            [DN_OP_MAX] = EXTREME("gt"),
};

static char *write_kernel(unsigned variant)
{
    dn_format format = variant / DN_NUMBER_OPS;
    const number_form *form = &forms[format];
    const char *width = form->in_register + 1;
    const char *const *operations = form->in_register[0] == 'f' ? on_reals : on_integers;
    char *operation = dn_format_text(operations[variant % DN_NUMBER_OPS], form->in_register);
    char *text = dn_format_text(
        DN_PTX_HEAD
        ".visible .entry run(.param .u64 threads, .param .u64 out, .param .u64 left, .param .u64 right)\n"
        "{\n"
        ".reg .pred p, q;\n"
        ".reg .u64 i, x;\n"
        ".reg .b%1$s a, b, r;\n"
        ".reg .b16 half;\n"
        DN_PTX_FIND_THREAD
        "mul.lo.u64 i, i, %2$d;\n"
        "ld.param.u64 x, [left];\nadd.u64 x, x, i;\nld.global.%3$s a, [x];\n"
        "ld.param.u64 x, [right];\nadd.u64 x, x, i;\nld.global.%3$s b, [x];\n"
        "%4$s%5$s%6$s"
        "ld.param.u64 x, [out];\nadd.u64 x, x, i;\nst.global.%3$s [x], r;\n"
        "ret;\n"
        "}\n",
        width, dn_format_size(format), form->in_memory, form->widen ? form->widen : "", operation,
        form->narrow ? form->narrow : "");
    free(operation);
    return text;
}
/* clang-format on */

static size_t number_size(const dn_buffer *data)
{
    return (size_t)dn_format_size(data->type->basic->format);
}

bool dn_op_device_takes(const dn_buffer *like, const dn_buffer *other)
{
    return other->device && other->device == like->device && dn_buffer_is_contiguous(other) &&
           other->type->basic && (uintptr_t)dn_buffer_start(other) % number_size(other) == 0;
}

dn_device_kernel *dn_op_device_kernel(const dn_op *op, const dn_buffer *like)
{
    if ((int)op->code >= DN_NUMBER_OPS || !dn_op_device_takes(like, like))
        return NULL;
    const dn_type *basic = like->type->basic;
    if (!forms[basic->format].in_memory || (basic->family == DN_FAMILY_COMPLEX && op->code == DN_OP_PROD))
        return NULL;
    return dn_device_find_kernel(like->device, write_kernel, basic->format * DN_NUMBER_OPS + op->code);
}

void dn_op_device_launch(dn_device_kernel *kernel, const dn_buffer *out, const void *left, const void *right)
{
    uint64_t arguments[DN_MOST_KERNEL_ARGUMENTS] = {dn_buffer_size(out) / number_size(out),
                                                    (uintptr_t)dn_buffer_start(out), (uintptr_t)left,
                                                    (uintptr_t)right};
    dn_device_launch(out->device, kernel, arguments);
}
