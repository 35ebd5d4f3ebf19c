# SPDX-License-Identifier: MIT OR Apache-2.0

- name: demo_f32_rsum_ukernel__scalar_u1
  sizes: &sizes [1024, 4096]

# x86-64
- name: demo_f32_rsum_ukernel__sse2_u4
  sizes: *sizes
- name: demo_f32_rsum_ukernel__sse2_u16_acc4
  sizes: *sizes
- name: demo_f32_rsum_ukernel__avx2_u32_acc4
  sizes: *sizes

# 64-bit Arm
- name: demo_f32_rsum_ukernel__neon_u4
  sizes: *sizes
- name: demo_f32_rsum_ukernel__neon_u16_acc4
  sizes: *sizes
