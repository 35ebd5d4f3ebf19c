.amdhsa_kernel late
.amdhsa_next_free_vgpr 136
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 0
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.target: amdgcn-amd-amdhsa--gfx90a
amdhsa.kernels:
- { .symbol: late.kd, .max_flat_workgroup_size: 256 }
.end_amdgpu_metadata
