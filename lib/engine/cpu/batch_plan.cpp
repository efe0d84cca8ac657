#include "cpu/batch_plan.h"

#include <atomic>
#include <cmath>
#include <utility>

#include "base/available_memory.h"
#include "executor/topology.h"
#include "runtime/stopwatch.h"

namespace netc::cpu {
namespace {

// Threads that never wait for each other are quicker, unless the last groups leave some of them idle.
Index count_subteams(Index groups, Index threads) {
  constexpr double kScaling = 0.75;   // The speed of one group grows as this power of its threads.
  constexpr double kSpillCost = 1.3;  // A guess, for a team that is spread over more than one last-level cache.
  const Index neighbours = threads > 2 ? cores_sharing_cache() : threads;
  const auto time_with = [&](Index subteams) {
    const Index size = threads / subteams;
    return static_cast<double>(ceil_div(groups, subteams)) * (size > neighbours ? kSpillCost : 1) /
           std::pow(static_cast<double>(size), kScaling);
  };
  Index best = 1;
  for (Index subteams = 2; subteams <= std::min(threads, groups); ++subteams)
    best = time_with(subteams) < time_with(best) ? subteams : best;
  return best;
}

class BatchPlan : public Plan {
 public:
  BatchPlan(BatchSplit split, Resources& resources, Tuning* tuning)
      : items_(split.items),
        group_items_(split.group_items),
        groups_(ceil_div(items_, group_items_)),
        subteams_(tuning != nullptr ? 1 : count_subteams(groups_, resources.threads)) {
    for (const Port& input : split.front.inputs) group_shapes_.push_back(split.front.shape(input.value));
    for (const Port& input : std::span(split.back.inputs).subspan(group_shapes_.size()))
      joined_bytes_ += element_count(joined_shapes_.emplace_back(split.back.shape(input.value))) * kFloatBytes;
    require_memory(joined_bytes_, "the net's blobs at this input size");
    Resources for_subteam = resources;
    for_subteam.threads /= subteams_;
    front_ = plan_with_best_algorithms(std::move(split.front), for_subteam, tuning);
    back_ = plan_with_best_algorithms(std::move(split.back), resources, tuning);
    require_memory(memory_bytes(), "the net's blobs at this input size");
  }

  std::vector<Tensor> run(const Run& run) const override {
    std::vector<Tensor> all_inputs(run.inputs.begin(), run.inputs.end());
    for (const Shape& shape : joined_shapes_)
      all_inputs.push_back(Tensor::view(shape, run.arena.take(element_count(shape))));
    const std::span<Tensor> joined = std::span(all_inputs).last(joined_shapes_.size());
    std::vector<Arena*> arenas(subteams_);
    for (Index i = 0; i < subteams_; ++i) arenas[i] = &run.arena.part(i);

    Profile rows;
    std::atomic<Index> next_group = subteams_;
    const auto run_groups = [&](Index subteam, const Team& team) {
      for (Index group = subteam; group < groups_; group = next_group++) {
        Profile* profile = group == 0 && run.profile != nullptr ? &rows : nullptr;
        run_group(group, {run.inputs, *arenas[subteam], profile, {}, team}, joined);
      }
    };
    const double seconds = seconds_of([&] { run.team.run_parts(subteams_, run_groups); });
    if (run.profile != nullptr) append_for_all_items(std::move(rows), seconds, *run.profile);
    Run back = run;
    back.inputs = all_inputs;
    return back_->run(back);
  }

  Index memory_bytes() const final {
    return joined_bytes_ + back_->memory_bytes() + subteams_ * front_->memory_bytes();
  }

 private:
  // The last group overlaps the one before it.
  void run_group(Index group, Run run, std::span<Tensor> joined) const {
    const Index first = std::min(group * group_items_, items_ - group_items_);
    std::vector<Tensor> parts;
    for (const Tensor& input : run.inputs) {
      const float* values = input.has_values() ? input.data() + input.size() / items_ * first : nullptr;
      parts.push_back(Tensor::view(group_shapes_[parts.size()], values));
    }
    run.inputs = parts;
    run.arena.rewind();
    auto whole = joined.begin();
    for (const Tensor& result : front_->run(run)) {
      const Index item_floats = result.size() / group_items_;
      std::ranges::copy(result.values().subspan((group * group_items_ - first) * item_floats),
                        (whole++)->writable().begin() + group * group_items_ * item_floats);
    }
  }

  // The calls share the whole time as they share the first group's.
  void append_for_all_items(Profile rows, double seconds, Profile& profile) const {
    double total = std::numeric_limits<double>::min();
    for (const ProfileRow& row : rows) total += row.seconds;
    for (ProfileRow& row : rows) {
      row.shape[0] = items_;
      row.multiply_adds = row.multiply_adds / group_items_ * items_;
      row.seconds *= seconds / total;
      profile.push_back(std::move(row));
    }
  }

  Index items_;
  Index group_items_;
  Index groups_;
  Index subteams_;
  Index joined_bytes_ = 0;
  std::vector<Shape> group_shapes_;
  std::vector<Shape> joined_shapes_;  // Of the front's outputs, for all items.
  std::unique_ptr<Plan> front_;
  std::unique_ptr<Plan> back_;
};

}  // namespace

std::unique_ptr<Plan> make_batch_plan(BatchSplit split, Resources& resources, Tuning* tuning) {
  return std::make_unique<BatchPlan>(std::move(split), resources, tuning);
}

}  // namespace netc::cpu
