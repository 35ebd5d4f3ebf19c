// The resources of a kernel, without its instructions.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"

.text
.globl reduce
.p2align 8
reduce:
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel reduce
  .amdhsa_next_free_vgpr 24
  .amdhsa_next_free_sgpr 32
  .amdhsa_accum_offset 24
  .amdhsa_group_segment_fixed_size 16384
  .amdhsa_private_segment_fixed_size 0
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: reduce
    .symbol: reduce.kd
    .kernarg_segment_size: 0
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 16384
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .max_flat_workgroup_size: 256
    .vgpr_count: 24
    .sgpr_count: 38
    .vgpr_spill_count: 0
    .sgpr_spill_count: 0
...
.end_amdgpu_metadata
