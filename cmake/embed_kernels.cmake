# Writes OUTPUT, the C++ file that defines embedded_file() for FILES.
set(code "#include \"opencl/device/source.h\"\n\n")
string(APPEND code "std::string_view netc::opencl::embedded_file(std::string_view name) {\n")
foreach(path ${FILES})
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  string(APPEND code "  if (name == \"${name}\") return R\"cl(${text})cl\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return {};\n}\n")
