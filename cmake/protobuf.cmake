# Protobuf 22 and later need Abseil, which only their own CMake package knows. Debian ships no such package.
set(protobuf_MODULE_COMPATIBLE ON CACHE INTERNAL "")  # For protobuf_generate_cpp.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
