.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.amdhsa_kernel wide
.amdhsa_next_free_vgpr 120
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 0
.amdhsa_wavefront_size32 0
.end_amdhsa_kernel
.amdhsa_kernel narrow
.amdhsa_next_free_vgpr 120
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 0
.amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.amdhsa_kernel one_unit
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 43520
.amdhsa_workgroup_processor_mode 0
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
- { .symbol: wide.kd, .max_flat_workgroup_size: 256 }
- { .symbol: narrow.kd, .max_flat_workgroup_size: 256 }
- { .symbol: one_unit.kd, .max_flat_workgroup_size: 256 }
.end_amdgpu_metadata
