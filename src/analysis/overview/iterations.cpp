#include "analysis/overview/iterations.hpp"

#include "analysis/loops/loops.hpp"

namespace froom::analysis::overview {

MainLoops find_main_loops(Survey& survey, const Frame& frame) {
    const std::size_t most = std::min<std::size_t>(8192 / frame.sections.count(), 1024) / 2 * 2;
    Findings said_already;
    const loops::Loops found({survey.world, said_already}, survey, {}, loops::Loops::Ranks::three);
    MainLoops own;
    found.for_each_iteration([&](const loops::Iteration& iteration) {
        MainLoop& loop = own[frame.spots.at(iteration.location).section];
        if (loop.count != 0 && loop.location != iteration.location) {
            return;
        }
        if (loop.count == most * loop.stride) {
            for (std::size_t at = 0; at < most / 2; ++at) {
                loop.starts[at] = loop.starts[2 * at];
            }
            loop.starts.resize(most / 2);
            loop.stride *= 2;
        }
        if (loop.count++ % loop.stride == 0) {
            loop.starts.push_back(iteration.start);
        }
        loop.location = iteration.location;
        loop.end = iteration.end;
    });
    return survey.world.reduce(std::move(own), [](MainLoops& into, MainLoops&& next) {
        into.merge(next);
        for (auto& [section, loop] : next) {
            if (loop.location < into.at(section).location) {
                into.at(section) = std::move(loop);
            }
        }
    });
}

} // namespace froom::analysis::overview
