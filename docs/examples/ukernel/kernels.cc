// Compile with -DDEMO_SLOW to make the scalar kernel about 30% slower.
#include "kernels.h"

#if DEMO_ARCH_X86_64
#include <immintrin.h>
#elif DEMO_ARCH_ARM64
#include <arm_neon.h>
#endif

static inline float add_each(float sum, const float* input, size_t count) {
  for (size_t i = 0; i < count; i++) sum += input[i];
  return sum;
}

float demo_f32_rsum_ukernel__scalar_u1(const float* input, size_t count) {
  float start = 0;
#if DEMO_SLOW
  // The real sum has to wait for this one, whose result cancels out.
  const float wasted = add_each(0, input, count * 3 / 10);
  start = wasted - wasted;
#endif
  return add_each(start, input, count);
}

#if DEMO_ARCH_X86_64
static inline float add_lanes(__m128 sum) {
  sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
  return _mm_cvtss_f32(_mm_add_ss(sum, _mm_shuffle_ps(sum, sum, 1)));
}

float demo_f32_rsum_ukernel__sse2_u4(const float* input, size_t count) {
  __m128 sum = _mm_setzero_ps();
  for (; count >= 4; count -= 4, input += 4) sum = _mm_add_ps(sum, _mm_loadu_ps(input));
  return add_each(add_lanes(sum), input, count);
}

float demo_f32_rsum_ukernel__sse2_u16_acc4(const float* input, size_t count) {
  __m128 a = _mm_setzero_ps(), b = a, c = a, d = a;
  for (; count >= 16; count -= 16, input += 16) {
    a = _mm_add_ps(a, _mm_loadu_ps(input));
    b = _mm_add_ps(b, _mm_loadu_ps(input + 4));
    c = _mm_add_ps(c, _mm_loadu_ps(input + 8));
    d = _mm_add_ps(d, _mm_loadu_ps(input + 12));
  }
  return add_each(add_lanes(_mm_add_ps(_mm_add_ps(a, b), _mm_add_ps(c, d))), input, count);
}

__attribute__((target("avx2")))
float demo_f32_rsum_ukernel__avx2_u32_acc4(const float* input, size_t count) {
  __m256 a = _mm256_setzero_ps(), b = a, c = a, d = a;
  for (; count >= 32; count -= 32, input += 32) {
    a = _mm256_add_ps(a, _mm256_loadu_ps(input));
    b = _mm256_add_ps(b, _mm256_loadu_ps(input + 8));
    c = _mm256_add_ps(c, _mm256_loadu_ps(input + 16));
    d = _mm256_add_ps(d, _mm256_loadu_ps(input + 24));
  }
  const __m256 sum = _mm256_add_ps(_mm256_add_ps(a, b), _mm256_add_ps(c, d));
  const __m128 half = _mm_add_ps(_mm256_castps256_ps128(sum), _mm256_extractf128_ps(sum, 1));
  return add_each(add_lanes(half), input, count);
}
#endif

#if DEMO_ARCH_ARM64
float demo_f32_rsum_ukernel__neon_u4(const float* input, size_t count) {
  float32x4_t sum = vdupq_n_f32(0);
  for (; count >= 4; count -= 4, input += 4) sum = vaddq_f32(sum, vld1q_f32(input));
  return add_each(vaddvq_f32(sum), input, count);
}

float demo_f32_rsum_ukernel__neon_u16_acc4(const float* input, size_t count) {
  float32x4_t a = vdupq_n_f32(0), b = a, c = a, d = a;
  for (; count >= 16; count -= 16, input += 16) {
    a = vaddq_f32(a, vld1q_f32(input));
    b = vaddq_f32(b, vld1q_f32(input + 4));
    c = vaddq_f32(c, vld1q_f32(input + 8));
    d = vaddq_f32(d, vld1q_f32(input + 12));
  }
  return add_each(vaddvq_f32(vaddq_f32(vaddq_f32(a, b), vaddq_f32(c, d))), input, count);
}
#endif
