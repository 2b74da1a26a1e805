/* op/float16_avx2.c: the 16-bit floating-point kernels for AVX2 with F16C. */
#include "op/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDTH 32
#define TARGET __attribute__((target("avx2,f16c")))
#define KERNELS dn_float16_avx2
#include "op/float16.h"

LANEWISE widened widen_half(numbers halves)
{
    return (widened){_mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)halves)),
                     _mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)halves, 1))};
}

LANEWISE numbers narrow_half(widened values)
{
    return (numbers)_mm256_set_m128i(_mm256_cvtps_ph(values.second, _MM_FROUND_TO_NEAREST_INT),
                                     _mm256_cvtps_ph(values.first, _MM_FROUND_TO_NEAREST_INT));
}
#endif
