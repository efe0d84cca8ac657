#pragma once

#include "apps/workspace.h"
#include "caffe/nets.h"
#include "image/picture_file.h"
#include "support/pictures.h"

namespace netc::test {

// Gives "mean", the average of each channel of the blob "data".
inline std::string averaging_layer() {
  return layer("mean", "Pooling", {"data"}, "pooling_param { pool: AVE global_pooling: true }");
}

// Writes colour.prototxt, which needs no weights and names a picture's strongest colour, with labels.txt and a picture
// for each label: blue.png, green.png and red.png.
inline void write_colour_net(const Workspace& workspace) {
  workspace.write("colour.prototxt",
                  input("data", {1, 3, 4, 4}) + averaging_layer() + layer("prob", "Softmax", {"mean"}));
  workspace.write("labels.txt", "blue\ngreen\ndeep red\n");
  workspace.write("blue.png", encode_png(plain_picture({8, 6}, {1, 2, 4})));
  workspace.write("green.png", encode_png(plain_picture({8, 6}, {2, 4, 1})));
  workspace.write("red.png", encode_png(plain_picture({8, 6}, {4, 1, 2})));
}

}  // namespace netc::test
