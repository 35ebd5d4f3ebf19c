// Kernels whose instructions hold addresses. They need no HIP headers and are never run.
//
// The built files beside this one come from clang 22:
//   hip="clang-22 -x hip -nogpulib -nogpuinc -O2 -fuse-cuid=none moving.hip --offload-device-only"
//   hip="$hip --offload-compress --offload-arch=gfx803,gfx942,gfx1030,gfx1100,gfx1201,gfx1250"
//   $hip -o moving.co
//   $hip -DMOVED -o moved.co
//   $hip -DMOVED -DEDITED -o edited.co

#define KERNEL extern "C" __attribute__((global))
#define FUNCTION __attribute__((device, noinline))
#ifdef EDITED
#define FACTOR 7.5f
#else
#define FACTOR 3.5f
#endif

FUNCTION float inner(float x) { return x * FACTOR; }
FUNCTION float outer(float x) { return inner(x) + inner(x + 1); }

#ifdef MOVED
__attribute__((device)) float more[6400] = {1};
KERNEL void added(float *x) { for (int i = 0; i < 40; i++) x[i * i] *= more[i]; }
#endif

__attribute__((device)) float table[64];
static __attribute__((device)) const float steps[8] = {1, 2, 3, 5, 8, 13, 21, 34};

KERNEL void scales(float *x) { *x *= FACTOR; }
KERNEL void reads_global(float *x) { *x = table[(int)*x]; }
KERNEL void reads_constant(float *x) { *x = steps[(int)*x]; }
KERNEL void calls(float *x) { *x = outer(*x); }
