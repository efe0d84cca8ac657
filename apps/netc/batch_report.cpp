#include "describe.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include <algorithm>
#include <array>

#include "common/console.h"
#include "common/json.h"

namespace netc::app {
namespace {

constexpr std::array kStatusNames{"converted", "unchanged", "skipped", "failed"};

void push_case(tinyxml2::XMLPrinter& xml, const BatchEntry& entry) {
  xml.OpenElement("testcase");
  xml.PushAttribute("classname", "netc.convert");
  xml.PushAttribute("name", xml_safe(entry.source.native()).c_str());
  xml.PushAttribute("time", fmt::format("{:.3f}", entry.seconds).c_str());
  if (entry.status == BatchStatus::kFailed || entry.status == BatchStatus::kSkipped) {
    const std::string reason = xml_safe(entry.reason);
    xml.OpenElement(entry.status == BatchStatus::kFailed ? "failure" : "skipped");
    xml.PushAttribute("message", reason.c_str());
    xml.PushText(reason.c_str());
    xml.CloseElement();
  }
  xml.CloseElement();
}

}  // namespace

std::string batch_json(const std::vector<BatchEntry>& entries) {
  Json models = Json::array();
  for (const BatchEntry& entry : entries) {
    const bool failed = entry.status == BatchStatus::kFailed;
    Json notes = entry.notes;
    if (entry.status == BatchStatus::kSkipped) notes.push_back(entry.reason);
    models.push_back({{"source", entry.source.native()},
                      {"status", kStatusNames.at(static_cast<std::size_t>(entry.status))},
                      {"output", failed ? Json() : text_or_null(entry.output)},
                      {"error", failed ? Json(entry.reason) : Json()},
                      {"weights", text_or_null(entry.files.weights)},
                      {"notes", notes}});
  }
  return json_text({{"models", models}});
}

std::string batch_junit(const std::vector<BatchEntry>& entries) {
  const auto count = [&](BatchStatus status) {
    return Index{std::ranges::count(entries, status, &BatchEntry::status)};
  };
  tinyxml2::XMLPrinter xml;
  xml.PushDeclaration(R"(xml version="1.0" encoding="UTF-8")");
  xml.OpenElement("testsuites");
  xml.OpenElement("testsuite");
  xml.PushAttribute("name", "netc convert");
  xml.PushAttribute("tests", Index{std::ssize(entries)});
  xml.PushAttribute("failures", count(BatchStatus::kFailed));
  xml.PushAttribute("errors", 0);
  xml.PushAttribute("skipped", count(BatchStatus::kSkipped));
  for (const BatchEntry& entry : entries) push_case(xml, entry);
  xml.CloseElement();
  xml.CloseElement();
  return xml.CStr();
}

}  // namespace netc::app
