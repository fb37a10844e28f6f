#include "operators/cut/windows.hpp"

#include "analysis/loops/loops.hpp"
#include "model/error.hpp"
#include "model/job_layout.hpp"
#include "model/text.hpp"

#include <re2/re2.h>

namespace froom::operators {
namespace cutting {
namespace {

void require_iterations(const std::vector<analysis::loops::Model>& models, std::uint64_t needed) {
    bool any = false;
    for (const analysis::loops::Model& model : models) {
        if (!model.main_loop) {
            continue;
        }
        std::uint64_t most = 0;
        for (const analysis::loops::Use& use : model.nodes[*model.main_loop].uses) {
            most = std::max(most, use.count);
        }
        if (most < needed) {
            fail("the cut needs iteration {}, but the main loop of {} has {}; 'froom-mpi loops' shows it.", needed,
                 model.run_name, counted(most, "iteration"));
        }
        any = true;
    }
    if (!any) {
        fail("the cut is to keep iterations, but the trace's calls make no loop; cut it by time.");
    }
}

} // namespace
} // namespace cutting

std::pair<std::uint64_t, std::uint64_t> iterations_of(const Cut& step) {
    std::uint64_t first = 0;
    std::uint64_t last = undefined64;
    if (RE2::FullMatch(step.iterations, R"(\s*(\d+)\s*)", &first)) {
        last = first;
    } else if (!RE2::FullMatch(step.iterations, R"(\s*(\d+)\s*-\s*)", &first) &&
               !RE2::FullMatch(step.iterations, R"(\s*(\d+)\s*-\s*(\d+)\s*)", &first, &last)) {
        first = 0;
    }
    if (first == 0 || last < first) {
        fail<UsageError>("'{}' is no range of iterations. They count from 1, as in 10-12, 7 or 10-.", step.iterations);
    }
    if (!step.from.empty() || !step.to.empty()) {
        fail<UsageError>("a cut keeps either iterations or a window of time.");
    }
    return {first, last};
}

Windows iteration_windows(Context context, const Cut& step, const Trace& trace) {
    parallel::World& world = context.world;
    const auto range = iterations_of(step);
    analysis::Survey survey(world, trace);
    const analysis::loops::Loops loops(context, survey);
    std::vector<std::pair<Ref<Location>, Window>> found;
    loops.for_each_iteration([&](const analysis::loops::Iteration& iteration) {
        if (iteration.number == range.first) {
            found.emplace_back(iteration.location, Window{{iteration.start}, iteration.first_event});
        }
        if (iteration.number >= range.first && iteration.number <= range.second) {
            found.back().second.last = iteration.end;
            found.back().second.end_event = iteration.end_event;
        }
    });
    found = world.concatenate(std::move(found));

    Window common;
    std::vector<Window> own;
    if (world.is_root()) {
        cutting::require_iterations(loops.models, range.second == undefined64 ? range.first : range.second);
        const JobLayout layout(trace.definitions, trace.labels);
        std::vector<Span> runs(layout.runs.size());
        std::map<Ref<LocationGroup>, Span> processes;
        for (const auto& [location, window] : found) {
            common.include(window);
            runs[layout[location].run].include(window);
            processes[layout[location].process].include(window);
        }
        for (const Standing& standing : layout.locations) {
            const auto process = processes.find(standing.process);
            const Span span = process != processes.end() ? process->second : runs[standing.run];
            own.push_back(span.empty() ? common : Window{span});
        }
        for (const auto& [location, window] : found) {
            own[location.id] = window;
        }
    }
    return {world.broadcast(common), {world, std::move(own)}};
}

} // namespace froom::operators
