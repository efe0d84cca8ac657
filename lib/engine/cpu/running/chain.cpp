#include "cpu/running/chain.h"

#include <cstring>
#include <numeric>

#include "cpu/flush_denormals.h"
#include "runtime/stopwatch.h"

namespace netc::cpu {

// One thread's share. Each call, asked for rows, first asks the call before it for those that it reads.
class Chain::Task {
 public:
  // The rows of a call's output that the task has at hand.
  struct Held {
    float* memory;
    Index image;
    Range rows;
  };

  Task(const Chain& chain, const Addresses& addresses, Index index, double* seconds)
      : calls_(chain.calls_),
        schedule_(chain.schedule_),
        buffers_(addresses.buffers),
        index_(index),
        last_(std::ssize(calls_) - 1),
        seconds_(seconds),
        scratch_(addresses.scratch[index]),
        images_(scratch_.take<Image>(chain.most_inputs_)),
        held_(scratch_.take<Held>(last_)) {
    for (Index i = 0; i < last_; ++i) held_[i] = {scratch_.take<float>(chain.held_floats_[i]), -1, {}};
  }

  void run() {
    const Layout& output = calls_[last_]->output.layout;
    const Index step = calls_[last_]->kernel->traits().row_step;
    const Index image_steps = ceil_div(output.height, step);
    const Index step_pieces = calls_[last_]->kernel->traits().step_pieces;
    const Range pieces = share_of_pieces(*calls_[last_], index_ % schedule_.row_shares, schedule_.row_shares);
    if (pieces.size() == 0) return;
    const Range share{pieces.begin / step_pieces, ceil_div(pieces.end, step_pieces)};
    const Range parts =
        Range{0, calls_[last_]->kernel->traits().parts}.piece(index_ / schedule_.row_shares, schedule_.part_shares);
    // The bands of what is left come out nearly equal.
    const auto next_of = [](Index left, Index most) { return ceil_div(left, ceil_div(left, most)); };
    for (Index at = share.begin; at < share.end;) {
      const Index image = at / image_steps;
      const Index first = at % image_steps;
      const Index whole_images = first == 0 && schedule_.band_images > 1 ? (share.end - at) / image_steps : 0;
      const Index images = whole_images > 0 ? next_of(whole_images, schedule_.band_images) : 1;
      const Index steps = next_of(std::min(share.end - at, image_steps - first), schedule_.band_rows / step);
      const Index next = at + images * steps;
      compute(last_, {{image, image + images},
                      {first * step, std::min((first + steps) * step, output.height)},
                      parts,
                      std::max<Index>(pieces.begin - at * step_pieces, 0),
                      std::max<Index>(next * step_pieces - pieces.end, 0),
                      schedule_.row_shares > 1 && pieces.begin == 0,
                      schedule_.tasks() > 1});
      at = next;
    }
  }

 private:
  Image image_of(const Operand& operand) const { return {operand.layout, buffers_[operand.buffer] + operand.offset}; }

  Image held_image(Index i) const {
    const Layout& layout = calls_[i]->output.layout;
    return {layout, held_[i].memory, layout.offset(held_[i].image, held_[i].rows.begin, 0)};
  }

  // Rows that the band before needed too are kept, not computed again.
  void provide(Index i, const Tile& reader, Range rows) {
    const Range images = reader.images;
    if (rows.size() == 0) return;
    Held& held = held_[i];
    Range missing = rows;
    if (held.image == images.begin && rows.begin < held.rows.end) {
      const Index stride = calls_[i]->output.layout.row_stride;
      std::memmove(held.memory, held.memory + (rows.begin - held.rows.begin) * stride,
                   (held.rows.end - rows.begin) * stride * sizeof(float));
      missing.begin = held.rows.end;
    }
    held.image = images.begin;
    held.rows = rows;
    if (missing.size() > 0)
      compute(i, {.images = images,
                  .rows = missing,
                  .parts = {0, calls_[i]->kernel->traits().parts},
                  .backwards = reader.backwards});
  }

  void compute(Index i, Tile tile) {
    tile.starts_chain = i == 0;
    tile.ends_chain = i == last_;
    const KernelCall& call = *calls_[i];
    if (i > 0) {
      const Range all_rows{0, call.inputs[0].layout.height};
      provide(i - 1, tile, tile.images.size() > 1 ? all_rows : rows_for(*calls_[i - 1], call, tile.rows));
    }
    std::ranges::transform(call.inputs, images_, [&](const Operand& input) {
      return i > 0 && &input == call.inputs.data() ? held_image(i - 1) : image_of(input);
    });
    const auto run_kernel = [&] {
      call.kernel->run({images_, call.inputs.size()}, i == last_ ? image_of(call.output) : held_image(i), tile,
                       scratch_);
    };
    if (seconds_ == nullptr) return run_kernel();
    seconds_[i] += seconds_of(run_kernel);
  }

  const std::vector<const KernelCall*>& calls_;
  const Schedule& schedule_;
  const std::vector<float*>& buffers_;
  Index index_;
  Index last_;
  double* seconds_;
  Scratch scratch_;  // What the members below leave goes to the kernels.
  Image* images_;
  Held* held_;
};

Chain::Chain(std::vector<const KernelCall*> calls, const Machine& machine, Index threads)
    : calls_(std::move(calls)), schedule_(schedule_chain(calls_, machine, threads)) {
  const std::vector<Index> rows = rows_in_flight(calls_, schedule_);
  Index kernel_bytes = 0;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    const KernelCall& call = *calls_[i];
    most_inputs_ = std::max(most_inputs_, std::ssize(call.inputs));
    kernel_bytes = std::max(kernel_bytes, call.kernel->prepare(schedule_.band_images, rows[i]));
    if (&call == calls_.back()) break;
    held_floats_.push_back(call.output.layout.offset(schedule_.band_images - 1, rows[i], 0));
    scratch_bytes_ += Scratch::bytes<float>(held_floats_.back());
  }
  scratch_bytes_ +=
      Scratch::bytes<Image>(most_inputs_) + Scratch::bytes<Task::Held>(std::ssize(held_floats_)) + kernel_bytes;
}

void Chain::add_to(Workload& workload) const {
  const auto [rows, parts] = largest_shares(*calls_.back(), schedule_);
  for (const KernelCall* call : calls_) {
    workload.arithmetic += call->kernel->traits().cycles;
    workload.busiest += call->kernel->traits().cycles * rows * (call == calls_.back() ? parts : 1);
  }
  workload.elapsed += schedule_.cycles;
}

void Chain::run(const Addresses& addresses, const Team& team, Profile* profile) const {
  const auto run_tasks = [&](double* seconds) {
    team.run(tasks(), [&addresses, seconds, this](Index index) {
      const FlushDenormals flush;
      Task(*this, addresses, index, index == 0 ? seconds : nullptr).run();
    });
  };
  if (profile == nullptr) return run_tasks(nullptr);

  // The calls share the chain's time as they share the first task's.
  std::vector<double> seconds(calls_.size(), 1e-12);
  const double elapsed = seconds_of([&] { run_tasks(seconds.data()); });
  const double total = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    profile->push_back(calls_[i]->row);
    profile->back().seconds = elapsed * seconds[i] / total;
  }
}

}  // namespace netc::cpu
