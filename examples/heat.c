/* Heat spreading through a plate, solved on a grid of ranks.
 *
 *     mpicc -O2 heat.c -o heat
 *     mpiexec -n 4 ./heat [PICTURE.png [STEPS]]
 *
 * Each rank owns a tile of the plate, with a rim one cell wide (the halo) that mirrors its neighbours' edges.
 * Rank 0 collects the tiles, compares them with the same plate solved alone, and draws it. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "png.h"

enum { HEIGHT = 300, WIDTH = 480, DEFAULT_STEPS = 3000 };
enum { Y, X };
enum { HALO_TAG, TILE_TAG };

typedef struct {
    int start[2], size[2];
} region;

static const region plate = {.size = {HEIGHT, WIDTH}};

typedef struct {
    region region;
    int stride;         /* cells in a row, with the halo */
    double *now, *next; /* temperatures from 0 to 1; beyond the plate's edge they stay 0 */
    double *heating;    /* 1 in a heater, else 0 */
} tile;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        perror("heat");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return memory;
}

static int square(int value)
{
    return value * value;
}

/* A ring, a bar and a spot. */
static bool is_heater(int y, int x)
{
    int from_ring = square(y - 150) + square(x - 150);
    return (from_ring > square(78) && from_ring < square(86) && (x < 200 || abs(y - 150) > 45)) ||
           (abs(y - 90 - (x - 300) / 3) < 4 && x > 300 && x < 420) ||
           square(y - 215) + square(x - 330) < square(14);
}

/* Where a cell is in a tile's arrays. The halo is at -1 and at the tile's size. */
static int at(const tile *tile, int y, int x)
{
    return (y + 1) * tile->stride + x + 1;
}

static tile make_tile(region region)
{
    tile tile = {.region = region, .stride = region.size[X] + 2};
    size_t cells = (size_t)tile.stride * (region.size[Y] + 2);
    tile.now = allocate(cells, sizeof(double));
    tile.next = allocate(cells, sizeof(double));
    tile.heating = allocate(cells, sizeof(double));
    for (int y = 0; y < region.size[Y]; y++)
        for (int x = 0; x < region.size[X]; x++)
            tile.heating[at(&tile, y, x)] = is_heater(region.start[Y] + y, region.start[X] + x);
    return tile;
}

static void free_tile(tile *tile)
{
    free(tile->now);
    free(tile->next);
    free(tile->heating);
}

/* One time step: a cell takes the mean of itself and its four neighbours, and a heater stays at 1. */
static void advance(tile *tile)
{
    double *now = tile->now, *next = tile->next;
    for (int y = 0; y < tile->region.size[Y]; y++) {
        for (int i = at(tile, y, 0); i < at(tile, y, tile->region.size[X]); i++) {
            double mean =
                0.2 * (now[i] + now[i - 1] + now[i + 1] + now[i - tile->stride] + now[i + tile->stride]);
            next[i] = mean > tile->heating[i] ? mean : tile->heating[i];
        }
    }
    tile->now = next;
    tile->next = now;
}

static region region_of(int rank, MPI_Comm grid)
{
    int parts[2], periodic[2], place[2];
    MPI_Cart_get(grid, 2, parts, periodic, place);
    MPI_Cart_coords(grid, rank, 2, place);

    region region;
    for (int axis = Y; axis <= X; axis++) {
        region.start[axis] = plate.size[axis] * place[axis] / parts[axis];
        region.size[axis] = plate.size[axis] * (place[axis] + 1) / parts[axis] - region.start[axis];
    }
    return region;
}

/* A datatype for a rectangle of a tile's cells, counted from its first one. */
static MPI_Datatype rectangle(const tile *tile, int rows, int columns)
{
    MPI_Datatype type;
    MPI_Type_vector(rows, columns, tile->stride, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

static void solve_together(tile *tile, int steps, MPI_Comm grid)
{
    int rows = tile->region.size[Y], columns = tile->region.size[X];
    MPI_Datatype row = rectangle(tile, 1, columns), column = rectangle(tile, rows, 1);

    int above, below, left, right;
    MPI_Cart_shift(grid, Y, 1, &above, &below);
    MPI_Cart_shift(grid, X, 1, &left, &right);

    /* At the plate's edge a neighbour is MPI_PROC_NULL, and nothing moves. */
    const struct {
        MPI_Datatype type;
        int edge, to, halo, from;
    } shifts[4] = {
        {row, at(tile, 0, 0), above, at(tile, rows, 0), below},
        {row, at(tile, rows - 1, 0), below, at(tile, -1, 0), above},
        {column, at(tile, 0, 0), left, at(tile, 0, columns), right},
        {column, at(tile, 0, columns - 1), right, at(tile, 0, -1), left},
    };

    for (int step = 0; step < steps; step++) {
        MPI_Request requests[8];
        for (int i = 0; i < 4; i++) {
            MPI_Irecv(&tile->now[shifts[i].halo], 1, shifts[i].type, shifts[i].from, HALO_TAG, grid,
                      &requests[i]);
            MPI_Isend(&tile->now[shifts[i].edge], 1, shifts[i].type, shifts[i].to, HALO_TAG, grid,
                      &requests[4 + i]);
        }
        MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
        advance(tile);
    }
    MPI_Type_free(&row);
    MPI_Type_free(&column);
}

static void start_sending(const tile *tile, MPI_Comm grid, MPI_Request *request)
{
    MPI_Datatype inside = rectangle(tile, tile->region.size[Y], tile->region.size[X]);
    MPI_Isend(&tile->now[at(tile, 0, 0)], 1, inside, 0, TILE_TAG, grid, request);
    MPI_Type_free(&inside);
}

static tile collect(MPI_Comm grid)
{
    int ranks;
    MPI_Comm_size(grid, &ranks);
    tile whole = make_tile(plate);
    for (int rank = 0; rank < ranks; rank++) {
        region part = region_of(rank, grid);
        MPI_Datatype type = rectangle(&whole, part.size[Y], part.size[X]);
        MPI_Recv(&whole.now[at(&whole, part.start[Y], part.start[X])], 1, type, rank, TILE_TAG, grid,
                 MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
    return whole;
}

/* Both runs do the same arithmetic on each cell, so they must agree exactly. */
static bool matches_serial_run(const tile *whole, int steps)
{
    tile alone = make_tile(plate);
    for (int step = 0; step < steps; step++)
        advance(&alone);

    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += whole->now[at(whole, y, x)] != alone.now[at(&alone, y, x)];
    free_tile(&alone);

    if (wrong)
        fprintf(stderr, "heat: %d of %d cells differ from the serial run\n", wrong, HEIGHT * WIDTH);
    else
        printf("All %d cells match the serial run.\n", HEIGHT * WIDTH);
    return wrong == 0;
}

static bool draw(const tile *whole, const char *path)
{
    /* From cold to hot: night blue, purple, red, orange, pale yellow. */
    static const int stops[5][3] = {
        {4, 4, 32}, {90, 20, 110}, {190, 55, 80}, {248, 142, 12}, {252, 252, 170}};
    png_palette palette;
    for (int level = 0; level < 256; level++) {
        const int *below = stops[level / 64], *above = stops[level / 64 + 1];
        for (int channel = 0; channel < 3; channel++)
            palette[level][channel] = below[channel] + (above[channel] - below[channel]) * (level % 64) / 64;
    }

    static uint8_t pixels[HEIGHT * WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y * WIDTH + x] = (uint8_t)(255 * whole->now[at(whole, y, x)]);

    if (!png_write(path, WIDTH, HEIGHT, pixels, palette)) {
        perror(path);
        return false;
    }
    printf("The picture is in %s.\n", path);
    return true;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int ranks, rank, parts[2] = {0, 0}, periodic[2] = {false, false};
    MPI_Comm grid;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, parts);
    MPI_Cart_create(MPI_COMM_WORLD, 2, parts, periodic, true, &grid);
    MPI_Comm_rank(grid, &rank);

    const char *path = argc > 1 ? argv[1] : "heat.png";
    int steps = argc > 2 ? atoi(argv[2]) : DEFAULT_STEPS;
    if (steps < 1 || parts[Y] > HEIGHT) {
        if (rank == 0)
            fprintf(stderr, "Usage: heat [PICTURE.png [STEPS]], on a grid of at most %d rows of ranks\n",
                    HEIGHT);
        MPI_Comm_free(&grid);
        MPI_Finalize();
        return 2;
    }

    tile mine = make_tile(region_of(rank, grid));
    double start = MPI_Wtime();
    solve_together(&mine, steps, grid);

    MPI_Request sending;
    start_sending(&mine, grid, &sending);
    bool good = true;
    if (rank == 0) {
        tile whole = collect(grid);
        printf("%d steps of a %d x %d plate on %d x %d ranks took %.2f s.\n", steps, HEIGHT, WIDTH, parts[Y],
               parts[X], MPI_Wtime() - start);
        good = matches_serial_run(&whole, steps) && draw(&whole, path);
        free_tile(&whole);
    }
    MPI_Wait(&sending, MPI_STATUS_IGNORE);

    free_tile(&mine);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return good ? 0 : 1;
}
