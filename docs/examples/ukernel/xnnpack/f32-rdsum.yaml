# Made-up kernels, named as XNNPACK names its own.

- name: xnn_f32_rdsum_ukernel_5p5x__scalar_c3
  init: demo_init_f32_params
- name: xnn_f32_rdsum_ukernel_5p5x__neon_c12
  init: demo_init_f32_params
- name: xnn_f32_rdsum_ukernel_5p5x__asm_amd64_avx512f_c48
  init: demo_init_f32_params
