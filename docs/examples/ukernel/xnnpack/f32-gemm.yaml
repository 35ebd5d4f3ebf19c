# Made-up kernels, named as XNNPACK names its own.

- &common
  name: xnn_f32_gemm_minmax_ukernel_3x2__scalar
  init: demo_init_f32_params
  pack: demo_pack_f32
  k-block: 1
- <<: *common
  name: xnn_f32_gemm_minmax_ukernel_3x8c2__neonfma_ld64
  k-block: 2
- <<: *common
  name: xnn_f32_gemm_minmax_ukernel_3x2v__rvv
