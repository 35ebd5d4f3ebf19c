.amdgcn_target "amdgcn-amd-amdhsa--gfx1170"
.amdhsa_kernel newer
.amdhsa_next_free_vgpr 96
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 0

.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
- { .symbol: newer.kd, .max_flat_workgroup_size: 256 }
.end_amdgpu_metadata
