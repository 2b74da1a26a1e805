/* Buffers that know what they should hold. */
#include "stress.h"

enum { MARGIN = 72, FILLER = 0xa5 };

buffer buffer_on_host(shape shape, int count)
{
    /* The margin varies so that data starts at every alignment that its integers allow. */
    size_t before = MARGIN + count % 16 * shape.width, size = before + count * shape.extent + MARGIN;
    buffer result = {shape, count, size, allocate(size), allocate(size)};
    result.memory = result.actual;
    result.origin = result.actual + before - shape.low;
    memset(result.actual, FILLER, size);
    memset(result.expected, FILLER, size);
    return result;
}

buffer buffer_new(shape shape, int count)
{
    buffer result = buffer_on_host(shape, count);
    memory_kind kind = draw_memory_kind(result.size);
    if (kind != HOST_MEMORY) {
        result.memory = gpu_allocate(kind, result.size);
        result.origin = result.memory + (result.origin - result.actual);
        gpu_write(result.memory, result.actual, result.size);
    }
    return result;
}

static void store(const buffer *buffer, size_t start, size_t size)
{
    if (buffer->memory != buffer->actual)
        gpu_write(buffer->memory + start, buffer->actual + start, size);
}

static void fetch(const buffer *buffer)
{
    if (buffer->memory != buffer->actual)
        gpu_read(buffer->actual, buffer->memory, buffer->size);
}

buffer buffer_holding(random_state *random, int width, int size)
{
    shape shape = shape_dividing(random, width, size / width);
    return buffer_new(shape, size / shape.size);
}

void buffer_free(buffer *buffer)
{
    shape_free(&buffer->shape);
    if (buffer->memory != buffer->actual)
        gpu_free(buffer->memory);
    free(buffer->actual);
    free(buffer->expected);
}

static ptrdiff_t start_of(const buffer *buffer, int item)
{
    return buffer->origin - buffer->memory + item * buffer->shape.extent;
}

static void lay_out(const shape *shape, char *item, const char *packed, size_t size)
{
    if (shape->run_count == 1 && shape->size == shape->extent) {
        memcpy(item + shape->runs[0].offset, packed, size);
        return;
    }
    for (; size > 0; item += shape->extent)
        for (int i = 0; i < shape->run_count && size > 0; i++) {
            size_t piece = shape->runs[i].size < size ? shape->runs[i].size : size;
            memcpy(item + shape->runs[i].offset, packed, piece);
            packed += piece;
            size -= piece;
        }
}

void buffer_expect(buffer *buffer, int item, const void *packed, size_t size)
{
    lay_out(&buffer->shape, buffer->expected + start_of(buffer, item), packed, size);
}

void buffer_load(buffer *buffer, int item, const void *packed, size_t size)
{
    const shape *shape = &buffer->shape;
    lay_out(shape, buffer->actual + start_of(buffer, item), packed, size);
    store(buffer, start_of(buffer, item) + shape->low,
          (size + shape->size - 1) / shape->size * shape->extent);
    buffer_expect(buffer, item, packed, size);
}

void buffer_excuse(buffer *buffer, int item, int count)
{
    const shape *shape = &buffer->shape;
    if (count > 0)
        fetch(buffer);
    for (; count > 0; count--, item++)
        for (int i = 0; i < shape->run_count; i++) {
            ptrdiff_t start = start_of(buffer, item) + shape->runs[i].offset;
            memcpy(buffer->expected + start, buffer->actual + start, shape->runs[i].size);
        }
}

void buffer_wipe(buffer *buffer)
{
    explicit_bzero(buffer->actual, buffer->size);
    explicit_bzero(buffer->expected, buffer->size);
    store(buffer, 0, buffer->size);
}

void buffer_check(const buffer *buffer, const char *operation, int step)
{
    fetch(buffer);
    if (!buffer->actual || memcmp(buffer->actual, buffer->expected, buffer->size) == 0)
        return;
    size_t first = 0, wrong = 0;
    for (size_t i = buffer->size; i-- > 0;)
        if (buffer->actual[i] != buffer->expected[i]) {
            first = i;
            wrong++;
        }
    fail("%s of step %d left %zu wrong bytes in %d items of %d bytes, %d runs and extent %td: "
         "byte %td is %#x, expected %#x (%#x is untouched)",
         operation, step, wrong, buffer->count, buffer->shape.size, buffer->shape.run_count,
         (ptrdiff_t)buffer->shape.extent, (ptrdiff_t)first - start_of(buffer, 0),
         (uint8_t)buffer->actual[first], (uint8_t)buffer->expected[first], FILLER);
}

void *contents(uint64_t key, size_t size)
{
    size_t count = size / sizeof(uint64_t) + 1;
    uint64_t *words = allocate(count * sizeof *words);
    random_state random = {key};
    for (size_t i = 0; i < count; i++)
        words[i] = random_next(&random);
    return words;
}

void buffer_load_contents(buffer *buffer, int item, uint64_t key, size_t size)
{
    void *packed = contents(key, size);
    buffer_load(buffer, item, packed, size);
    free(packed);
}

void buffer_expect_contents(buffer *buffer, int item, uint64_t key, size_t size)
{
    void *packed = contents(key, size);
    buffer_expect(buffer, item, packed, size);
    free(packed);
}
