#pragma once

#include "support/program.hpp"
#include "support/sample.hpp"

namespace froom::test {

/// For tests that merge samples. They become the inputs "a", "b", "c" and so on.
class Merging : public testing::Test {
protected:
    /// Writes the inputs, and returns the arguments that merge them.
    std::vector<std::string> command(const std::vector<Sample>& inputs, const std::vector<std::string>& options = {}) {
        const Scratch& folder = *rounds_.emplace_back(std::make_unique<Scratch>());
        output = folder / "merged";
        std::vector<std::string> arguments{"merge", "-o", output, "--no-sync"};
        for (std::size_t at = 0; at < inputs.size(); ++at) {
            inputs[at].write(arguments.emplace_back(folder / std::string(1, static_cast<char>('a' + at))));
        }
        arguments.insert(arguments.end(), options.begin(), options.end());
        return arguments;
    }

    Sample merge(const std::vector<Sample>& inputs, const std::vector<std::string>& options = {}, int ranks = 0) {
        outcome = succeed(command(inputs, options), ranks);
        return Sample::read(output);
    }

    /// Of the latest merge.
    std::string output;
    Outcome outcome;

private:
    std::vector<std::unique_ptr<Scratch>> rounds_;
};

/// Ranks on one host, each of which calls main.
inline Sample simple_run(std::size_t ranks = 1, std::string_view host = "n01", Ticks start = 100, Ticks end = 200) {
    Sample run;
    run.add_ranks(ranks, host);
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        run.on(rank).call(start, end, "main");
    }
    return run;
}

} // namespace froom::test
