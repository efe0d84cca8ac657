#pragma once

#include <string>
#include <string_view>

namespace netc::opencl {

// A file of cl/, as the build embedded it.
std::string_view embedded_file(std::string_view name);

// That of cl/<kernel>.cl, with each file that it includes in the place where it is first named.
std::string kernel_source(std::string_view kernel);

}  // namespace netc::opencl
