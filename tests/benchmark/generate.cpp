// froom-generate writes the benchmark's inputs, and prints how many events or values they hold.

#include "run.hpp"
#include "text_logs.hpp"

#include <boost/program_options.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>

namespace benchmark {
namespace {

namespace options = boost::program_options;

constexpr const char* usage = R"(Usage: froom-generate KIND PATH [options]

These kinds are archives like Score-P's, written as PATH/run0, PATH/run1, ...:
  deep    2 inputs x 16 locations x 2,000,000 events, 200 regions
  wide    4 inputs x 1,024 locations x 10,000 events, 2,000 regions
  many    1,000 inputs x 1 location x 2,000 events, 5,000 regions each, 90% of them common
  vast    2 inputs x 32,768 locations x 200 events, 100 regions
These are one file:
  chrome  Chrome trace JSON with 1,200,000 events
  csv     a table of 12,000,000 metric values

Options)";

struct Request {
    std::string kind;
    std::string path;
    double events = 1;
    double locations = 1;
    double inputs = 1;
    double skew = 0;
};

template <class Count>
Count scaled(Count count, double factor) {
    return static_cast<Count>(std::max(static_cast<double>(count) * factor + 0.5, 1.0));
}

std::uint64_t write_archives(Shape shape, const Request& request) {
    shape.inputs = scaled(shape.inputs, request.inputs);
    shape.locations = scaled(shape.locations, request.locations);
    shape.events = scaled(shape.events, request.events);
    shape.skew = request.skew;
    std::uint64_t events = 0;
    for (std::uint32_t input = 0; input < shape.inputs; ++input) {
        const Run run(shape, input);
        write_archive(run, fmt::format("{}/run{}", request.path, input));
        for (std::uint32_t rank = 0; rank < run.ranks(); ++rank) {
            events += run.events(rank);
        }
    }
    return events;
}

std::uint64_t generate(const Request& request) {
    if (std::filesystem::exists(request.path)) {
        throw std::runtime_error(request.path + " exists.");
    }
    if (request.kind == "chrome") {
        return write_chrome_trace(request.path, scaled<std::uint64_t>(1'200'000, request.events));
    }
    if (request.kind == "csv") {
        return write_metric_table(request.path, scaled<std::uint64_t>(12'000'000, request.events));
    }
    const std::map<std::string, Shape> shapes{
        {"deep", {.inputs = 2, .locations = 16, .events = 2'000'000, .regions = 200}},
        {"wide", {.inputs = 4, .locations = 1024, .events = 10'000, .regions = 2000}},
        {"many", {.inputs = 1000, .locations = 1, .events = 2000, .regions = 5000, .own_regions = 0.1}},
        {"vast", {.inputs = 2, .locations = 32'768, .events = 200, .regions = 100}},
    };
    if (!shapes.contains(request.kind)) {
        throw std::runtime_error("there is no kind '" + request.kind + "'; see --help.");
    }
    return write_archives(shapes.at(request.kind), request);
}

} // namespace
} // namespace benchmark

int main(int argc, char** argv) try {
    using namespace benchmark;
    Request request;
    options::options_description named(usage);
    auto add = named.add_options();
    add("events", options::value(&request.events)->value_name("FACTOR"), "scale the events of a location or file");
    add("locations", options::value(&request.locations)->value_name("FACTOR"), "scale the locations of an input");
    add("inputs", options::value(&request.inputs)->value_name("FACTOR"), "scale the number of inputs");
    add("skew", options::value(&request.skew)->value_name("S"), "location i computes in proportion to 1 / (i + 1)^S");
    add("help", "show this text");
    options::options_description all;
    all.add(named).add_options()("kind", options::value(&request.kind))("path", options::value(&request.path));
    options::positional_options_description places;
    places.add("kind", 1).add("path", 1);

    options::variables_map given;
    options::store(options::command_line_parser(argc, argv).options(all).positional(places).run(), given);
    options::notify(given);
    if (given.count("help") != 0 || request.path.empty()) {
        std::cout << named;
        return given.count("help") != 0 ? 0 : 2;
    }
    std::cout << generate(request) << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << "froom-generate: " << error.what() << '\n';
    return 1;
}
