#include "sinks/skeleton/statements.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

namespace froom::sinks::skeleton {
namespace {

using analysis::loops::CallName;
using analysis::loops::LoggedCall;

struct Collective {
    std::string_view name;
    /// Those before the communicator.
    std::string_view arguments;
};

constexpr std::string_view reduction = "a.out, a.in, a.bytes, MPI_BYTE, MPI_BOR, ";
constexpr std::string_view among_all = "a.out, a.bytes, MPI_BYTE, a.in, a.bytes, MPI_BYTE, ";
constexpr std::string_view with_root = "a.out, a.bytes, MPI_BYTE, a.in, a.bytes, MPI_BYTE, a.root, ";
constexpr std::string_view by_pairs = "a.out, a.counts, a.places, MPI_BYTE, a.in, a.counts_in, a.places_in, MPI_BYTE, ";

/// By OTF2_CollectiveOp.
constexpr std::array<Collective, 17> collective_calls{{
    {"Barrier", ""},
    {"Bcast", "a.in, a.bytes, MPI_BYTE, a.root, "},
    {"Gather", with_root},
    {"Gatherv", "a.out, a.bytes, MPI_BYTE, a.in, a.counts, a.places, MPI_BYTE, a.root, "},
    {"Scatter", with_root},
    {"Scatterv", "a.out, a.counts, a.places, MPI_BYTE, a.in, a.bytes, MPI_BYTE, a.root, "},
    {"Allgather", among_all},
    {"Allgatherv", "a.out, a.bytes, MPI_BYTE, a.in, a.counts, a.places, MPI_BYTE, "},
    {"Alltoall", among_all},
    {"Alltoallv", by_pairs},
    {"Alltoallv", by_pairs},
    {"Allreduce", reduction},
    {"Reduce", "a.out, a.in, a.bytes, MPI_BYTE, MPI_BOR, a.root, "},
    {"Reduce_scatter", "a.out, a.in, a.counts, MPI_BYTE, MPI_BOR, "},
    {"Scan", reduction},
    {"Exscan", reduction},
    {"Reduce_scatter_block", reduction},
}};

std::string mpi_call(std::string_view name, std::string_view arguments, bool is_request, std::string_view status = "") {
    return is_request ? fmt::format("MPI_I{}({}a.comm, a.request);", lower_case(name), arguments)
                      : fmt::format("MPI_{}({}a.comm{});", name, arguments, status);
}

std::string communication(const LoggedCall& call, std::string_view name) {
    constexpr std::string_view sending = "a.out, a.send_bytes, MPI_BYTE, a.to, a.send_tag, ";
    constexpr std::string_view receiving = "a.in, a.bytes, MPI_BYTE, a.from, a.tag, ";
    constexpr std::string_view no_status = ", MPI_STATUS_IGNORE";
    if (call.is_collective) {
        return mpi_call(collective_calls.at(call.op).name, collective_calls.at(call.op).arguments, call.is_request);
    }
    if ((call.sends && call.receives) || name.starts_with("Sendrecv")) {
        return mpi_call("Sendrecv", fmt::format("{}{}", sending, receiving), false, no_status);
    }
    // A call without a peer is known only by its name.
    const bool is_request = call.communicates() ? call.is_request : name.starts_with('I');
    const std::string plain = lower_case(name.substr(name.starts_with('I') ? 1 : 0));
    if (call.sends || (!call.receives && plain.size() <= 5 && plain.ends_with("send"))) {
        // A ready send relies on timing, so it becomes a standard one.
        return mpi_call(plain == "ssend" ? "Ssend" : (plain == "bsend" ? "Bsend" : "Send"), sending, is_request);
    }
    if (call.receives || plain == "recv") {
        return mpi_call("Recv", receiving, is_request, no_status);
    }
    if (plain == "probe") {
        return mpi_call(name, "a.from, a.tag, ", false, is_request ? ", &done, MPI_STATUS_IGNORE" : no_status);
    }
    return "";
}

std::string completion(std::string_view name, std::size_t count) {
    const auto with = [&](std::string_view text) {
        return fmt::format(fmt::runtime(text), "MPI_" + std::string(name));
    };
    if (name == "Wait" && count <= 1) {
        return with("{}(ready(), MPI_STATUS_IGNORE);");
    }
    if (name == "Waitany" && count <= 1) {
        return with("{}(1, ready(), &i, MPI_STATUS_IGNORE);");
    }
    if (name == "Test") {
        return with("for (ready(), i = 0; i < a.n || i == 0; i += done != 0) {}(&due[i], &done, MPI_STATUS_IGNORE);");
    }
    if (name == "Testall") {
        return with("for (ready(), done = 0; !done;) {}(a.n, due, &done, MPI_STATUSES_IGNORE);");
    }
    if (name == "Testany") {
        return with(
            "for (ready(), done = 0; !done || i != MPI_UNDEFINED;) {}(a.n, due, &i, &done, MPI_STATUS_IGNORE);");
    }
    if (name == "Testsome" || name == "Waitsome") {
        return with("for (ready(), i = 0; i != MPI_UNDEFINED;) {}(a.n, due, &i, indices, MPI_STATUSES_IGNORE);");
    }
    return count != 0 || name == "Waitall" ? fmt::format("{}(a.n, ready(), MPI_STATUSES_IGNORE);", "MPI_Waitall") : "";
}

} // namespace

std::string statement_of(const LoggedCall& call, const CallName& name, std::size_t completions) {
    const std::string_view known = name.text.starts_with("MPI_") ? name.brief() : "";
    const std::string first = communication(call, known);
    const std::string second = completion(known, completions);
    return first.empty() || second.empty() ? first + second : fmt::format("{{ {} {} }}", first, second);
}

bool counts_for_each(OTF2_CollectiveOp op) {
    const std::string_view arguments = collective_calls.at(op).arguments;
    return arguments == among_all || arguments == with_root || op == OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK;
}

} // namespace froom::sinks::skeleton
