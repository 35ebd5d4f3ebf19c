// The resources of a kernel, without its instructions.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.set TILES, 6

.text
.globl gemm
.p2align 8
gemm:
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gemm
  .amdhsa_next_free_vgpr 32 + 16 * TILES
  .amdhsa_next_free_sgpr 32
  .amdhsa_accum_offset 32
  .amdhsa_group_segment_fixed_size 8192
  .amdhsa_private_segment_fixed_size 0
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: gemm
    .symbol: gemm.kd
    .kernarg_segment_size: 0
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 8192
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .max_flat_workgroup_size: 256
    .vgpr_count: 128
    .sgpr_count: 38
    .vgpr_spill_count: 0
    .sgpr_spill_count: 0
...
.end_amdgpu_metadata
