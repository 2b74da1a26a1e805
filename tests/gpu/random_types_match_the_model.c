/* ranks: 2 1 */
/* machines: 1+1 */
/* stand-in: nojit */
/* The random types of datatype/model.h are packed, unpacked, sent and received in any kind of memory. */
#include "../datatype/model.h"
#include "ring.h"

enum { ROUNDS = 90, SHORT_BYTES = 2000, LONG_BYTES = 270000, EXTENTS_TO_A_BYTE = 5 };

/* Both buffers hold the same on every rank. */
typedef struct {
    int seed, count;
    const model *type;
    sample sample;
    guarded typed, packed;
    char *base;
    long *external_places; /* as `sample.places`, with the bytes of each element reversed */
    random_state *random;
} trial;

#define TYPED(t) (t)->base, (t)->count, (t)->type->handle
#define PACKED(t) (t)->packed.data, (int)(t)->packed.size

static void check(const trial *t, const char *call)
{
    CHECK_GUARDED(&t->typed, "%s of %d of type %d, with packed data in %s memory,", call, t->count, t->seed,
                  memory_names[t->packed.kind]);
    CHECK_GUARDED(&t->packed, "%s of %d of type %d, with typed data in %s memory,", call, t->count, t->seed,
                  memory_names[t->typed.kind]);
}

static void expect_packing(const trial *t, const long *places)
{
    guarded_load(&t->typed, random_next(t->random));
    for (size_t i = 0; i < t->packed.size; i++)
        t->packed.expected[i] = t->typed.expected[places[i]];
}

static void expect_unpacking(const trial *t, const long *places, size_t size)
{
    guarded_load(&t->packed, random_next(t->random));
    for (size_t i = 0; i < size; i++)
        t->typed.expected[places[i]] = t->packed.expected[i];
}

static void gather(const trial *t)
{
    int position = 0;
    expect_packing(t, t->sample.places);
    MPI_Pack(TYPED(t), PACKED(t), &position, MPI_COMM_WORLD);
    CHECK_EQUAL(position, t->packed.size);
    check(t, "MPI_Pack");

    MPI_Aint external_position = 0;
    expect_packing(t, t->external_places);
    MPI_Pack_external("external32", TYPED(t), PACKED(t), &external_position);
    CHECK_EQUAL(external_position, t->packed.size);
    check(t, "MPI_Pack_external");

    expect_packing(t, t->sample.places);
    MPI_Sendrecv(TYPED(t), next, 0, PACKED(t), MPI_PACKED, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(t, "a send");
}

static void scatter(const trial *t)
{
    int position = 0;
    expect_unpacking(t, t->sample.places, t->packed.size);
    MPI_Unpack(PACKED(t), &position, TYPED(t), MPI_COMM_WORLD);
    CHECK_EQUAL(position, t->packed.size);
    check(t, "MPI_Unpack");

    MPI_Aint external_position = 0;
    expect_unpacking(t, t->external_places, t->packed.size);
    MPI_Unpack_external("external32", PACKED(t), &external_position, TYPED(t));
    CHECK_EQUAL(external_position, t->packed.size);
    check(t, "MPI_Unpack_external");

    int elements = random_between(t->random, 0, t->count * (int)t->type->count), sent = 0;
    for (int i = 0; i < elements; i++)
        sent += t->type->entries[i % t->type->count].size;
    expect_unpacking(t, t->sample.places, sent);
    MPI_Sendrecv(t->packed.data, sent, MPI_PACKED, next, 0, TYPED(t), previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check(t, "a receive that is cut short");
}

static void send_typed_to_typed(const trial *t, memory_kind kind)
{
    guarded out = guarded_new(kind, t->typed.size, 0);
    guarded_load(&out, random_next(t->random));
    for (size_t i = 0; i < t->packed.size; i++)
        t->typed.expected[t->sample.places[i]] = out.expected[t->sample.places[i]];
    char *base = (char *)((uintptr_t)out.data + ((uintptr_t)t->base - (uintptr_t)t->typed.data));
    MPI_Sendrecv(base, t->count, t->type->handle, next, 0, TYPED(t), previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    ring_check(&out, &t->typed, "a message with the type at both ends");
    guarded_free(&out);
}

/* Every element of the model is an integer or a double of its external32 size. */
static long *reverse_elements(const model *type, const sample *data)
{
    long *places = malloc(data->packed_size * sizeof *places);
    for (long at = 0, i = 0; at < data->packed_size; at += type->entries[i].size, i = (i + 1) % type->count)
        for (int byte = 0, width = type->entries[i].size; byte < width; byte++)
            places[at + byte] = data->places[at + width - 1 - byte];
    return places;
}

static void run(int seed, const model *type, random_state *random, random_state *own)
{
    long bytes = seed % 23 == 1 ? LONG_BYTES : SHORT_BYTES;
    trial t = {.seed = seed, .type = type, .random = random};
    t.count = 1 + (int)least(bytes / type->size, EXTENTS_TO_A_BYTE * bytes / (labs(model_extent(type)) + 1));
    t.sample = sample_make(random, type, t.count);
    t.external_places = reverse_elements(type, &t.sample);
    t.typed = guarded_new(seed % 7 ? gpu_draw_device_kind(own) : HOST_MEMORY, t.sample.memory_size,
                          random_between(own, 0, 1) * random_between(own, 1, 15));
    t.packed = guarded_new(gpu_draw_kind(own), t.sample.packed_size,
                           random_between(own, 0, 1) * random_between(own, 1, 15));
    t.base = (char *)((uintptr_t)t.typed.data + ((uintptr_t)t.sample.base - (uintptr_t)t.sample.memory));

    gather(&t);
    if (!t.sample.overlaps) {
        scatter(&t);
        send_typed_to_typed(&t, gpu_draw_kind(own));
    }
    guarded_free(&t.typed);
    guarded_free(&t.packed);
    free(t.external_places);
    sample_free(&t.sample);
}

/* The argument, which is optional, is the number of types. */
int main(int argc, char **argv)
{
    ring_start();
    random_state own = {rank};
    int rounds = argc > 1 ? atoi(argv[1]) : ROUNDS;
    for (int seed = 0; seed < rounds; seed++) {
        random_state random = {(uint64_t)(ranks * 1000 + seed) << 20}; /* the same on every rank */
        model type = random_type(&random, 1 + seed % 4);
        MPI_Type_commit(&type.handle);
        if (type.size > 0)
            run(seed, &type, &random, &own);
        model_free(&type);
    }
    return MPI_Finalize();
}
