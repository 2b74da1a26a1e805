/* datatype/external.c: converts between memory and external32, a batch of elements at a time. */
#include "datatype/external.h"

#include "datatype/build.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "external32 is converted by reversing bytes");

typedef long double unaligned_long_double __attribute__((aligned(1), may_alias));

enum { BATCH_BYTES = 4096, WIDEST = 16 };

/* What is left of the bytes in external32. */
typedef struct {
    unsigned char *next;
    size_t left;
} outside;

/* One number is `size` bytes in memory and `external_size` outside. A complex element is two numbers. */
typedef struct {
    int size, external_size;
    dn_format format;
    bool logical;
} number_form;

static number_form form_of(const dn_type *element)
{
    int size = dn_format_size(element->format);
    return (number_form){size, (int)(size * element->external_size / element->size), element->format,
                         element->family == DN_FAMILY_LOGICAL};
}

static void reverse(unsigned char *to, const unsigned char *from, int size)
{
    for (int i = 0; i < size; i++)
        to[i] = from[size - 1 - i];
}

/* A narrower integer keeps the low bytes. */
static void export_number(const number_form *form, unsigned char *to, unsigned char *from)
{
    if (form->format == DN_LONG_DOUBLE) {
        long double value;
        memcpy(&value, from, sizeof value);
        dn_quad wide = value;
        memcpy(from, &wide, sizeof wide);
    }
    reverse(to, from, form->external_size);
}

static void import_number(const number_form *form, unsigned char *to, const unsigned char *from)
{
    reverse(to, from, form->external_size);
    if (form->external_size < form->size) {
        bool negative = form->format == DN_INT64 && from[0] >= 0x80;
        memset(to + form->external_size, negative ? 0xff : 0, (size_t)(form->size - form->external_size));
    } else if (form->format == DN_LONG_DOUBLE) {
        dn_quad wide;
        memcpy(&wide, to, sizeof wide);
        memset(to, 0, sizeof wide);
        *(unaligned_long_double *)to = (long double)wide;
    } else if (form->logical) {
        static const unsigned char zero[WIDEST];
        bool truth = memcmp(to, zero, (size_t)form->size) != 0;
        memset(to, 0, (size_t)form->size);
        to[0] = truth;
    }
}

/* Sixteen bytes at a time, with the shifts and the shuffles of pairs that every processor has. */
DN_INLINE void reverse_words(unsigned char *to, const unsigned char *from, size_t bytes, size_t size)
{
    typedef uint16_t pairs __attribute__((vector_size(16), aligned(1), may_alias));
    size_t done = 0;
    for (; done + sizeof(pairs) <= bytes; done += sizeof(pairs)) {
        pairs in = *(const pairs *)(from + done);
        in = in << 8 | in >> 8;
        *(pairs *)(to + done) = size == 8   ? (pairs){in[3], in[2], in[1], in[0], in[7], in[6], in[5], in[4]}
                                : size == 4 ? (pairs){in[1], in[0], in[3], in[2], in[5], in[4], in[7], in[6]}
                                            : in;
    }
    for (; done < bytes; done += size)
        reverse(to + done, from + done, (int)size);
}

/* Converts numbers that only change the order of their bytes, as nearly all do. False for the others. */
static bool reverse_numbers(const number_form *form, unsigned char *to, const unsigned char *from,
                            size_t bytes)
{
    if (form->logical || form->external_size != form->size)
        return false;
    switch (form->size) {
    case 1:
        memcpy(to, from, bytes);
        return true;
    case 2:
        reverse_words(to, from, bytes, 2);
        return true;
    case 4:
        reverse_words(to, from, bytes, 4);
        return true;
    case 8:
        reverse_words(to, from, bytes, 8);
        return true;
    default:
        return false;
    }
}

/* For `bytes` of numbers in memory's form. */
DN_INLINE void convert_numbers(bool exporting, number_form form, unsigned char *inner, unsigned char *outer,
                               size_t bytes)
{
    if (reverse_numbers(&form, exporting ? outer : inner, exporting ? inner : outer, bytes))
        return;
    for (const unsigned char *end = inner + bytes; inner < end;
         inner += form.size, outer += form.external_size)
        if (exporting)
            export_number(&form, outer, inner);
        else
            import_number(&form, inner, outer);
}

/* Converts as many elements as both sides hold, and gives their size in the batch, where they lie packed. */
DN_INLINE size_t convert_batch(bool exporting, dn_elements *walk, unsigned char *batch, outside *external)
{
    size_t used = 0;
    while (dn_elements_next(walk)) {
        size_t size = (size_t)walk->element->size, external_size = (size_t)walk->element->external_size;
        size_t count =
            dn_min((size_t)walk->count, dn_min((BATCH_BYTES - used) / size, external->left / external_size));
        if (count == 0)
            break;
        convert_numbers(exporting, form_of(walk->element), batch + used, external->next, count * size);
        used += count * size;
        *external = (outside){external->next + count * external_size, external->left - count * external_size};
        dn_elements_pass(walk, (dn_count)count);
    }
    return used;
}

size_t dn_external_pack(const dn_buffer *from, dn_elements *walk, void *to, size_t bytes)
{
    outside external = {to, bytes};
    unsigned char batch[BATCH_BYTES];
    do {
        size_t offset = (size_t)walk->bytes_passed;
        dn_pack(from, offset, batch, dn_min(dn_buffer_size(from) - offset, sizeof batch));
    } while (convert_batch(true, walk, batch, &external) > 0);
    return bytes - external.left;
}

size_t dn_external_unpack(const dn_buffer *to, dn_elements *walk, const void *from, size_t bytes)
{
    outside external = {(unsigned char *)from, bytes};
    unsigned char batch[BATCH_BYTES];
    for (size_t used; (used = convert_batch(false, walk, batch, &external)) > 0;)
        dn_unpack(to, (size_t)walk->bytes_passed - used, batch, used);
    return bytes - external.left;
}

int dn_external_size_of(dn_type *predefined, void *unused, dn_count *size)
{
    (void)unused;
    *size = predefined->external_size;
    return MPI_SUCCESS;
}
