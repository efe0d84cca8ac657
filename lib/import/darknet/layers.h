#pragma once

#include "darknet/net.h"

// Each lowers one type of section, without its activation, and gives its result.
namespace netc::darknet {

// layers/weighted.cpp
Blob convolutional(Net& net, Section& section);
Blob connected(Net& net, Section& section);
Blob batchnorm(Net& net, Section& section);

// layers/pooling.cpp
Blob maxpool(Net& net, Section& section);
Blob local_avgpool(Net& net, Section& section);
Blob avgpool(Net& net, Section& section);
Blob upsample(Net& net, Section& section);
// A section with `antialiasing` runs at a stride of 1. This then blurs its result, and takes the stride.
Blob blur(Net& net, Section& section, const Blob& x);
Shape strides_of(Section& section);

// layers/movement.cpp
Blob identity(Net& net, Section& section);
Blob route(Net& net, Section& section);
Blob reorg(Net& net, Section& section);
Blob reorg3d(Net& net, Section& section);
Blob crop(Net& net, Section& section);

// layers/arithmetic.cpp
Blob shortcut(Net& net, Section& section);
Blob scale_channels(Net& net, Section& section);
Blob sam(Net& net, Section& section);
Blob softmax(Net& net, Section& section);

// layers/heads.cpp
Blob yolo(Net& net, Section& section);
Blob region(Net& net, Section& section);

// layers/activation.cpp
Blob activate(Net& net, Section& section, const Blob& x, std::string_view fallback);

}  // namespace netc::darknet
