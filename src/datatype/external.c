/* datatype/external.c: converts between memory and external32, a batch of like elements at a time. */
#include "datatype/external.h"

#include "datatype/build.h"
#include "datatype/elements.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "external32 is converted by reversing bytes");

typedef long double unaligned_long_double __attribute__((aligned(1), may_alias));

enum { BATCH_BYTES = 4096, WIDEST = 16 };

typedef struct {
    const dn_buffer *buffer;
    size_t offset; /* in the buffer's packed form */
    unsigned char *external;
    size_t left; /* bytes at `external` */
} conversion;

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

static bool export_elements(dn_type *element, dn_count count, void *state)
{
    conversion *job = state;
    number_form form = form_of(element);
    unsigned char batch[BATCH_BYTES];
    for (size_t end = job->offset + (size_t)(count * element->size); job->offset < end;) {
        size_t bytes = dn_min(end - job->offset, sizeof batch);
        dn_pack(job->buffer, job->offset, batch, bytes);
        for (size_t at = 0; at < bytes; at += form.size, job->external += form.external_size)
            export_number(&form, job->external, batch + at);
        job->offset += bytes;
    }
    return true;
}

static bool import_elements(dn_type *element, dn_count count, void *state)
{
    conversion *job = state;
    number_form form = form_of(element);
    dn_count present = dn_min(count, (dn_count)(job->left / (size_t)element->external_size));
    job->left -= (size_t)(present * element->external_size);

    unsigned char batch[BATCH_BYTES];
    for (size_t end = job->offset + (size_t)(present * element->size); job->offset < end;) {
        size_t bytes = dn_min(end - job->offset, sizeof batch);
        for (size_t at = 0; at < bytes; at += form.size, job->external += form.external_size)
            import_number(&form, batch + at, job->external);
        dn_unpack(job->buffer, job->offset, batch, bytes);
        job->offset += bytes;
    }
    return present == count;
}

void dn_external_pack(const dn_buffer *from, void *to)
{
    conversion job = {.buffer = from, .external = to};
    dn_type_each_element(from->type, from->count, export_elements, &job);
}

size_t dn_external_unpack(const dn_buffer *to, const void *from, size_t bytes)
{
    conversion job = {.buffer = to, .external = (unsigned char *)from, .left = bytes};
    dn_type_each_element(to->type, to->count, import_elements, &job);
    return job.offset;
}

int dn_external_size_of(dn_type *predefined, void *unused, dn_count *size)
{
    (void)unused;
    *size = predefined->external_size;
    return MPI_SUCCESS;
}
