.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_kernel blocks
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 21760
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdhsa_kernel trap
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 86
.amdhsa_group_segment_fixed_size 0
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdhsa_kernel whole
.amdhsa_next_free_vgpr 136
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 0
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdhsa_kernel near
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 21504
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdhsa_kernel unbounded
.amdhsa_next_free_vgpr 72
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 0
.amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
- { .symbol: blocks.kd, .max_flat_workgroup_size: 256 }
- { .symbol: trap.kd, .max_flat_workgroup_size: 256 }
- { .symbol: whole.kd, .max_flat_workgroup_size: 512 }
- { .symbol: near.kd, .max_flat_workgroup_size: 256 }
- { .symbol: unbounded.kd, .max_flat_workgroup_size: 1024 }
.end_amdgpu_metadata
