#include "gputrace/cells_avx2.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "gputrace/word.h"

/* Each 64-bit lane holds eight digits, the first one lowest. */
FW_GT_AVX2 static inline __m256d value_of(__m256i digits)
{
    const __m256d two_to_52 = _mm256_set1_pd(0x1p52);
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    __m256i whole = _mm256_add_epi64(_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)),
                                     _mm256_srli_epi64(fours, 32));
    return _mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(whole), two_to_52), two_to_52);
}

FW_GT_AVX2 size_t fw_gt_parse_short_avx2(const char *text, const uint32_t *ends, size_t count,
                                         double *values)
{
    const __m256i zero = _mm256_setzero_si256(), one = _mm256_set1_epi64x(1);
    size_t done = 0;
    for (; done + 4 <= count; done += 4, ends += 4) {
        __m128i spans = _mm_sub_epi32(_mm_loadu_si128((const void *)ends),
                                      _mm_loadu_si128((const void *)(ends - 1)));
        __m256i spare_bytes = _mm256_sub_epi64(_mm256_set1_epi64x(9), _mm256_cvtepu32_epi64(spans));
        __m256i words = _mm256_setr_epi64x((int64_t)fw_gt_word_at(text + (uint32_t)(ends[-1] + 1)),
                                           (int64_t)fw_gt_word_at(text + ends[0] + 1),
                                           (int64_t)fw_gt_word_at(text + ends[1] + 1),
                                           (int64_t)fw_gt_word_at(text + ends[2] + 1));
        /* Moved to the top of their lanes, with zeros before them. */
        __m256i digits = _mm256_sllv_epi64(_mm256_xor_si256(words, _mm256_set1_epi8('0')),
                                           _mm256_slli_epi64(spare_bytes, 3));
        __m256i mark = _mm256_cmpeq_epi8(_mm256_or_si256(digits, _mm256_set1_epi8(2)),
                                         _mm256_set1_epi8('.' ^ '0'));
        __m256i place = _mm256_and_si256(mark, _mm256_set1_epi8(1));
        __m256i unmarked = _mm256_cmpeq_epi64(place, zero);
        __m256i before = _mm256_andnot_si256(unmarked, _mm256_sub_epi64(place, one));
        digits = _mm256_andnot_si256(mark, digits);

        /* Not a digit; a second mark; not 1 to 8 bytes long; a mark at the end, or alone. */
        __m256i faults = _mm256_subs_epu8(digits, _mm256_set1_epi8(9));
        faults = _mm256_or_si256(faults, _mm256_and_si256(place, before));
        faults = _mm256_or_si256(faults, _mm256_srli_epi64(spare_bytes, 3));
        faults = _mm256_or_si256(faults, _mm256_srli_epi64(place, 56));
        if (!_mm256_testz_si256(faults, faults))
            break;
        digits = _mm256_or_si256(_mm256_slli_epi64(_mm256_and_si256(digits, before), 8),
                                 _mm256_andnot_si256(before, digits));
        /* Read as a number, a 1 in the mark's place is the power of ten to divide by. */
        place = _mm256_or_si256(place, _mm256_and_si256(unmarked, _mm256_slli_epi64(one, 56)));
        _mm256_storeu_pd(values + done, _mm256_div_pd(value_of(digits), value_of(place)));
    }
    return done;
}
#endif
