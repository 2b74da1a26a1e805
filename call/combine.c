/* call/combine.c: gather, reduce, scan and distributed arrays, at the receiver. */
#include "combine.h"

/* One parameter on its way in. A failure's message goes on from "argument 2 ". */
typedef struct {
    dn_mail *mail;
    const dn_parameter *parameter;
    int slot;
    dunlin_received *received;
} arrival;

/* Finds each sender's piece, or the size of its payload. Gives the first sender that has none that fits, or
 * -1. */
DN_INLINE int find_values(const arrival *self)
{
    const dn_address *address = &self->mail->link->address;
    const dn_shape *shape = &self->parameter->shape;
    for (int sender = 0; sender < address->senders; sender++) {
        dn_header *header = &self->mail->headers[sender];
        if (!dn_header_take_value(header, address, shape))
            return sender;
        if (header->piece.data)
            continue;
        size_t size = header->piece.size = dn_mail_size(self->mail, sender, self->slot);
        header->count = (MPI_Count)(size / shape->element_size);
        if (shape->value_size > 0 ? size != shape->value_size : size % shape->element_size > 0)
            return sender;
    }
    return -1;
}

static int find_pieces(const arrival *self, const dn_plan *plan)
{
    for (const dn_piece *piece = plan->pieces; piece < plan->pieces + plan->count; piece++)
        if (dn_mail_size(self->mail, piece->peer, self->slot) != (size_t)piece->count * plan->element_size)
            return piece->peer;
    return -1;
}

/* The sender's packed value. It lasts until the next is fetched. */
DN_INLINE dn_cursor fetch(const arrival *self, int sender)
{
    dn_mail *mail = self->mail;
    if (mail->headers[sender].piece.data)
        return mail->headers[sender].piece;
    mail->scratch.size = 0;
    dn_mail_read(mail, sender, self->slot, &mail->scratch);
    return dn_bytes_cursor(&mail->scratch);
}

/* The value is there after dn_mail_finish. */
DN_INLINE void place(const arrival *self, int sender, void *to)
{
    dn_cursor piece = self->mail->headers[sender].piece;
    if (!piece.data && piece.size > 0 && self->parameter->is_dense)
        dn_mail_receive(self->mail, sender, to, (dn_region){0, (MPI_Count)piece.size, MPI_BYTE});
    else
        dn_unpack(self->parameter, fetch(self, sender), to);
}

static bool is_allocated(const arrival *self)
{
    return self->parameter->allocate && !dn_received_is_callers(self->received);
}

/* Says how much arrives, and finds memory for it unless an allocator does. */
DN_INLINE dunlin_failure *expect(const arrival *self, MPI_Count count, int values, int counts)
{
    dunlin_received *received = self->received;
    if (is_allocated(self)) {
        received->data = received->counts = NULL;
        received->steps = NULL;
        received->count = count;
        received->values = values;
    } else if (!dn_received_expect(received, self->parameter, count, values, counts)) {
        return dn_failure(DUNLIN_WRONG_LENGTH, "has %lld elements, but there is room for %lld",
                          (long long)count, (long long)received->capacity);
    }
    return NULL;
}

/* Replaces `*to` by the allocator's memory, if there is an allocator. */
DN_INLINE dunlin_failure *allocate(const arrival *self, int index, MPI_Count count, char **to)
{
    const dn_parameter *parameter = self->parameter;
    if (!is_allocated(self))
        return NULL;
    *to = parameter->allocate(parameter->context, self->received, index, count);
    return *to || count == 0
               ? NULL
               : dn_failure(DUNLIN_METHOD_FAILED, "got no memory for %lld elements", (long long)count);
}

/* After each `allocate`, whatever its outcome. */
static void note_filled(const arrival *self)
{
    if (self->parameter->filled && is_allocated(self)) {
        dn_mail_finish(self->mail);
        self->parameter->filled(self->parameter->context);
    }
}

static dunlin_failure *expect_one(const arrival *self, MPI_Count count, char **to)
{
    dunlin_failure *failure = expect(self, count, 1, 0);
    *to = self->received->data;
    return failure ? failure : allocate(self, 0, count, to);
}

/* MPI_Reduce_local leaves its result in its right operand, so the steps alternate between two places. */
static dunlin_failure *fold(const arrival *self)
{
    const dn_parameter *parameter = self->parameter;
    char *result;
    dunlin_failure *failure = expect_one(self, parameter->shape.count, &result);
    if (failure)
        return failure;
    if (parameter->values == 0)
        dn_unpack(parameter, dn_bytes_cursor(&parameter->packed_start), result);
    const void *left = parameter->start.data;
    for (int sender = 0; sender < parameter->values; sender++) {
        void *right = (parameter->values - sender) % 2 ? result : parameter->partial.data;
        place(self, sender, right);
        dn_mail_finish(self->mail);
        MPI_Reduce_local_c(left, right, parameter->shape.count, parameter->type, parameter->op);
        left = right;
    }
    return NULL;
}

DN_INLINE dunlin_failure *concatenate(const arrival *self)
{
    const dn_parameter *parameter = self->parameter;
    dunlin_received *received = self->received;
    bool varies = parameter->shape.count == DUNLIN_VARYING;
    MPI_Count total = 0;
    for (int sender = 0; sender < parameter->values; sender++)
        total += self->mail->headers[sender].count;
    dunlin_failure *failure = expect(self, total, parameter->values, varies ? parameter->values : 0);
    char *to = received->data;
    for (int sender = 0; sender < parameter->values && !failure; sender++) {
        MPI_Count count = self->mail->headers[sender].count;
        if (varies && received->counts)
            received->counts[sender] = count;
        if (!(failure = allocate(self, sender, count, &to)) && count > 0) {
            place(self, sender, to);
            to += (size_t)count * parameter->extent;
        }
        note_filled(self);
    }
    dn_mail_finish(self->mail);
    return failure;
}

/* The structs come first in the arena, and what they point to after them. */
static dunlin_failure *decode_all(const dn_schema *schema, const dunlin_received *encoded, dn_arena *arena)
{
    const uint8_t *next = encoded->data;
    dunlin_failure *failure = NULL;
    arena->used = (size_t)encoded->values * schema->size;
    for (int i = 0; i < encoded->values && !failure; next += encoded->counts[i++])
        failure = dn_schema_decode(schema, (dn_cursor){next, (size_t)encoded->counts[i]},
                                   arena->start ? arena->start + (size_t)i * schema->size : NULL, arena);
    return failure;
}

static dunlin_failure *decode(const arrival *self)
{
    dunlin_received encoded = {0}, *received = self->received;
    if (dn_received_is_callers(received))
        return dn_failure(DUNLIN_MISUSE, "has strings or lists, so its dunlin_received must start as {0}");
    concatenate(&(arrival){self->mail, self->parameter, self->slot, &encoded});
    dn_arena arena = {0};
    dunlin_failure *failure = decode_all(self->parameter->schema, &encoded, &arena);
    if (!failure) {
        received->data = arena.start = dn_received_memory(received, arena.used);
        received->counts = NULL;
        received->count = received->values = encoded.values;
        decode_all(self->parameter->schema, &encoded, &arena);
    }
    dunlin_received_free(&encoded);
    return failure;
}

DN_INLINE dunlin_failure *deliver_values(const arrival *self)
{
    const dn_parameter *parameter = self->parameter;
    dunlin_failure *failure = parameter->schema              ? decode(self)
                              : parameter->op == MPI_OP_NULL ? concatenate(self)
                                                             : fold(self);
    if (!parameter->schema && parameter->op != MPI_OP_NULL)
        note_filled(self);
    /* A scan leaves out the later senders. */
    for (int sender = parameter->values; sender < self->mail->link->address.senders; sender++)
        fetch(self, sender);
    return failure;
}

static void receive_pieces(const arrival *self, dn_plan *plan, void *to, const MPI_Count *steps)
{
    dn_plan_locate(plan, steps);
    for (const dn_piece *piece = plan->pieces; piece < plan->pieces + plan->count; piece++)
        dn_mail_receive(self->mail, piece->peer, to, piece->region);
    dn_mail_finish(self->mail);
}

static void receive_derived(const arrival *self, dn_plan *plan, void *to, const MPI_Count *steps)
{
    const dn_parameter *parameter = self->parameter;
    dn_bytes *packed = &self->mail->scratch;
    packed->size = 0;
    receive_pieces(self, plan, dn_bytes_extend(packed, (size_t)plan->own->count * plan->element_size), NULL);
    if (!steps) {
        dn_unpack(parameter, dn_bytes_cursor(packed), to);
        return;
    }
    MPI_Datatype type = dn_part_type(plan->own, steps, parameter->type, parameter->extent);
    MPI_Unpack_c(packed->data, (MPI_Count)packed->size, &(MPI_Count){0}, to, 1, type,
                 dn_link_packing_comm(self->mail->link));
    MPI_Type_free(&type);
}

static dunlin_failure *deliver_array(const arrival *self, dn_plan *plan)
{
    dunlin_received *received = self->received;
    bool is_callers = dn_received_is_callers(received);
    received->first = dn_part_first(plan->own);
    received->total = dn_part_total(plan->own);
    if (!is_callers && received->part != plan->own) {
        dunlin_part_free(received->part);
        received->part = dunlin_part_share(plan->own);
    }
    char *to;
    dunlin_failure *failure = expect_one(self, plan->own->count, &to);
    if (!failure && plan->count > 0)
        (self->parameter->is_dense ? receive_pieces : receive_derived)(
            self, plan, to, is_callers || is_allocated(self) ? received->steps : NULL);
    note_filled(self);
    return failure;
}

static dunlin_failure *combine_all(dn_mail *mail, const dn_parameters *parameters, dn_plan *const *plans,
                                   dunlin_received *received)
{
    for (int i = 0; i < parameters->count; i++) {
        arrival self = {mail, &parameters->items[i], i + 1, &received[i]};
        bool is_array = self.parameter->shape.is_array;
        int faulty = !is_array ? find_values(&self) : plans[i] ? find_pieces(&self, plans[i]) : 0;
        if (faulty >= 0)
            return dn_values_malformed(faulty);
        dunlin_failure *failure = is_array ? deliver_array(&self, plans[i]) : deliver_values(&self);
        if (failure)
            return dn_failure_prefix(failure, "%s %d ", parameters->noun, i);
    }
    for (int sender = 0; sender < mail->link->address.senders; sender++)
        if (mail->headers[sender].body.size > 0 || mail->headers[sender].slot != DN_NO_SLOT)
            return dn_values_malformed(sender);
    return NULL;
}

dunlin_failure *dn_combine(dn_mail *mail, const dn_parameters *parameters, dn_plan *const *plans,
                           dunlin_received *received)
{
    dunlin_failure *failure = combine_all(mail, parameters, plans, received);
    if (failure)
        dn_mail_drop(mail);
    return failure;
}
