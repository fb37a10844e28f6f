#include "analysis/overview/frame.hpp"

namespace froom::analysis::overview {
namespace {

std::vector<Frame::Reach> find_reaches(const Survey& survey, const Frame& frame) {
    using Reaches = std::vector<Frame::Reach>;
    Reaches reaches(frame.sections.count());
    Pass pass = survey.world.pass();
    for (const Stream& stream : survey.trace.streams) {
        const Spot& spot = frame.spots.at(stream.location);
        const Extent extent = stream.events->extent(pass);
        reaches[spot.section].all.include(extent);
        reaches[spot.section].calls.include(spot.role == LocationRole::metrics ? Span() : extent.span);
        pass.advance(0);
    }
    return survey.world.all_reduce(std::move(reaches), [](Reaches& into, const Reaches& next) {
        for (std::size_t section = 0; section < into.size(); ++section) {
            into[section].all.include(next[section].all);
            into[section].calls.include(next[section].calls);
        }
    });
}

Span whole_span(const std::vector<Frame::Reach>& reaches) {
    Span span;
    for (const Frame::Reach& reach : reaches) {
        span.include(reach.all.span);
    }
    return span;
}

/// Monitoring that goes on between two runs does not keep their gap from being folded.
std::vector<Span> spans_to_show(const std::vector<Frame::Reach>& reaches) {
    std::vector<Span> spans;
    for (const Frame::Reach& reach : reaches) {
        const auto meets = [&](const Frame::Reach& other) {
            return !other.calls.empty() && other.calls.first <= reach.all.span.last &&
                   reach.all.span.first <= other.calls.last;
        };
        spans.push_back(std::any_of(reaches.begin(), reaches.end(), meets) ? reach.calls : reach.all.span);
    }
    return spans;
}

} // namespace

Frame::Frame(const Survey& survey)
    : job(survey.trace.definitions, survey.trace.labels), kinds(survey.trace.definitions),
      sections(survey.world.broadcast(Sections(job.runs.size()))),
      rows(survey.world.broadcast(Rows(survey.trace.definitions, job, sections))),
      hosts(survey.world.broadcast(Hosts(survey.trace.definitions))),
      routines(survey.world.broadcast(Routines(survey.trace.definitions, kinds))),
      spots(survey.by_stream([this](Ref<Location> location) {
          const Standing& standing = job[location];
          return Spot{sections.of(standing), rows.of_location[location.id],  hosts.of_location[location.id],
                      standing.role,         standing.device != undefined32, standing.stated_lifetime};
      })),
      reaches(find_reaches(survey, *this)), span(whole_span(reaches)),
      axis(span, spans_to_show(reaches), survey.trace.definitions.clock.rate) {
    for (const Reach& reach : reaches) {
        grids.push_back(reach.calls.empty()
                            ? Grid{rows.columns, 0, 1}
                            : Grid::covering(axis(reach.calls.first), axis(reach.calls.last), rows.columns));
    }
}

} // namespace froom::analysis::overview
