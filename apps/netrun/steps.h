#pragma once

#include "inference/prepared_run.h"
#include "modes.h"
#include "report.h"

// What the modes that take one set of inputs share, in the order of its use.
namespace netc::app {

// Bounds the memory of the samples. More would not move a median.
inline constexpr int kMaxProfiledRuns = 10'000;
inline constexpr std::string_view kRandomInputNote = "no input was given, so the net runs on random values";

// For inputs among which there is no image.
void refuse_image_options(const Arguments& arguments);

InputFiles open_inputs(const Request& request);

// Checks the places of the results against the model's files, the inputs' and `others`, and returns all those.
Paths claim_results(const Request& request, const InputFiles& files, Paths others = {});

// Throws if an input has no file, unless the net may run on random values.
Report start_report(const Request& request, const InputFiles& files);

// Times the run, and summarises its outputs.
void measure(const Request& request, PreparedRun& run, Report& report);

// Profiles the run if that was asked for, writes the results and prints the report.
void finish(const Request& request, const PreparedRun& run, FileSet& results, Report& report);

}  // namespace netc::app
