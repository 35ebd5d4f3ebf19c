// Kernels that each meet a different limit. They need no HIP headers and are never run.
//
// The built files beside this one come from clang 22:
//   hip="clang-22 -x hip -nogpulib -nogpuinc -O2 -fuse-cuid=none kernels.hip --offload-arch=gfx942"
//   $hip --offload-device-only --no-gpu-bundle-output -o gfx942.hsaco
//   $hip --offload-arch=gfx1100 --offload-compress -fPIC -c -o host.o
//   $hip --offload-arch=gfx1100 --offload-compress --offload-device-only -o ../../../docs/examples/amdhsa/kernels.co

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

#define KERNEL(size) __attribute__((global, amdgpu_flat_work_group_size(size, size)))
#define LANE __builtin_amdgcn_workitem_id_x()
#ifdef __HIP_DEVICE_COMPILE__
#define CLOBBER(name) asm volatile("" ::: name)
#else
#define CLOBBER(name)
#endif

extern "C" KERNEL(256) void scale(float *x, float a) { x[LANE] *= a; }

extern "C" KERNEL(64) void many_vgprs(float *x) { CLOBBER("v99"); x[LANE] = 0; }

extern "C" KERNEL(64) void many_sgprs(float *x) { CLOBBER("s89"); x[LANE] = 0; }

extern "C" KERNEL(960) void odd_size(float *x) { x[LANE] = 1; }

// The compiler keeps this one's occupancy down by asking for registers that it does not use.
extern "C" KERNEL(64) __attribute__((amdgpu_waves_per_eu(1, 2))) void throttled(float *x) { x[LANE] = 2; }

template <int N> KERNEL(128) void tile(float *x) {
  __attribute__((shared)) float staged[N];
  staged[LANE] = x[LANE];
  __builtin_amdgcn_s_barrier();
  x[LANE] = staged[(int)x[0]];
}
template KERNEL(128) void tile<3000>(float *);

#ifndef __GFX6__ // It has no flat addresses.
extern "C" KERNEL(64) __attribute__((amdgpu_num_vgpr(24))) void spilling(volatile float *x) {
  float held[56];
#pragma unroll
  for (int i = 0; i < 56; i++) held[i] = x[LANE];
#pragma unroll
  for (int i = 0; i < 56; i++) x[LANE] = held[i];
}

// Its counts depend on symbols that come later in the assembly.
extern "C" KERNEL(64) void indirect(float *x, float (*f)(float)) { x[LANE] = f(x[0]); }
#endif
