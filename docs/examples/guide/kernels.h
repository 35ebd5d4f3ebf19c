// Kernels that add up an array of floats.
#pragma once

#include <cstddef>

using demo_f32_rsum_ukernel = float(const float* input, size_t count);

demo_f32_rsum_ukernel sum_simple, sum_paired, sum_unrolled;
