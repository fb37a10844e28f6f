#include "sources/companions.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>

namespace froom::sources {

std::optional<std::uint16_t> tau_node_of(const std::string& path) {
    static const RE2 pattern(R"((?:^|/)tautrace\.(\d+)\.\d+\.\d+\.trc(?:\.\w+)?$)", RE2::Latin1);
    std::uint16_t node = 0;
    return RE2::PartialMatch(path, pattern, &node) ? std::optional(node) : std::nullopt;
}

std::vector<std::string> companions_of(const std::string& trace) {
    std::filesystem::path path(trace);
    const std::string inner = path.stem().extension();
    const std::string packing = inner == ".prv" || inner == ".trc" ? path.extension() : "";
    const std::string stem = (packing.empty() ? path : path.replace_extension()).replace_extension();
    const auto node = tau_node_of(trace);
    // tau_merge calls its result tau.edf, whatever the trace is called.
    const std::string shared = path.replace_filename(node ? fmt::format("events.{}.edf", *node) : "tau.edf");
    std::vector<std::string> paths{node ? shared : stem + ".edf", shared, stem + ".pcf", stem + ".row"};
    for (std::size_t at = 0, plain = paths.size(); at < plain && !packing.empty(); ++at) {
        paths.push_back(paths[at] + packing);
    }
    return paths;
}

std::string find_companion(const std::string& trace, std::string_view ending) {
    for (const std::filesystem::path path : companions_of(trace)) {
        if (std::error_code error; (path.extension() == ending || path.stem().extension() == ending) &&
                                   std::filesystem::is_regular_file(path, error)) {
            return path;
        }
    }
    return "";
}

} // namespace froom::sources
