# A spec with four faults.

- name: xnn_u8_rmax_ukernel__sse2_u16
  inti: demo_init
- name: xnn_u8_rmax_ukernel__avx512_u16
- name: xnn_u8_rmax_ukernel__aarch64_avx2_u8
- name: xnn_u8_rmax_ukernel__sse2_u16
