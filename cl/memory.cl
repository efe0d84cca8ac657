// Reading and writing values that are stored as float or as half. All arithmetic is in float.
#include "common.cl"

// The flag is known when the program is built, so asking it costs nothing.
typedef struct {
  global char* at;
  bool is_half;
} Pointer;

// Every kernel sees a tensor as a batch of images, whatever its axes mean. A stride of 0 repeats values.
typedef struct {
  int offset, images, height, width, channels, image_stride, row_stride, pixel_stride, channel_stride;
} Layout;

// A kernel's parameters for a tensor, and the Pointer to its first value. The host defines <name>_is_half.
#define OPERAND(name) global float *name##_buffer, const Layout name
#define START(name) advance((Pointer){(global char*)name##_buffer, name##_is_half}, name.offset)

INLINE Pointer advance(Pointer pointer, ptrdiff_t values) {
  return (Pointer){pointer.at + values * (pointer.is_half ? 2 : 4), pointer.is_half};
}

INLINE Pointer floats_at(global const float* values) { return (Pointer){(global char*)values, false}; }

// `row` counts through all the images.
INLINE int offset_of(Layout layout, int row, int x) {
  return row / layout.height * layout.image_stride + row % layout.height * layout.row_stride + x * layout.pixel_stride;
}

INLINE float load_one(Pointer from, int index) {
  return from.is_half ? vload_half(index, (global const half*)from.at) : ((global const float*)from.at)[index];
}

INLINE void store_one(float value, Pointer to, int index) {
  if (to.is_half) {
    vstore_half(value, index, (global half*)to.at);
  } else {
    ((global float*)to.at)[index] = value;
  }
}

typedef union {
  Vector whole;
  float lane[LANES];
} Lanes;

// Lanes from `first` up to `end` are read at this stride, and the others are `fill`.
OUTLINED Vector gather(Pointer from, int stride, int first, int end, float fill) {
  Lanes lanes = {(Vector)fill};
  for (int i = max(first, 0); i < min(end, LANES); ++i) lanes.lane[i] = load_one(from, i * stride);
  return lanes.whole;
}

OUTLINED void scatter(Vector values, Pointer to, int stride, int count) {
  const Lanes lanes = {values};
  for (int i = 0; i < min(count, LANES); ++i) store_one(lanes.lane[i], to, i * stride);
}

#if HAS_AVX512
INLINE ushort lanes_below(int count) { return (1 << (count < 0 ? 0 : count < 16 ? count : 16)) - 1; }
#endif

// A whole vector, which is aligned to its size.
INLINE Vector load_aligned(Pointer from) {
#if LANES == 1
  return load_one(from, 0);
#else
  return from.is_half ? JOIN(vloada_half, LANES)(0, (global const half*)from.at) : *(global const Vector*)from.at;
#endif
}

// The adjacent values from `first` up to `end`, at any address. The other lanes are `fill`.
INLINE Vector load_range(Pointer from, int first, int end, float fill) {
#if HAS_AVX512
  if (!from.is_half) {
    return __builtin_ia32_loadups512_mask((const float*)(size_t)from.at, (Vector)fill, lanes_below(end) & ~lanes_below(first));
  }
#endif
#if LANES > 1
  if (first <= 0 && end >= LANES) {
    return from.is_half ? JOIN(vload_half, LANES)(0, (global const half*)from.at)
                        : JOIN(vload, LANES)(0, (global const float*)from.at);
  }
#endif
  return gather(from, 1, first, end, fill);
}

// The first `count` adjacent values, at least one, or a whole vector if there are more.
INLINE Vector load(Pointer from, int count) {
  return ALIGNED || LANES == 1 ? load_aligned(from) : load_range(from, 0, count, 0);
}

#if LANES > 1
OUTLINED void store_halves(Vector values, global half* to) { JOIN(vstore_half, LANES)(values, 0, to); }
#endif

INLINE void store(Vector values, Pointer to, int count) {
#if LANES == 1
  store_one(values, to, 0);
#else
#if HAS_AVX512
  if (!to.is_half) {
    __builtin_ia32_storeups512_mask((float*)(size_t)to.at, values, lanes_below(count));
    return;
  }
#endif
  if (!ALIGNED && count < LANES) {
    scatter(values, to, 1, count);
  } else if (to.is_half) {
    store_halves(values, (global half*)to.at);
  } else if (ALIGNED) {
    *(global Vector*)to.at = values;
  } else {
    JOIN(vstore, LANES)(values, 0, (global float*)to.at);
  }
#endif
}

INLINE Vector load_strided(Pointer from, int stride, int count, float fill) {
  return stride == 1 ? load_range(from, 0, count, fill) : gather(from, stride, 0, count, fill);
}

INLINE void store_strided(Vector values, Pointer to, int stride, int count) {
  if (stride == 1) {
    store(values, to, count);
  } else {
    scatter(values, to, stride, count);
  }
}

// Asks a CPU for a cache line, at any address. PoCL ignores OpenCL's own prefetch().
INLINE void fetch_ahead(Pointer pointer) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
  __builtin_prefetch((const void*)(size_t)pointer.at, 0, 2);
#endif
}
