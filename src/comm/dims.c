/* MPI_Dims_create: a branch-and-bound search over the divisors, for factors in falling order. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "comm/topology.h"

/* No int has more divisors than 2,095,133,040, which has 1,600, nor more than 30 prime factors. */
enum { MOST_DIVISORS = 1600, MOST_FACTORS = 31 };

typedef struct {
    int divisors[MOST_DIVISORS], divisor_count; /* rising */
    int primes[MOST_FACTORS], prime_count;      /* rising, distinct */
    int factor_count;
    int trial[MOST_FACTORS], best[MOST_FACTORS];
    int best_spread;
} search_state;

static int compare_ints(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

static void list_divisors(search_state *search, int number)
{
    search->divisors[search->divisor_count++] = 1;
    for (int prime = 1; number > 1;) {
        prime++;
        if (prime > number / prime)
            prime = number;
        if (number % prime != 0)
            continue;
        search->primes[search->prime_count++] = prime;
        for (int block = search->divisor_count; number % prime == 0; number /= prime)
            for (int i = 0; i < block; i++, search->divisor_count++)
                search->divisors[search->divisor_count] =
                    search->divisors[search->divisor_count - block] * prime;
    }
    qsort(search->divisors, (size_t)search->divisor_count, sizeof(int), compare_ints);
}

/* Exact up to INT_MAX, and beyond that only known to be larger. */
static int64_t power(int base, int exponent)
{
    int64_t result = 1;
    while (exponent-- > 0 && result <= INT_MAX)
        result *= base;
    return result;
}

static int largest_prime_factor(const search_state *search, int number)
{
    for (int i = search->prime_count - 1; i >= 0; i--)
        if (number % search->primes[i] == 0)
            return search->primes[i];
    return 1;
}

static bool trial_is_better(const search_state *search)
{
    int last = search->factor_count - 1, spread = search->trial[0] - search->trial[last];
    if (spread != search->best_spread)
        return spread < search->best_spread;
    while (last > 0 && search->trial[last] == search->best[last])
        last--;
    return search->trial[last] > search->best[last];
}

/* Tries each way to write `product` as the factors from `position` on, none of them above `limit`. */
static void explore(search_state *search, int position, int product, int limit)
{
    int later = search->factor_count - position - 1;
    if (later < 0) {
        if (trial_is_better(search)) {
            search->best_spread = search->trial[0] - search->trial[position - 1];
            memcpy(search->best, search->trial, sizeof search->best);
        }
        return;
    }

    int least = largest_prime_factor(search, product);
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= limit; i++) {
        int factor = search->divisors[i];
        if (factor < least || product % factor != 0 || power(factor, later + 1) < product)
            continue;
        search->trial[position] = factor;
        /* To do as well, every later factor must reach `needed`; a larger factor here only makes that harder.
         */
        int needed = search->trial[0] - search->best_spread;
        if (needed > 1 && power(needed, later) > product / factor)
            break;
        explore(search, position + 1, product / factor, factor);
    }
}

int dn_dims_create(int nodes, int dimensions, int *sizes)
{
    if (nodes < 1)
        return dn_error(MPI_ERR_ARG, "nnodes is %d, but must be positive", nodes);
    if (dimensions < 0)
        return dn_error(MPI_ERR_DIMS, "ndims is %d, but must not be negative", dimensions);

    int left = nodes, open = 0;
    for (int i = 0; i < dimensions; i++) {
        if (sizes[i] < 0 || (sizes[i] > 0 && left % sizes[i] != 0))
            return dn_error(MPI_ERR_DIMS, "dims[%d] is %d, which does not fit a grid of %d nodes", i,
                            sizes[i], nodes);
        if (sizes[i] == 0)
            open++;
        else
            left /= sizes[i];
    }
    if (open == 0 && left != 1)
        return dn_error(MPI_ERR_DIMS, "the given dimensions hold %d nodes, not %d", nodes / left, nodes);
    if (open == 0)
        return MPI_SUCCESS;

    search_state search = {.factor_count = open < MOST_FACTORS ? open : MOST_FACTORS, .best_spread = INT_MAX};
    list_divisors(&search, left);
    explore(&search, 0, left, left);
    for (int i = 0, next = 0; i < dimensions; i++)
        if (sizes[i] == 0)
            sizes[i] = next < MOST_FACTORS ? search.best[next++] : 1;
    return MPI_SUCCESS;
}
