#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <limits>
#include <tuple>

#include "base/available_memory.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/file_mapping.h"
#include "base/memory.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// A signal handler may neither lock nor allocate, so each mapping has its report ready, in a list that only grows.
struct MappedFile {
  const char* start = nullptr;
  const char* end = nullptr;
  FailureReport report;
  const MappedFile* earlier = nullptr;
};

std::atomic<const MappedFile*> latest_mapping;
std::function<FailureReport(const Error&)> prepare_report;  // Set if files may be mapped.

Error changed_in_use(const fs::path& path) {
  return {ErrorKind::kFile,
          "it changed while it was in use; try again, and replace such a file by renaming another over it",
          {path}};
}

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  static std::atomic_flag is_reported;
  while (is_reported.test_and_set()) pause();  // Another thread is ending the program.
  const auto* address = static_cast<const char*>(info->si_addr);
  for (const MappedFile* file = latest_mapping; file != nullptr; file = file->earlier) {
    if (info->si_code != BUS_ADRERR || address < file->start || address >= file->end) continue;
    std::ignore = write(STDERR_FILENO, file->report.err.data(), file->report.err.size());
    std::ignore = write(STDOUT_FILENO, file->report.out.data(), file->report.out.size());
    _exit(file->report.status);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

struct FileBytes::Source {
  explicit Source(fs::path name) : path(std::move(name)), file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (file.get() < 0 || fstat(file.get(), &status) != 0) fail_with_errno(path, "read");
    if (S_ISREG(status.st_mode)) return;
    throw Error(ErrorKind::kFile, S_ISDIR(status.st_mode) ? "it is a folder, not a file" : "it is not a regular file",
                {path});
  }

  // Not by the time of the last change of status, which also moves when the file is renamed over.
  void require_unchanged() const {
    struct stat now {};
    if (fstat(file.get(), &now) != 0) fail_with_errno(path, "read");
    if (now.st_size != status.st_size || now.st_mtim.tv_sec != status.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != status.st_mtim.tv_nsec) {
      throw changed_in_use(path);
    }
  }

  fs::path path;
  Descriptor file;
  struct stat status {};
  std::string front;  // Its first bytes, with a .netc file's checksum. They show a copy that kept the size and time.
};

FileBytes::FileBytes(const fs::path& path) : FileBytes(start_of(path, std::numeric_limits<std::size_t>::max())) {}

FileBytes FileBytes::start_of(const fs::path& path, std::size_t most_bytes) {
  const Source source(path);
  FileBytes copy;
  std::span<char> rest =
      within({path}, [&] { return copy.allocate(std::min<std::size_t>(source.status.st_size, most_bytes)); });
  copy.unread_ = source.status.st_size - rest.size();
  while (!rest.empty()) {
    const ssize_t count = read(source.file.get(), rest.data(), rest.size());
    if (count < 0 && errno != EINTR) fail_with_errno(path, "read");
    if (count == 0) throw changed_in_use(path);
    if (count > 0) rest = rest.subspan(count);
  }
  source.require_unchanged();
  return copy;
}

FileBytes FileBytes::holding(std::string_view bytes) {
  FileBytes copy;
  std::ranges::copy(bytes, copy.allocate(bytes.size()).begin());
  return copy;
}

FileBytes FileBytes::in_place(const fs::path& path) {
  constexpr std::size_t kFrontBytes = 64;
  if (!prepare_report) return FileBytes(path);
  const auto source = std::make_shared<Source>(path);
  const auto size = static_cast<std::size_t>(source->status.st_size);
  FileBytes file;
  if (size == 0) return file;
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, source->file.get(), 0);
  if (address == MAP_FAILED) fail_with_errno(path, "map");
  file.owner_ = std::shared_ptr<void>(address, FileMapping{size});
  file.bytes_ = {static_cast<const char*>(address), size};
  auto* mapping = new MappedFile{file.bytes_.data(), file.bytes_.data() + size, prepare_report(changed_in_use(path)),
                                 latest_mapping};
  while (!latest_mapping.compare_exchange_weak(mapping->earlier, mapping)) continue;
  source->front = file.bytes_.substr(0, kFrontBytes);
  file.source_ = source;
  return file;
}

std::span<char> FileBytes::allocate(std::size_t size) {
  require_memory(static_cast<Index>(size), "its contents");
  const std::shared_ptr<float> memory = allocate_floats(static_cast<Index>((size + sizeof(float) - 1) / sizeof(float)));
  const std::span room(reinterpret_cast<char*>(memory.get()), size);
  owner_ = memory;
  bytes_ = {room.data(), size};
  return room;
}

void FileBytes::require_unchanged() const {
  if (!source_) return;
  source_->require_unchanged();
  if (!bytes_.starts_with(source_->front)) throw changed_in_use(source_->path);
}

FileBytes open_file(const fs::path& path, const HeldFiles& held) {
  const auto found = held.find(path);
  return found == held.end() ? FileBytes::in_place(path) : found->second;
}

void allow_mapping(std::function<FailureReport(const Error&)> prepare) {
  prepare_report = std::move(prepare);
  struct sigaction action {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

}  // namespace netc
