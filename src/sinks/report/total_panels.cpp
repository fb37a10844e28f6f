#include "model/text.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/panels.hpp"

namespace froom::sinks::report {
namespace {

/// For each block of `size` parties: its name, and the rank of its first or else null.
std::string blocks_json(const Subject& subject, const std::vector<Ref<Location>>& parties, std::size_t size) {
    std::vector<std::string> blocks;
    for (std::size_t at = 0; at < parties.size(); at += size) {
        const Ref<Location> last = parties[std::min(at + size, parties.size()) - 1];
        const Standing& standing = subject.frame.job[parties[at]];
        const bool is_rank = standing.has_rank() && subject.frame.job.runs[standing.run].ranks > 1;
        blocks.push_back(fmt::format(
            "[{},{}]", script_text(Names::range(subject.names.party(parties[at]), subject.names.party(last)), 64),
            is_rank ? std::to_string(standing.rank) : "null"));
    }
    return json_list(blocks);
}

/// Blocks are joined until the matrix fits the budget.
std::string matrix_json(const Subject& subject, std::uint32_t section, const Traffic::Matrix& matrix,
                        std::size_t budget) {
    for (std::uint32_t factor = 1;; factor *= 2) {
        std::map<Traffic::Link, Traffic::Volume> blocks;
        for (const auto& [block, volume] : matrix.blocks) {
            blocks[{block.first / factor, block.second / factor}] += volume;
        }
        std::vector<std::uint64_t> numbers;
        for (const auto& [block, volume] : blocks) {
            numbers.insert(numbers.end(), {block.first, block.second, volume.messages, volume.bytes});
        }
        const std::size_t size = std::size_t{matrix.block} * factor;
        JsonObject object;
        object("input", section)("parties", matrix.parties.size())("linked", matrix.linked);
        object("topology", json_list(matrix.topology, json_text));
        object("collectives", matrix.collectives)("elsewhere", matrix.elsewhere);
        object("blocks", blocks_json(subject, matrix.parties, size))("cells", json_list(numbers));
        if (object.size() <= budget || size >= matrix.parties.size()) {
            return object.text();
        }
    }
}

} // namespace

std::string traffic_json(const Subject& subject) {
    constexpr std::size_t budget = 500'000;
    const auto& matrices = subject.overview.traffic.matrices;
    return json_list(matrices, [&](const auto& entry) {
        return matrix_json(subject, entry.first, entry.second, budget / matrices.size());
    });
}

std::string hotspots_json(Subject& subject) {
    const Axis& axis = subject.frame.axis;
    const auto entry_json = [&](const auto& entry) {
        const Hotspots::Spread& spread = entry.second;
        return fmt::format("[{},{:.9g},{:.9g},{},{},{:.6g},{:.6g},{},{:d}]", subject.legend.number(entry.first),
                           axis.seconds(spread.exclusive), axis.seconds(spread.inclusive), spread.visits,
                           spread.locations, axis.seconds(spread.least), axis.seconds(spread.most),
                           script_text(subject.names.location(spread.busiest), 56), spread.has_lanes);
    };
    return json_list(subject.overview.hotspots, [&](const auto& entry) {
        const Hotspots::Top& top = entry.second;
        JsonObject object;
        object("input", entry.first)("time", axis.seconds(top.time))("count", top.routines);
        return object("top", json_list(top.listed, entry_json)).text();
    });
}

std::string anomalies_json(Subject& subject) {
    const Frame& frame = subject.frame;
    if (subject.overview.anomalies.empty()) {
        return "null";
    }
    const auto task_json = [&](const analysis::Anomaly& task) {
        return fmt::format("[{},{},{:.10g},{:.10g},{:.4g},{:.4g}]", frame.rows.of_location[task.location.id],
                           subject.legend.number(frame.routines.of(task.region)), frame.axis.share_at(task.start),
                           frame.axis.share_at(task.end), frame.axis.seconds(task.duration),
                           frame.axis.seconds(task.expected));
    };
    JsonObject object;
    object("count", subject.overview.anomaly_count)("judged", subject.overview.task_count);
    return object("tasks", json_list(subject.overview.anomalies, task_json)).text();
}

} // namespace froom::sinks::report
