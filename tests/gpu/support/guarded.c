/* Buffers that know what they should hold. */
#include "guarded.h"

enum { GUARD = 256, FILLER = 0xa5 };

static size_t whole_size(const guarded *it)
{
    return it->before + it->size + GUARD;
}

static guarded around(char *memory, memory_kind kind, size_t size, size_t misalignment)
{
    guarded it = {kind, size, GUARD + misalignment, memory + GUARD + misalignment};
    char *expected = memset(gpu_allocate(HOST_MEMORY, whole_size(&it)), FILLER, whole_size(&it));
    gpu_write(memory, expected, whole_size(&it));
    it.expected = expected + it.before;
    return it;
}

guarded guarded_new(memory_kind kind, size_t size, size_t misalignment)
{
    return around(gpu_allocate(kind, size + misalignment + 2 * GUARD), kind, size, misalignment);
}

guarded guarded_new_in(CUcontext context, memory_kind kind, size_t size, size_t misalignment)
{
    return around(gpu_allocate_in(context, kind, size + misalignment + 2 * GUARD), kind, size, misalignment);
}

void guarded_free(guarded *it)
{
    gpu_free(it->data - it->before);
    free(it->expected - it->before);
}

void fill_from_key(void *memory, size_t size, uint64_t key)
{
    random_state random = {key};
    random.seed = random_next(&random);
    size_t done = 0;
    for (; done + sizeof key <= size; done += sizeof key)
        memcpy((char *)memory + done, &(uint64_t){random_next(&random)}, sizeof key);
    memcpy((char *)memory + done, &(uint64_t){random_next(&random)}, size - done);
}

void guarded_store(const guarded *it)
{
    gpu_write(it->data, it->expected, it->size);
}

void guarded_load(const guarded *it, uint64_t key)
{
    fill_from_key(it->expected, it->size, key);
    guarded_store(it);
}

void guarded_check(const char *file, int line, const guarded *it, const char *format, ...)
{
    size_t size = whole_size(it), first = 0, wrong = 0;
    unsigned char *actual = gpu_allocate(HOST_MEMORY, size);
    const unsigned char *expected = (unsigned char *)it->expected - it->before;
    gpu_read(actual, it->data - it->before, size);
    if (memcmp(actual, expected, size) == 0) {
        free(actual);
        return;
    }
    for (size_t i = size; i-- > 0;)
        if (actual[i] != expected[i]) {
            first = i;
            wrong++;
        }
    char what[256];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    check_fail(file, line,
               "%s left %zu wrong bytes in %zu of %s memory, misaligned by %zu: "
               "byte %td is %#x, expected %#x (%#x is filler)",
               what, wrong, it->size, memory_names[it->kind], it->before - GUARD,
               (ptrdiff_t)(first - it->before), actual[first], expected[first], FILLER);
}
