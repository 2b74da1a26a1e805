/* op/float16_avx512.c: the 16-bit floating-point kernels for AVX-512. */
#include "op/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDTH 64
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq")))
#define KERNELS dn_float16_avx512
#include "op/float16.h"

LANEWISE widened widen_half(numbers halves)
{
    return (widened){_mm512_cvtph_ps(_mm512_castsi512_si256((__m512i)halves)),
                     _mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)halves, 1))};
}

LANEWISE numbers narrow_half(widened values)
{
    __m256i first = _mm512_cvtps_ph(values.first, _MM_FROUND_TO_NEAREST_INT);
    __m256i second = _mm512_cvtps_ph(values.second, _MM_FROUND_TO_NEAREST_INT);
    return (numbers)_mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1);
}
#endif
