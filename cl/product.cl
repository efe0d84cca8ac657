// A convolution as a matrix product: each output pixel is a row, and each output channel a column. The depth runs over
// the taps, and within each over the group's input channels. POINTWISE is 1 if a row is simply one input pixel.
#include "post_ops.cl"

// The weights lie as groups x panels x depth x the columns of a panel, padded with zeros.
typedef struct {
  int pixels;
  int inputs, outputs, panels;  // In one group.
  int depth;                    // With its padding.
  int split_depth;              // What one of the work-items that share a sum adds up.
  WindowAxis down, across;
} Product;

#define PRODUCT_PARAMETERS OPERAND(x), global float *weights, const Product product
#define WEIGHTS ((Pointer){(global char*)weights, weights_are_half})

// Some consecutive depths of one tap: their place in a window, and their distance from its start.
typedef struct __attribute__((aligned(16))) {
  int down, across, offset, unused;
} Run;

// The inputs of one output pixel. Its corner may lie in the padding.
typedef struct {
  int top, left, offset;
} Window;

// The pixel's position comes as scalars, since Mesa 25 drops the stores of a struct that holds it.
INLINE void place_window(Window* window, Layout x, Product product, int image, int row, int column) {
  window->top = reach_start(product.down, row);
  window->left = reach_start(product.across, column);
  window->offset = image * x.image_stride + window->top * x.row_stride + window->left * x.pixel_stride;
}

INLINE bool is_in_image(Layout x, Window window, Run run) {
  return is_within(window.top + run.down, x.height) & is_within(window.left + run.across, x.width);
}
