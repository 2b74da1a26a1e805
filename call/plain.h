/* call/plain.h: the short way through the common call, whose values are dense, of fixed size and not
 * scattered.
 *
 * It writes and reads the same bytes as draft.c and header.c. All the headers of such a bundle have one head
 * and one size, so checking those vouches for every value, and the values of one parameter lie at a fixed
 * stride. */
#pragma once

#include "method.h"

/* NULL if the parameter needs the long way. */
dn_kernel *dn_plain_kernel(const dn_parameter *parameter);

/* For a value of varying size, which `header` has not counted in: writes its count, and gives its size. */
DN_INLINE bool dn_plain_make_room(dn_bytes *header, uint8_t **to, const dn_shape *shape, MPI_Count count,
                                  size_t *size)
{
    if (__builtin_mul_overflow(count, shape->element_size, size) || *size > DN_MOST_SHORT)
        return false;
    size_t later = header->size - (size_t)(*to - header->data);
    header->size -= later;
    dn_bytes_add_number(header, (uint64_t)count);
    *to = dn_bytes_extend(header, *size + later);
    return true;
}

/* False unless each value is one for all receivers, short, dense and not lent. Its size may vary. */
DN_INLINE bool dn_plain_write(dn_bytes *header, uint32_t head, const dn_parameters *parameters,
                              const dunlin_value *values)
{
    if (dn_unlikely(!parameters->is_dense || (!values && parameters->count > 0)))
        return false;
    header->size = 0;
    uint8_t *to = dn_bytes_extend(header, parameters->header_size);
    dn_word_store(to, head, DN_HEAD_SIZE);
    to += DN_HEAD_SIZE;
    const dn_parameter *parameter = parameters->items;
    for (int left = parameters->count; left > 0; left--, parameter++, values++) {
        size_t size = parameter->shape.value_size;
        if (dn_unlikely(values->form != DUNLIN_ONE || !values->data || values->release))
            return false;
        if (dn_unlikely(size == 0) ? !dn_plain_make_room(header, &to, &parameter->shape, values->count, &size)
                                   : values->count != -1 && values->count != parameter->shape.count)
            return false;
        dn_copy(to, values->data, size);
        to += size;
    }
    return true;
}

/* The head of a bundle's first header, or 0 if it has none. */
DN_INLINE uint32_t dn_plain_head(const dn_bytes *bundle, int senders)
{
    size_t offset = dn_first_header_offset(senders);
    return bundle->size < offset + DN_HEAD_SIZE ? 0
                                                : (uint32_t)dn_word_load(bundle->data + offset, DN_HEAD_SIZE);
}

/* Whether every header has this head, and the size of these parameters. */
DN_INLINE bool dn_plain_fits(const dn_bytes *bundle, int senders, uint32_t head,
                             const dn_parameters *parameters)
{
    size_t size = parameters->header_size;
    if (!parameters->is_plain)
        return false;
    if (senders == 1)
        return bundle->size == size && dn_word_load(bundle->data, DN_HEAD_SIZE) == head;
    if (bundle->size != (size_t)senders * (DN_SIZE_WIDTH + size))
        return false;
    for (const uint8_t *entry = bundle->data; senders > 0; senders--, entry += DN_SIZE_WIDTH + size)
        if (dn_word_load(entry, DN_SIZE_WIDTH) != size ||
            dn_word_load(entry + DN_SIZE_WIDTH, DN_HEAD_SIZE) != head)
            return false;
    return true;
}

/* Does what needs no header, so a client does it while it waits. False if a result lacks room. */
DN_INLINE bool dn_plain_prepare(const dn_parameters *parameters, dunlin_received *received)
{
    bool fits = parameters->is_plain && received;
    for (int i = 0; i < parameters->count && fits; i++)
        fits = dn_received_expect_fixed(&received[i], &parameters->items[i]);
    return fits;
}

/* For a bundle that fits, once `received` is prepared. */
DN_INLINE void dn_plain_combine(const dn_bytes *bundle, int senders, const dn_parameters *parameters,
                                dunlin_received *received)
{
    const uint8_t *from = bundle->data + dn_first_header_offset(senders) + DN_HEAD_SIZE;
    size_t stride = DN_SIZE_WIDTH + parameters->header_size;
    const dn_parameter *parameter = parameters->items;
    for (int left = parameters->count; left > 0; left--, parameter++, received++) {
        parameter->kernel(parameter, from, stride, received->data);
        from += parameter->shape.value_size;
    }
}
