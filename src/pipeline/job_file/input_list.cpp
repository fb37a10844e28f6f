#include "froom/froom.hpp"

#include "io/file.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "pipeline/engine/locate.hpp"
#include "pipeline/engine/ranks.hpp"

#include <filesystem>

namespace froom {
namespace {

bool is_present(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

std::vector<std::pair<std::string, std::string>> parse_list(const std::string& path) {
    constexpr std::uint64_t size_limit = 256U << 20U;
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const std::string content = io::read_file(path == "-" ? "/dev/stdin" : path, size_limit);
    if (content.find('\0') != std::string::npos) {
        fail("{} is not a list of inputs in UTF-8; if it is UTF-16, save it again as UTF-8.", path);
    }
    std::vector<std::pair<std::string, std::string>> inputs;
    std::string_view rest = content;
    rest.remove_prefix(rest.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    while (!rest.empty()) {
        const std::string_view whole = rest.substr(0, rest.find_first_of("\r\n"));
        rest.remove_prefix(std::min(rest.size(), whole.size() + 1));
        std::string_view line = trimmed(whole);
        if (line.empty() || (line.starts_with('#') && !is_present(std::string(line)))) {
            continue;
        }
        if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) {
            line = line.substr(1, line.size() - 2);
        }
        const Input input = parse_input(std::string(line != whole && is_present(std::string(whole)) ? whole : line));
        inputs.emplace_back(input.path, input.label);
        pipeline::check_input_count(inputs.size());
    }
    if (inputs.empty()) {
        fail("{} lists no inputs.", path);
    }
    return inputs;
}

} // namespace

Input parse_input(const std::string& argument) {
    const std::size_t sign = argument.find('=');
    const bool labelled = sign != std::string::npos && sign != 0 && argument.rfind('/', sign) == std::string::npos;
    if (!labelled || is_present(argument)) {
        return {.path = argument};
    }
    return {.path = argument.substr(sign + 1), .label = argument.substr(0, sign)};
}

std::vector<Input> read_input_list(const Ranks& ranks, const std::string& path) {
    parallel::World& world = world_of(ranks);
    std::vector<Input> inputs;
    world.together([&] {
        for (auto& [input, label] :
             world.broadcast(world.is_root() ? parse_list(path) : decltype(parse_list(path))())) {
            inputs.push_back({.path = std::move(input), .label = std::move(label)});
        }
    });
    return inputs;
}

} // namespace froom
