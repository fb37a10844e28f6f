#include "command.hpp"

#include <memory>

namespace froom::app {
namespace {

/// The values of the operators' flags.
struct OperatorFlags {
    std::vector<std::string> connect;
    std::string connect_key;
    Cut cut;
    Select select;
    std::vector<std::string> keep_ranks;
    Filter filter;
    std::vector<std::string> rename;
    bool anonymize = false;
    std::string anonymize_map;
};

/// An empty value, as from a variable that is not set, would quietly turn an operator off.
auto* filled(std::string& value, const char* name, const std::string& flag) {
    return po::value(&value)->value_name(name)->notifier([flag](const std::string& given) {
        if (given.empty()) {
            throw UsageError(flag + " has an empty value.");
        }
    });
}

auto* repeatable(std::vector<std::string>& values, const char* name) {
    return po::value(&values)->value_name(name)->composing();
}

/// The regular expression ends at the first `=` that no backslash escapes.
Rename parse_rename(const std::string& text) {
    const std::size_t colon = text.find(':');
    for (std::size_t at = colon; colon != std::string::npos && at < text.size(); ++at) {
        if (text[at] == '\\') {
            ++at;
        } else if (text[at] == '=') {
            return {text.substr(0, colon), text.substr(colon + 1, at - colon - 1), text.substr(at + 1)};
        }
    }
    throw UsageError("--rename takes KIND:REGEX=TEXT, such as 'regions:_v[0-9]+$=', not '" + text + "'.");
}

void add_steps(OperatorFlags flags, std::vector<Step>& steps) {
    if (flags.connect.empty() && !flags.connect_key.empty()) {
        throw UsageError("--connect-key needs --connect SEND_REGION=RECV_REGION.");
    }
    for (const std::string& regions : flags.connect) {
        const auto [send, receive] = split_assignment(regions, "--connect", "SEND_REGION=RECV_REGION");
        steps.emplace_back(Connect{send, receive, flags.connect_key});
    }
    if (!flags.cut.from.empty() || !flags.cut.to.empty()) {
        steps.emplace_back(flags.cut);
    }
    Select& select = flags.select;
    for (const std::string& ranks : flags.keep_ranks) {
        if (ranks.empty()) {
            throw UsageError("--keep-ranks has an empty value.");
        }
        select.keep_ranks += (select.keep_ranks.empty() ? "" : ",") + ranks;
    }
    if (!select.keep_locations.empty() || !select.drop_locations.empty() || !select.keep_ranks.empty()) {
        steps.emplace_back(select);
    }
    if (const Filter& filter = flags.filter; !filter.drop_regions.empty() || !filter.file.empty() ||
                                             !filter.min_duration.empty() || !filter.drop_records.empty()) {
        steps.emplace_back(filter);
    }
    for (const std::string& rename : flags.rename) {
        steps.emplace_back(parse_rename(rename));
    }
    if (flags.anonymize || !flags.anonymize_map.empty()) {
        steps.emplace_back(Anonymize{flags.anonymize_map});
    }
}

} // namespace

OperatorOptions operator_options() {
    const auto flags = std::make_shared<OperatorFlags>();
    po::options_description options = option_group("Operators, in the order in which they apply");
    const auto add = [&](const char* flag, const po::value_semantic* value, const char* help) {
        options.add_options()(flag, value, help);
    };
    const auto add_one = [&](const char* flag, std::string& value, const char* name, const char* help) {
        add(flag, filled(value, name, std::string("--") + flag), help);
    };
    add("connect", repeatable(flags->connect, "SEND=RECV"), "turn the calls of two regions into messages");
    add_one("connect-key", flags->connect_key, "ATTRIBUTE", "pair only calls that agree in this attribute");
    add_one("from", flags->cut.from, "TIME", "keep what follows this time since the start: 1.5s, 20%");
    add_one("to", flags->cut.to, "TIME", "keep what precedes this time since the start");
    add("keep-locations", repeatable(flags->select.keep_locations, "GLOB"),
        "keep the locations whose LABEL/GROUP/LOCATION matches");
    add("keep-ranks", repeatable(flags->keep_ranks, "LIST"), "keep these merged MPI ranks: 0-15,32");
    add("drop-locations", repeatable(flags->select.drop_locations, "GLOB"), "drop the locations that match");
    add("drop-regions", repeatable(flags->filter.drop_regions, "GLOB"), "drop the calls of these regions");
    add_one("filter", flags->filter.file, "FILE", "drop the regions that a Score-P filter file excludes");
    add_one("min-duration", flags->filter.min_duration, "TIME", "drop shorter calls: 10us");
    add("drop-records", repeatable(flags->filter.drop_records, "KINDS"),
        "drop any of metrics, io, mpi, messages, collectives, rma, threads, tasks, locks, regions, samples, "
        "parameters, program, measurement, attributes, markers");
    add("rename", repeatable(flags->rename, "KIND:REGEX=TEXT"),
        "rename regions, hosts, processes, locations or metrics");
    add("anonymize", po::bool_switch(&flags->anonymize), "replace the names that give a site or a code away");
    add_one("anonymize-map", flags->anonymize_map, "FILE", "anonymize, and keep the aliases in this file");
    return {options, [flags](Job& job) { add_steps(*flags, job.steps); }};
}

} // namespace froom::app
