#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "data/preprocessing.h"
#include "graph/graph.h"

// The .netc file, as docs/format.md describes it.
namespace netc {

// A file that a model was converted from.
struct SourceFile {
  std::string name;  // Without its folder, so that the result does not depend on where the file lay.
  std::uint64_t hash = 0;

  bool operator==(const SourceFile&) const = default;
};

// How a model was made. A stored model is up to date if converting again would give an equal one of these.
struct Provenance {
  std::string producer;  // Such as "netc 0.1.0".
  std::vector<SourceFile> sources;
  std::vector<std::string> options;  // Those that shape the result, as a user would type them.
  bool fused = false;

  bool operator==(const Provenance&) const = default;
};

struct StoredModel {
  Graph graph;
  Provenance provenance;
  ImageSettings pictures;
  std::vector<std::string> notes;
};

// Reads the whole file, but keeps little of it in memory at a time.
SourceFile describe_source(const std::filesystem::path& path, const HeldFiles& held = {});

// Atomic, and the same model gives the same bytes. Every constant must have values.
void save_netc(const std::filesystem::path& path, const StoredModel& model);

// The contents of that file.
std::string netc_bytes(const StoredModel& model);

// Whether the bytes start as a .netc file does.
bool is_netc(std::string_view bytes);

// Throws if the file's size or its first bytes rule it out, and reads no more than those.
void check_netc_start(const std::filesystem::path& path);

// Checks the checksum and verifies the graph, whose constants are views of the file's bytes.
StoredModel load_netc(const std::filesystem::path& path, const HeldFiles& held = {});

// The same for bytes in memory that are aligned for floats, and that `owner` (which may be null) keeps.
StoredModel parse_netc(std::string_view bytes, const std::shared_ptr<const void>& owner);

}  // namespace netc
