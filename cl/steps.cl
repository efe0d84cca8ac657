// Up to three elementwise steps. They are arguments, so one program serves every chain; only a function that is slow
// to build, if there is one, is compiled in as SLOW_FUNCTION. The host numbers the functions as FUNCTION_<name>.
// The grid is vectors x runs of RUN pixels x rows. y may be x.
#include "memory.cl"

typedef struct {
  int function;
  float alpha, beta;
} Step;

#define EACH UNROLLED for (int i = 0; i < RUN; ++i)

INLINE Vector larger(Vector x, Vector y) { return x < y ? y : x; }
INLINE Vector smaller(Vector x, Vector y) { return y < x ? y : x; }
INLINE Vector rectify(Vector x, Vector slope) { return larger(x, 0) + slope * smaller(x, 0); }
INLINE Vector sigmoid(Vector x) { return 1 / (1 + exp(-x)); }
INLINE Vector softplus(Vector x) { return larger(x, 0) + log1p(exp(-fabs(x))); }

INLINE Vector slow_function(Vector x, Vector y, float alpha) {
#if SLOW_FUNCTION == FUNCTION_sigmoid
  return sigmoid(x);
#elif SLOW_FUNCTION == FUNCTION_tanh
  return tanh(x);
#elif SLOW_FUNCTION == FUNCTION_elu
  return x > 0 ? x : alpha * expm1(x);
#elif SLOW_FUNCTION == FUNCTION_swish
  return x * sigmoid(alpha * x);
#elif SLOW_FUNCTION == FUNCTION_softplus
  return softplus(x);
#elif SLOW_FUNCTION == FUNCTION_exp
  return exp(x);
#elif SLOW_FUNCTION == FUNCTION_log
  return log(x);
#elif SLOW_FUNCTION == FUNCTION_pow
  return alpha == 2 ? x * x : pow(x, (Vector)alpha);
#elif SLOW_FUNCTION == FUNCTION_erf
  return erf(x);
#elif SLOW_FUNCTION == FUNCTION_gelu
  return x * (0.5f + 0.5f * erf(x * M_SQRT1_2_F));
#elif SLOW_FUNCTION == FUNCTION_mish
  return x * tanh(softplus(x));
#elif SLOW_FUNCTION == FUNCTION_sin
  return sin(x);
#elif SLOW_FUNCTION == FUNCTION_cos
  return cos(x);
#elif SLOW_FUNCTION == FUNCTION_remainder
  return fmod(x, y);
#elif SLOW_FUNCTION == FUNCTION_power
  return pow(x, y);
#else
  return x;
#endif
}

// Pixels past the row's end repeat its last. An operand's channels adjoin, or it repeats along them.
INLINE void load_run(Vector values[RUN], Pointer start, Layout layout, int row, int first, int channel) {
  const Pointer from = advance(start, offset_of(layout, row, 0) + channel * layout.channel_stride);
  EACH {
    const Pointer pixel = advance(from, min(first + i, layout.width - 1) * layout.pixel_stride);
    values[i] = layout.channel_stride == 0 ? (Vector)load_one(pixel, 0) : load(pixel, layout.channels - channel);
  }
}

INLINE void apply(Step step, Vector x[RUN], Pointer start, Layout operand, int row, int first, int channel) {
  if (step.function < 0) return;
  Vector y[RUN];
  if (step.function >= FUNCTION_add) load_run(y, start, operand, row, first, channel);
  // clang-format off
  switch (step.function) {
    case FUNCTION_linear:    EACH x[i] = step.alpha * x[i] + step.beta; break;
    case FUNCTION_relu:      EACH x[i] = step.alpha == 0 ? larger(x[i], 0) : rectify(x[i], step.alpha); break;
    case FUNCTION_clip:      EACH x[i] = larger(smaller(x[i], step.beta), step.alpha); break;
    case FUNCTION_abs:       EACH x[i] = fabs(x[i]); break;
    case FUNCTION_hard_swish: EACH x[i] *= larger(smaller(step.alpha * x[i] + step.beta, 1), 0); break;
    case FUNCTION_floor:     EACH x[i] = floor(x[i]); break;
    case FUNCTION_round:     EACH x[i] = rint(x[i]); break;
    case FUNCTION_threshold: EACH x[i] = x[i] > step.alpha ? (Vector)1 : (Vector)0; break;
    case FUNCTION_add:       EACH x[i] += step.alpha * y[i]; break;
    case FUNCTION_mul:       EACH x[i] *= y[i]; break;
    case FUNCTION_div:       EACH x[i] /= y[i]; break;
    case FUNCTION_max:       EACH x[i] = larger(x[i], y[i]); break;
    case FUNCTION_prelu:     EACH x[i] = rectify(x[i], y[i]); break;
    case FUNCTION_equal:     EACH x[i] = x[i] == y[i] ? (Vector)1 : (Vector)0; break;
    case FUNCTION_gate:      EACH x[i] = y[i] > 0 ? x[i] : step.alpha * x[i]; break;
    case FUNCTION_min:       EACH x[i] = smaller(x[i], y[i]); break;
    case FUNCTION_greater:   EACH x[i] = x[i] > y[i] ? (Vector)1 : (Vector)0; break;
    case FUNCTION_mask:      EACH x[i] = y[i] != 0 ? x[i] : (Vector)0; break;
    default:                 EACH x[i] = slow_function(x[i], SLOW_FUNCTION >= FUNCTION_add ? y[i] : x[i], step.alpha);
  }
  // clang-format on
}

KERNEL steps(OPERAND(x), const Step step_a, OPERAND(a), const Step step_b, OPERAND(b), const Step step_c, OPERAND(c),
             OPERAND(y), const Grid grid) {
  FOR_EACH(grid, row, run, vector) {
    const int channel = vector * LANES, first = run * RUN;
    Vector values[RUN];
    load_run(values, START(x), x, row, first, channel);
    apply(step_a, values, START(a), a, row, first, channel);
    apply(step_b, values, START(b), b, row, first, channel);
    apply(step_c, values, START(c), c, row, first, channel);
    EACH {
      if (first + i >= y.width) break;
      store(values[i], advance(START(y), offset_of(y, row, first + i) + channel), y.channels - channel);
    }
  }
}
