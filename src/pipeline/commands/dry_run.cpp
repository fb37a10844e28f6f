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

std::string time_axis(const Account& account, const Preview& preview) {
    const Span all = total_of(preview.common.by_input).span;
    const Clock& clock = preview.common.clock;
    std::size_t width = std::string_view("input").size();
    for (const std::string& label : preview.labels) {
        width = std::max(width, label.size());
    }
    std::string text = fmt::format("Time axis: aligned by {}, {} ticks a second, {}{}\n",
                                   account.alignment.empty() ? "raw" : account.alignment, grouped(clock.rate),
                                   format_duration(account.seconds(all.length())),
                                   clock.realtime ? " from " + format_date(*clock.realtime) : "");
    constexpr std::string_view row = "  {:<{}}  {:>9}  {:>13}  {:>10}  {:>10}  {}\n";
    text += fmt::format(row, "input", width, "locations", "events", "start", "end", "");
    for (std::size_t input = 0; input < preview.labels.size(); ++input) {
        const auto& [events, span] = preview.common.by_input[input];
        const auto when = [&, empty = span.empty()](Ticks time) {
            return empty ? "-" : format_duration(account.seconds(time - all.first));
        };
        text += fmt::format(row, preview.labels[input], width, grouped(preview.locations_by_input[input]),
                            grouped(events), when(span.first), when(span.last), bar(span, all));
    }
    return text;
}

std::string unification(const Account& account, const Written& result) {
    constexpr std::string_view row = "  {:<22} {:>11} {:>11}{}\n";
    const auto after_steps = [&](const std::string& cell) {
        return account.has_steps ? fmt::format(" {:>11}", cell) : "";
    };
    std::string text = "Definitions:\n" + fmt::format(row, "", "in", "unified", after_steps("out"));
    for (std::size_t index = 0; index < all_kinds; ++index) {
        const auto kind = static_cast<Kind>(index);
        if (account.unified[index] != 0 || result.definitions[index] != 0) {
            std::string name = plural_name(kind);
            std::replace(name.begin(), name.end(), '_', ' ');
            text += fmt::format(row, name, grouped(account.definitions_in(kind)), grouped(account.unified[index]),
                                after_steps(grouped(result.definitions[index])));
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

std::string contents_of(const Written& trace) {
    return fmt::format("{}, {}, {}", counted(trace.locations, "location"),
                       counted(total_of(trace.by_input).events, "event"),
                       counted(trace.definitions[index_of(Kind::region)], "region"));
}

std::string kept_texts(const Preview& preview) {
    std::string text = preview.kept_texts.empty() ? "" : "Texts that anonymising leaves readable:\n";
    for (const std::string& kept : preview.kept_texts) {
        text += fmt::format("  {}\n", json_text(kept));
    }
    return text;
}

} // namespace

std::string dry_run_text(const Account& account, const Job& job, const Preview& preview) {
    std::string text =
        time_axis(account, preview) + unification(account, preview.common) + loads(account) + kept_texts(preview);
    for (std::size_t at = 0; at < job.outputs.size(); ++at) {
        const Output& output = job.outputs[at];
        const Written& own = preview.outputs[at];
        text += output.kind != Output::Kind::archive
                    ? fmt::format("Would write {} from {}\n", output.path, contents_of(own))
                    : fmt::format("Would write {}: about {} of events{}; {}\n", output.path, format_bytes(own.bytes),
                                  job.link_events ? ", linked where that is possible" : "", contents_of(own));
    }
    return text + "Dry run: nothing was written.\n";
}

} // namespace froom::pipeline
