// A caller as it could be written for release 1.0. It must build and work with every later 1.x, so never change it.
// It fills each struct by position, and uses each function. Arguments: PIPELINE_FILE ARCHIVE LIST OUTPUT_FOLDER.

#include <froom/froom.hpp>
#include <froom/pipeline_file.hpp>

#include <iostream>

namespace {

struct Renamer : froom::transform::Handler {
    void on_event(froom::transform::Event& event, froom::transform::Output& output) override {
        if (event.type() == "Enter" || event.type() == "Leave") {
            event.set_region(std::string(event.region()) + "!");
        } else if (std::holds_alternative<std::uint64_t>(event.get("msg_length"))) {
            event.set("msg_length", std::uint64_t{1});
        }
        event.set_time(last = event.time());
        output.emit(event);
    }

    void on_end(froom::transform::Output& output) override {
        output.enter(last, "end");
        output.leave(last, "end");
    }

    std::uint64_t last = 0;
};

/// What pipeline_1_0.toml says.
froom::Job job_by_position() {
    using namespace froom;
    return {{Input{"/in", "one", "2026-01-02 03:04:05", "1ms", {Cut{"1%", "99%"}}}},
            {MetricInput{"/power.csv", "n01"}},
            {Select{{"keep*"}, {"drop*"}, "0-3"}, Filter{{"std::*"}, "/rules", "1us", {"io"}},
             Rename{"region", "a", "b"}, Connect{"put", "get", "id"}},
            {Output{"/out", Output::Kind::archive, {Anonymize{"/aliases.json"}}, {}},
             Output{"/table.h5", Output::Kind::data, {}, {"messages"}}, Output{"/page", Output::Kind::report, {}, {}}},
            Matching::exact,
            Worlds::joined,
            "start",
            {{"two", "2026-02-03 04:05:06"}},
            {{"two", "-2s"}},
            "UTC",
            SourceOptions{"ms", "dmy", "2025", "comma", "latin1", "when", {"when,a"}, {"2"}},
            Reader::libotf2,
            true,
            false,
            true,
            false,
            false,
            false,
            true,
            "/summary.json"};
}

} // namespace

int main(int /*count*/, char** arguments) {
    const froom::Ranks ranks = froom::Ranks::launched();
    const std::string out = arguments[4];
    if (froom::pipeline_text(job_by_position()) != froom::pipeline_text(froom::read_pipeline(ranks, arguments[1]))) {
        std::cerr << "the job differs from the file:\n" << froom::pipeline_text(job_by_position());
        return 1;
    }

    froom::Job job{.inputs = froom::read_input_list(ranks, arguments[3]), .outputs = {{.path = out + "/merged"}}};
    job.inputs.push_back(froom::parse_input(std::string("second=") + arguments[2]));
    job.steps.emplace_back(
        froom::Transform{"rename", [](const froom::transform::Location&) { return std::make_unique<Renamer>(); }});
    const auto [text, incomplete] = froom::run(ranks, job);

    const froom::Job extraction{.inputs = {{out + "/merged"}},
                                .outputs = {{out + "/page", froom::Output::Kind::report}}};
    std::cout << froom::version() << '\n'
              << text << froom::extract(ranks, extraction).text << froom::describe(ranks, extraction, false).text
              << froom::verify(ranks, out + "/merged", false, true).text;
    try {
        froom::request_stop();
        froom::run(froom::Ranks(), job);
    } catch (const froom::Error& error) {
        std::cout << error.what() << '\n';
    }
    return incomplete || !ranks.is_root() ? 1 : 0;
}
