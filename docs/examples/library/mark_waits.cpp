// Merges archives, and wraps each MPI call that lasts at least a threshold in a region "long wait".
//
//     mpirun -n 4 mark-waits MICROSECONDS OUTPUT INPUT...

#include <froom/froom.hpp>

#include <iostream>

namespace {

class MarkWaits : public froom::transform::Handler {
public:
    explicit MarkWaits(double ticks) : threshold_(ticks) {}

    void on_event(froom::transform::Event& event, froom::transform::Output& output) override {
        held_.push_back(event);
        if (event.region().starts_with("MPI_")) {
            depth_ += event.type() == "Enter" ? 1 : 0;
            depth_ -= event.type() == "Leave" && depth_ > 0 ? 1 : 0;
        }
        if (depth_ > 0) {
            return; // How long the call takes is known only at its Leave.
        }
        const std::uint64_t start = held_.front().time();
        const bool is_long = held_.size() > 1 && static_cast<double>(event.time() - start) >= threshold_;
        if (is_long) {
            output.enter(start, "long wait");
        }
        release(output);
        if (is_long) {
            output.leave(event.time(), "long wait");
        }
    }

    void on_end(froom::transform::Output& output) override { release(output); }

private:
    void release(froom::transform::Output& output) {
        for (const auto& event : held_) {
            output.emit(event);
        }
        held_.clear();
    }

    double threshold_;
    int depth_ = 0;
    std::vector<froom::transform::Event> held_;
};

froom::Job job_for(const std::vector<std::string>& arguments) {
    if (arguments.size() < 3) {
        throw froom::UsageError("usage: mark-waits MICROSECONDS OUTPUT INPUT...");
    }
    const double seconds = std::stod(arguments[0]) / 1e6;
    const auto start = [seconds](const froom::transform::Location& location) {
        return std::make_unique<MarkWaits>(seconds * static_cast<double>(location.ticks_per_second));
    };

    froom::Job job;
    job.outputs.push_back({.path = arguments[1]});
    for (std::size_t at = 2; at < arguments.size(); ++at) {
        job.inputs.push_back(froom::parse_input(arguments[at]));
    }
    job.align = "start";
    job.steps.emplace_back(froom::Transform{.name = "mark waits", .start = start});
    return job;
}

int run_on(MPI_Comm communicator, const std::vector<std::string>& arguments) {
    const froom::Ranks ranks(communicator);
    try {
        std::cout << froom::run(ranks, job_for(arguments)).text;
        return 0;
    } catch (const std::exception& error) {
        if (ranks.is_root()) {
            std::cerr << "mark-waits: " << error.what() << '\n';
        }
        return 1;
    }
}

} // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);

    // Any communicator will do. Here the even ranks merge, and the odd ones are free for other work.
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    const int status = rank % 2 == 0 ? run_on(half, {argv + 1, argv + argc}) : 0;

    MPI_Comm_free(&half);
    MPI_Finalize();
    return status;
}
