#include "kernels.h"

float sum_simple(const float* input, size_t count) {
  float sum = 0;
  for (size_t i = 0; i < count; i++) sum += input[i];
  return sum;
}

float sum_paired(const float* input, size_t count) {
  float even = 0, odd = 0;
  size_t i = 0;
  for (; count - i >= 2; i += 2) even += input[i], odd += input[i + 1];
  return even + odd + sum_simple(input + i, count - i);
}

float sum_unrolled(const float* input, size_t count) {
  const size_t smallest = 16;  // Shorter arrays are not worth unrolling.
  if (count < smallest) return sum_simple(input, count);
  float a = 0, b = 0, c = 0, d = 0;
  size_t i = 0;
  for (; count - i >= 4; i += 4) {
    a += input[i], b += input[i + 1], c += input[i + 2], d += input[i + 3];
  }
  return a + b + c + d + sum_simple(input + i, count - i);
}
