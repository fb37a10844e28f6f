#include "pipeline/commands/account.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"

#include <fmt/core.h>

namespace froom::pipeline {
namespace {

std::string bar(const Span& span, const Span& all) {
    constexpr std::size_t width = 32;
    std::string cells(width, ' ');
    if (!span.empty()) {
        const auto cell = [&](Ticks time) {
            return static_cast<std::size_t>(Wide{time - all.first} * width / (Wide{all.length()} + 1));
        };
        cells.replace(cell(span.first), cell(span.last) - cell(span.first) + 1, cell(span.last) - cell(span.first) + 1,
                      '#');
    }
    return '|' + cells + '|';
}

std::string time_axis(const Account& account) {
    const Span all = total_of(account.extents).span;
    const Clock clock = account.clock.covering(all);
    std::size_t width = std::string_view("input").size();
    for (const std::string& label : account.labels) {
        width = std::max(width, label.size());
    }
    std::string text = fmt::format("Time axis: aligned by {}, {} ticks a second, {}{}\n", account.alignment,
                                   grouped(clock.rate), format_duration(account.seconds(all.length())),
                                   clock.realtime ? " from " + format_date(*clock.realtime) : "");
    constexpr std::string_view row = "  {:<{}}  {:>9}  {:>13}  {:>10}  {:>10}  {}\n";
    text += fmt::format(row, "input", width, "locations", "events", "start", "end", "");
    for (std::size_t input = 0; input < account.labels.size(); ++input) {
        const auto& [events, span] = account.extents[input];
        const auto when = [&, empty = span.empty()](Ticks time) {
            return empty ? "-" : format_duration(account.seconds(time - all.first));
        };
        const std::string locations =
            input < account.inputs.size() ? grouped(account.inputs[input].definitions[index_of(Kind::location)]) : "-";
        text += fmt::format(row, account.labels[input], width, locations, grouped(events), when(span.first),
                            when(span.last), bar(span, all));
    }
    return text;
}

std::string unification(const Account& account) {
    constexpr std::string_view row = "  {:<22} {:>11} {:>11}\n";
    std::string text = "Definitions:\n" + fmt::format(row, "", "in", "unified");
    for (std::size_t index = 0; index < all_kinds; ++index) {
        const auto kind = static_cast<Kind>(index);
        if (account.unified[index] != 0) {
            std::string name = plural_name(kind);
            std::replace(name.begin(), name.end(), '_', ' ');
            text += fmt::format(row, name, grouped(account.definitions_in(kind)), grouped(account.unified[index]));
        }
    }
    return text + fmt::format("  Matched inexactly: {}, {}\n", counted(account.region_matches, "region"),
                              counted(account.host_matches, "host"));
}

std::string loads(const Account& account) {
    std::string text = "Load:\n";
    for (std::size_t rank = 0; rank < account.ranks.size(); ++rank) {
        text += fmt::format("  rank {}: {}, {}\n", rank, counted(account.ranks[rank].locations, "location"),
                            format_bytes(account.ranks[rank].bytes));
    }
    return text;
}

} // namespace

std::string dry_run_text(const Account& account, const Job& job) {
    std::string text = time_axis(account) + unification(account) + loads(account);
    for (const Output& output : job.outputs) {
        const bool has_steps = !job.steps.empty() || !output.steps.empty();
        const char* remark = has_steps         ? ", before the operators"
                             : job.link_events ? ", linked where that is possible"
                                               : "";
        text += output.kind != Output::Kind::archive
                    ? fmt::format("Would write {}\n", output.path)
                    : fmt::format("Would write {}: about {} of events{}\n", output.path,
                                  format_bytes(account.bytes_in()), remark);
    }
    return text + "Dry run: nothing was written.\n";
}

} // namespace froom::pipeline
