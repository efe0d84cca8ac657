#include "cpu/batch_plan.h"

#include <atomic>
#include <cmath>
#include <utility>

#include "base/available_memory.h"
#include "cpu/running/cpu_plan.h"
#include "cpu/tuning.h"
#include "runtime/stopwatch.h"

namespace netc::cpu {
namespace {

// Threads that never wait for each other are quicker, unless the last groups leave some of them idle.
Index count_lanes(Index groups, const Resources& resources) {
  constexpr double kScaling = 0.75;  // The speed of one group grows as this power of its threads.
  const Index threads = resources.pool.size();
  const auto time_with = [&](Index lanes) {
    const Index lane_threads = threads / lanes;
    return static_cast<double>(ceil_div(groups, lanes)) / std::pow(static_cast<double>(lane_threads), kScaling);
  };
  Index best = 1;
  if (resources.tunes) return best;  // It has to make one choice for all.
  for (Index lanes = 2; lanes <= std::min(threads, groups); ++lanes)
    best = time_with(lanes) < time_with(best) ? lanes : best;
  return best;
}

std::list<Resources>& shares_of(Resources& resources, Index lanes) {
  std::list<Resources>& shares = resources.lanes[lanes];
  while (std::ssize(shares) < lanes)
    shares.emplace_back(resources.machine, resources.pool.size() / lanes).weights = resources.weights;
  return shares;
}

class BatchPlan : public Plan {
 public:
  BatchPlan(BatchSplit split, Resources& resources)
      : items_(split.items),
        group_items_(split.group_items),
        groups_(ceil_div(items_, group_items_)),
        pool_(resources.pool) {
    for (const Port& output : split.front.outputs)
      joined_bytes_ += element_count(split.front.shape(output.value)) / group_items_ * items_ * kFloatBytes;
    require_memory(joined_bytes_, "the net's blobs at this input size");
    const Index lanes = count_lanes(groups_, resources);
    if (lanes == 1) {
      lanes_.push_back(plan_with_best_algorithms(split.front, resources));
    } else {
      std::list<Resources>& shares = shares_of(resources, lanes);
      lanes_ = make_plans(lower_as_stored(split.front, shares.front()), shares);
    }
    for (const Port& input : split.front.inputs) group_shapes_.push_back(split.front.shape(input.value));
    back_inputs_.resize(group_shapes_.size());
    for (const Port& input : std::span(split.back.inputs).subspan(group_shapes_.size())) {
      back_inputs_.push_back(Tensor::filled(split.back.shape(input.value), 0));
    }
    back_ = plan_with_best_algorithms(std::move(split.back), resources);
  }

  std::span<const Tensor> run(std::span<const Tensor> inputs, Profile* profile) override {
    Profile rows;
    std::atomic<Index> next_group = 1;
    const auto run_lane = [&](Index index) {
      if (index == 0) run_group(*lanes_[0], 0, inputs, profile != nullptr ? &rows : nullptr);
      for (Index group = next_group++; group < groups_; group = next_group++)
        run_group(*lanes_[index], group, inputs, nullptr);
    };
    const double seconds = seconds_of([&] { pool_.run_catching(std::ssize(lanes_), run_lane); });
    if (profile != nullptr) append_for_all_items(std::move(rows), seconds, *profile);
    // Views, or an idle plan would keep its last inputs alive.
    for (std::size_t i = 0; i < inputs.size(); ++i) back_inputs_[i] = Tensor::view(inputs[i].shape(), inputs[i].data());
    return back_->run(back_inputs_, profile);
  }

  void aim_outputs(std::span<float* const> places) override { back_->aim_outputs(places); }

  Index memory_bytes() const override {
    return joined_bytes_ + back_->memory_bytes() + std::ssize(lanes_) * lanes_[0]->memory_bytes();
  }

 private:
  // The last group overlaps the one before it.
  void run_group(Plan& plan, Index group, std::span<const Tensor> inputs, Profile* profile) {
    const Index first = std::min(group * group_items_, items_ - group_items_);
    std::vector<Tensor> parts;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const float* values = inputs[i].has_values() ? inputs[i].data() + inputs[i].size() / items_ * first : nullptr;
      parts.push_back(Tensor::view(group_shapes_[i], values));
    }
    auto joined = back_inputs_.begin() + std::ssize(inputs);
    for (const Tensor& result : plan.run(parts, profile)) {
      const Index item_floats = result.size() / group_items_;
      std::ranges::copy(result.values().subspan((group * group_items_ - first) * item_floats),
                        (joined++)->writable().begin() + group * group_items_ * item_floats);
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
  Index joined_bytes_ = 0;
  ThreadPool& pool_;
  std::vector<std::unique_ptr<Plan>> lanes_;
  std::vector<Shape> group_shapes_;
  std::vector<Tensor> back_inputs_;
  std::unique_ptr<Plan> back_;
};

}  // namespace

std::unique_ptr<Plan> make_batch_plan(BatchSplit split, Resources& resources) {
  return std::make_unique<BatchPlan>(std::move(split), resources);
}

}  // namespace netc::cpu
