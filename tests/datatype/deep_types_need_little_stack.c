/* ranks: 2 */
/* Every use of a type that is nested to the limit works in a thread with a small stack. */
#include "../io/files.h"

#include <pthread.h>

enum { MAX_DEPTH = 10000, STACK_BYTES = 256 << 10 };

/* Its data is every other 4-byte word of memory, and the words are of two types. */
typedef struct {
    MPI_Datatype type;
    int words;
} nest;

/* Each level has `width` words before the level below it, and as many after it. */
static nest nest_of(int depth, int width)
{
    enum { MOST_BLOCKS = 64, STEP = 2 * sizeof(int) };
    nest made = {MPI_INT, 1};
    for (int level = 0; level < depth; level++) {
        int lengths[MOST_BLOCKS];
        MPI_Aint places[MOST_BLOCKS];
        MPI_Datatype types[MOST_BLOCKS], below = made.type;
        for (int i = 0; i <= 2 * width; i++) {
            lengths[i] = 1;
            places[i] = (MPI_Aint)STEP * (i > width ? i - 1 + made.words : i);
            types[i] = i == width ? below : i % 2 ? MPI_INT : MPI_UNSIGNED;
        }
        MPI_Type_create_struct(2 * width + 1, lengths, places, types, &made.type);
        made.words += 2 * width;
        if (level > 0)
            MPI_Type_free(&below);
    }
    MPI_Type_commit(&made.type);
    return made;
}

static int *numbered(nest deep)
{
    int *memory = calloc(2 * (size_t)deep.words, sizeof *memory);
    for (long i = 0; i < deep.words; i++)
        memory[2 * i] = (int)i + 1;
    return memory;
}

static void check_and_clear(nest deep, int *memory)
{
    for (int i = 0; i < 2 * deep.words; i++)
        CHECK_EQUAL(memory[i], i % 2 ? 0 : i / 2 + 1);
    memset(memory, 0, 2 * (size_t)deep.words * sizeof *memory);
}

static void use_in_messages(nest deep, const int *from, int *to)
{
    MPI_Status status;
    int elements;
    MPI_Sendrecv(from, 1, deep.type, 1 - rank, 0, to, 1, deep.type, 1 - rank, 0, MPI_COMM_WORLD, &status);
    MPI_Get_elements(&status, deep.type, &elements);
    CHECK_EQUAL(elements, deep.words);
    check_and_clear(deep, to);

    MPI_Aint bytes = 4L * deep.words;
    uint32_t *packed = malloc((size_t)bytes);
    MPI_Pack_external("external32", from, 1, deep.type, packed, bytes, &(MPI_Aint){0});
    for (int i = 0; i < deep.words; i++)
        CHECK_EQUAL(__builtin_bswap32(packed[i]), i + 1);
    MPI_Unpack_external("external32", packed, bytes, &(MPI_Aint){0}, to, 1, deep.type);
    check_and_clear(deep, to);
    free(packed);
}

static void use_in_a_window(nest deep, const int *from, int *to)
{
    MPI_Win window;
    MPI_Win_create(to, 8L * deep.words, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(from, 1, deep.type, 1 - rank, 0, 1, deep.type, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    check_and_clear(deep, to);
}

static void use_in_a_view(nest deep, const int *from, int *to, const char *representation)
{
    MPI_File file = open_scratch();
    MPI_File_set_view(file, 4L * rank, MPI_BYTE, deep.type, representation, MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, from, 1, deep.type, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, to, 1, deep.type, MPI_STATUS_IGNORE);
    check_and_clear(deep, to);
    CHECK_EQUAL(size_of(file), 8L * deep.words);
    MPI_File_close(&file);
}

static void use(nest deep)
{
    int *from = numbered(deep), *to = calloc(2 * (size_t)deep.words, sizeof *to);
    use_in_messages(deep, from, to);
    use_in_a_window(deep, from, to);
    use_in_a_view(deep, from, to, "native");
    use_in_a_view(deep, from, to, "external32");
    MPI_Type_free(&deep.type);
    free(from);
    free(to);
}

/* The compiler flattens narrow levels into each other, and leaves wide ones nested. */
static void *use_narrow_and_wide(void *unused)
{
    use(nest_of(MAX_DEPTH, 1));
    use(nest_of(MAX_DEPTH / 4, 20));
    return unused;
}

int main(void)
{
    enter(MPI_THREAD_SERIALIZED);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    CHECK_EQUAL(pthread_create(&thread, &attributes, use_narrow_and_wide, NULL), 0);
    pthread_join(thread, NULL);
    return leave();
}
