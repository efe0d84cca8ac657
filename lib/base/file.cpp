#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "base/error.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_with_errno(const fs::path& path, std::string_view action) {
  throw Error(ErrorKind::kFile, fmt::format("cannot {} it: {}", action, std::generic_category().message(errno)),
              {path});
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

bool write_parts(const Descriptor& file, std::span<const std::string_view> parts) {
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      const ssize_t written = write(file.get(), rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) rest.remove_prefix(written);
    }
  }
  return true;
}

}  // namespace

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail_with_errno(path, "read");
  if (!S_ISREG(status.st_mode)) {
    throw Error(ErrorKind::kFile, S_ISDIR(status.st_mode) ? "it is a folder, not a file" : "it is not a regular file",
                {path});
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) fail_with_errno(path, "map");
  mapping_ = std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); });
  bytes_ = {static_cast<const char*>(address), size};
}

void write_file(const fs::path& path, std::span<const std::string_view> parts) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) {  // A rename would replace the device or pipe itself.
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.get() < 0 || !write_parts(file, parts)) fail_with_errno(path, "write");
    return;
  }
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path) : path;
  const fs::path temporary = target.parent_path() / fmt::format(".netc-{:08x}.tmp", std::random_device()());
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) fail_with_errno(path, "write");
  if (!write_parts(file, parts) || fsync(file.get()) != 0 || rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    errno = cause;
    fail_with_errno(path, "write");
  }
}

void write_file(const fs::path& path, std::string_view bytes) { write_file(path, std::span(&bytes, 1)); }

}  // namespace netc
