#pragma once

#include <filesystem>
#include <string_view>

#include "base/file.h"

// What a file's first bytes tell, whatever its format.
namespace netc {

// As much of the file as tells its kind.
FileBytes telling_start(const std::filesystem::path& path, const HeldFiles& held);

bool is_binary(std::string_view bytes);

// Null unless the bytes are known to be no model, as with a failed download.
const char* stranger_cause(std::string_view bytes);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace netc
