#include "cpu/running/schedule.h"

#include <cmath>

namespace netc::cpu {
namespace {

using Calls = std::span<const KernelCall* const>;

constexpr Index kMostChainCalls = 12;

double ratio(Index part, Index whole) { return static_cast<double>(part) / static_cast<double>(whole); }

// The rows that each call gives for these rows of the last, as the tiles' rules round them out.
std::vector<Range> rows_needed(Calls calls, Range rows) {
  std::vector<Range> needed(calls.size(), rows);
  for (Index i = std::ssize(calls) - 2; i >= 0; --i) needed[i] = rows_for(*calls[i], *calls[i + 1], needed[i + 1]);
  return needed;
}

// Sets the band: as tall as fits in the cache, unless a kernel wants more pixels. Returns the bytes that it holds.
double fit_band(Calls calls, const Machine& machine, Schedule& schedule) {
  const Layout& last = calls.back()->output.layout;
  double row_bytes = ratio(calls[0]->inputs[0].layout.bytes(), last.images * last.height);
  double least_rows = 1;
  for (const KernelCall* call : calls) {
    const Layout& output = call->output.layout;
    row_bytes += ratio(output.bytes(), last.images * last.height);
    const Index pixels = std::max(call->kernel->traits().least_pixels, call->kernel->traits().row_step * output.width);
    least_rows = std::max(least_rows, ratio(pixels * last.height, output.height * output.width));
  }
  const double rows = std::max(std::ceil(least_rows), ratio(machine.l2_bytes, 2) / row_bytes);
  const Index step = calls.back()->kernel->traits().row_step;
  schedule.band_images = std::clamp<Index>(static_cast<Index>(rows) / last.height, 1, last.images);
  schedule.band_rows = round_up(std::min(static_cast<Index>(rows), last.height), step);
  return row_bytes * static_cast<double>(schedule.band_images * schedule.band_rows);
}

double estimate_task(Calls calls, const Machine& machine, const Schedule& schedule, double band_bytes, Index threads) {
  const KernelCall& last = *calls.back();
  const Layout& output = last.output.layout;
  const Index step = last.kernel->traits().row_step;
  const Index image_steps = ceil_div(output.height, step);
  const Index steps = ceil_div(output.images * image_steps, schedule.row_shares);
  const auto [share, part_share] = largest_shares(last, schedule);
  const double bands = std::ceil(ratio(steps * step, schedule.band_images * schedule.band_rows));
  // A share that ends inside an image makes the earlier calls give rows that the next task needs as well.
  const std::vector<Range> needed = rows_needed(calls, {0, std::min(steps * step, output.height)});

  Index all_weights = 0;
  for (const KernelCall* call : calls) all_weights += call->kernel->traits().weight_bytes;
  const double weight_passes = all_weights > machine.l2_bytes / 2 ? bands : 1;
  double cycles = schedule.tasks() > 1 ? machine.hand_over_cycles : 0;
  double between_bytes = 0;
  for (Index i = 0; i < std::ssize(calls); ++i) {
    const Traits& traits = calls[i]->kernel->traits();
    const Layout& layout = calls[i]->output.layout;
    const bool is_last = calls[i] == &last;
    const double rows =
        is_last || steps >= image_steps ? share : ratio(needed[i].size(), layout.images * layout.height);
    const double work = traits.cycles * rows * (is_last ? part_share : 1);
    const double fetching = static_cast<double>(traits.weight_bytes) * (is_last ? part_share : 1) *
                            (1 / Machine::kMemoryBytesPerCycle + (weight_passes - 1) / Machine::kL3BytesPerCycle);
    cycles += overlapped(work, fetching) + traits.pass_cycles * (is_last ? part_share : 1) * weight_passes;
    if (!is_last) between_bytes += static_cast<double>(layout.bytes()) * rows;
  }

  const double input_bytes = share * static_cast<double>(calls[0]->inputs[0].layout.bytes());
  const double output_bytes = share * part_share * static_cast<double>(output.bytes());
  const double end_bytes = input_bytes + output_bytes;
  cycles +=
      end_bytes / (end_bytes < ratio(machine.l2_bytes, 2) ? Machine::kL2BytesPerCycle : Machine::kL3BytesPerCycle);
  // Most layers are shared out by rows. Any other cut takes data from other cores, and leaves them its own to take.
  const Index cores = std::min(threads, output.images * output.height);
  cycles += end_bytes * std::max(0.0, 1 - ratio(schedule.row_shares, cores)) / Machine::kCoreToCoreBytesPerCycle;
  const bool band_fits = std::min(band_bytes, end_bytes + between_bytes) < static_cast<double>(machine.l2_bytes);
  return cycles + 2 * between_bytes / (band_fits ? Machine::kL2BytesPerCycle : Machine::kL3BytesPerCycle);
}

std::vector<Index> count_accesses(const Program& program) {
  std::vector<Index> accesses(program.buffers.size());
  for (const Call& call : program.calls) {
    for (const BufferId buffer : buffers_of(call)) ++accesses[buffer];
  }
  for (const View& output : program.outputs) ++accesses[output.buffer];
  return accesses;
}

bool feeds_alone(const KernelCall& writer, const KernelCall& reader, const std::vector<Index>& accesses) {
  const Layout& layout = writer.output.layout;
  const Index last_channel = (layout.channels - 1) * layout.channel_stride * element_bytes(layout.type) / kFloatBytes;
  const bool rows_lie_apart = layout.image_stride == layout.height * layout.row_stride &&
                              (layout.width - 1) * layout.pixel_stride + last_channel < layout.row_stride;
  return reader.inputs[0] == writer.output && accesses[writer.output.buffer] == 2 && rows_lie_apart &&
         !writer.kernel->traits().scatters && reader.output.layout.images == layout.images;
}

}  // namespace

std::pair<double, double> largest_shares(const KernelCall& last, const Schedule& schedule) {
  const Traits& traits = last.kernel->traits();
  const Layout& output = last.output.layout;
  const Index pieces = output.images * ceil_div(output.height, traits.row_step) * traits.step_pieces;
  return {ratio(ceil_div(pieces, schedule.row_shares), pieces),
          ratio(ceil_div(traits.parts, schedule.part_shares), traits.parts)};
}

Range share_of_pieces(const KernelCall& call, Index index, Index count) {
  const Traits& traits = call.kernel->traits();
  const Layout& output = call.output.layout;
  const Index steps = ceil_div(output.height, traits.row_step);
  const auto start_of = [&](Index share) {
    const auto whole_steps = static_cast<double>(steps - 1);
    const double work = ratio(output.images * share % count, count) * (whole_steps + traits.last_step_work);
    const double step = work <= whole_steps ? work : whole_steps + (work - whole_steps) / traits.last_step_work;
    return output.images * share / count * steps * traits.step_pieces +
           std::lround(step * static_cast<double>(traits.step_pieces));
  };
  return {start_of(index), start_of(index + 1)};
}

Range rows_for(const KernelCall& writer, const KernelCall& reader, Range rows) {
  const Index height = writer.output.layout.height;
  const Index step = writer.kernel->traits().row_step;
  const Traits& traits = reader.kernel->traits();
  const Range positions{rows.begin / traits.enlarges, ceil_div(rows.end, traits.enlarges)};
  const Range read = rows.size() > 0 ? traits.rows.inputs(positions, height) : Range{};
  return read.size() > 0 ? Range{read.begin / step * step, std::min(round_up(read.end, step), height)} : Range{};
}

Schedule schedule_chain(Calls calls, const Machine& machine, Index threads) {
  Schedule best;
  const double band_bytes = fit_band(calls, machine, best);
  best.cycles = estimate_task(calls, machine, best, band_bytes, threads);
  const Traits& traits = calls.back()->kernel->traits();
  const Layout& output = calls.back()->output.layout;
  // Earlier calls give whole rows, so only a call alone gains from sharing one.
  const Index steps =
      output.images * ceil_div(output.height, traits.row_step) * (calls.size() == 1 ? traits.step_pieces : 1);
  Schedule candidate = best;
  for (Index tasks = threads; tasks > 1; tasks /= 2) {
    for (candidate.part_shares = 1; candidate.part_shares <= std::min(tasks, traits.parts); ++candidate.part_shares) {
      candidate.row_shares = std::min(tasks / candidate.part_shares, steps);
      candidate.cycles = estimate_task(calls, machine, candidate, band_bytes, threads);
      if (candidate.cycles < best.cycles) best = candidate;
    }
  }
  return best;
}

std::vector<Index> rows_in_flight(Calls calls, const Schedule& schedule) {
  Index rows = schedule.band_rows;
  std::vector<Index> most(calls.size());
  for (Index i = std::ssize(calls) - 1; i >= 0; --i) {
    const Index height = calls[i]->output.layout.height;
    most[i] = schedule.band_images > 1 ? height : std::min(rows, height);
    const Traits& traits = calls[i]->kernel->traits();
    rows = ceil_div(most[i] - 1, traits.enlarges) * traits.rows.stride + traits.rows.extent();
    if (i > 0) rows += 2 * (calls[i - 1]->kernel->traits().row_step - 1);
  }
  return most;
}

std::vector<Range> find_chains(const Program& program, const Machine& machine, Index threads) {
  const std::vector<Index> accesses = count_accesses(program);
  // The quickest way to run the first so many calls, and where its last run starts.
  const Index count = std::ssize(program.calls);
  std::vector<double> least(count + 1, 0);
  std::vector<Index> start(count + 1, 0);
  for (Index end = 1; end <= count; ++end) {
    least[end] = least[end - 1];
    start[end] = end - 1;
    std::vector<const KernelCall*> chain;
    for (Index first = end - 1; first >= std::max<Index>(end - kMostChainCalls, 0); --first) {
      const auto* call = std::get_if<KernelCall>(&program.calls[first]);
      if (call == nullptr || (!chain.empty() && !feeds_alone(*call, *chain.front(), accesses))) break;
      chain.insert(chain.begin(), call);
      const double cycles = least[first] + schedule_chain(chain, machine, threads).cycles;
      if (chain.size() > 1 && cycles >= least[end]) continue;
      least[end] = cycles;
      start[end] = first;
    }
  }
  std::vector<Range> runs;
  for (Index end = count; end > 0; end = start[end]) runs.push_back({start[end], end});
  std::ranges::reverse(runs);
  return runs;
}

}  // namespace netc::cpu
