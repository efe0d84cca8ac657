#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/shape.h"

namespace netc::darknet {

// A [type] and its keys, all in lower case. A value that does not suit its reader is an error at its line.
class Section {
 public:
  Section(std::string section_type, int first_line) : type(std::move(section_type)), line(first_line) {}

  // As in Darknet, the first value of a key counts.
  void add(const std::string& key, std::string value, int value_line);

  bool has(std::string_view key) const { return entries_.contains(key); }
  Index integer(std::string_view key, Index fallback, Index least = 0);
  float number(std::string_view key, float fallback);
  std::string word(std::string_view key, std::string_view fallback);
  // These two are empty without the key.
  Shape integers(std::string_view key);
  std::vector<float> numbers(std::string_view key);

  // Throws if the key is set to anything but 0. `meaning` is what it would ask for.
  void refuse(std::string_view key, std::string_view meaning);
  [[noreturn]] void fail_at(std::string_view key, Diagnostic fault) const;

  // Of the keys that are given twice, or that neither were read nor are only for training.
  std::vector<Diagnostic> oddities() const;
  std::string json() const;

  std::string type;
  int line;

 private:
  struct Entry {
    std::string value;
    int line = 0;
    int overruled_line = 0;  // Of another value.
    bool was_read = false;
  };

  const std::string* take(std::string_view key);

  std::map<std::string, Entry, std::less<>> entries_;
};

// Whether the first line that counts opens [net].
bool is_config(std::string_view start);

// [net] comes first. Throws if the file is malformed or past a limit.
std::vector<Section> read_sections(const std::filesystem::path& path, std::string_view text);

}  // namespace netc::darknet
