// The global definitions and the anchor, through libotf2.

#include "libotf2.hpp"
#include "run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace benchmark {
namespace {

constexpr std::uint32_t ranks_per_node = 128;
constexpr std::uint32_t functions_per_file = 50;

/// Letters, since names that differ only in digits could pass for one function in two builds.
std::string word(std::uint64_t number) {
    std::string letters;
    do {
        letters += static_cast<char>('a' + number % 26);
        number /= 26;
    } while (number != 0);
    return letters;
}

class GlobalDefinitions {
public:
    GlobalDefinitions(const Run& run, OTF2_GlobalDefWriter* writer) : run_(run), writer_(writer) {}

    void write() {
        check(OTF2_GlobalDefWriter_WriteClockProperties(writer_, run_.rate, run_.start, run_.length(),
                                                        OTF2_UNDEFINED_TIMESTAMP));
        empty_ = text("");
        check(OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_MPI, text("MPI"), OTF2_PARADIGM_CLASS_PROCESS));
        write_system();
        write_regions();
        write_world();
        write_counters();
    }

private:
    OTF2_StringRef text(const std::string& string) {
        check(OTF2_GlobalDefWriter_WriteString(writer_, strings_, string.c_str()));
        return strings_++;
    }

    void write_system() {
        const OTF2_StringRef cluster = text("cluster");
        const OTF2_StringRef machine = text("machine");
        const OTF2_StringRef node = text("node");
        const OTF2_StringRef thread = text("Master thread");
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, 0, cluster, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE));
        for (std::uint32_t rank = 0; rank < run_.ranks(); ++rank) {
            const std::uint32_t host = 1 + rank / ranks_per_node;
            if (rank % ranks_per_node == 0) {
                check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, host, text(fmt::format("n{:04}", host)), node,
                                                               0));
            }
            check(OTF2_GlobalDefWriter_WriteLocationGroup(writer_, rank, text(fmt::format("MPI Rank {}", rank)),
                                                          OTF2_LOCATION_GROUP_TYPE_PROCESS, host,
                                                          OTF2_UNDEFINED_LOCATION_GROUP));
            check(OTF2_GlobalDefWriter_WriteLocation(writer_, rank, thread, OTF2_LOCATION_TYPE_CPU_THREAD,
                                                     run_.events(rank), rank));
        }
    }

    void write_region(const std::string& name, OTF2_RegionRole role, OTF2_Paradigm paradigm, OTF2_StringRef file,
                      std::uint32_t line) {
        const OTF2_StringRef string = text(name);
        check(OTF2_GlobalDefWriter_WriteRegion(writer_, regions_++, string, string, empty_, role, paradigm,
                                               OTF2_REGION_FLAG_NONE, file, line, line == 0 ? 0 : line + 17));
    }

    /// Each input starts elsewhere in the list, so that a function has another id in each.
    void write_functions(const std::string& scope, std::uint32_t count) {
        OTF2_StringRef file = OTF2_UNDEFINED_STRING;
        for (std::uint32_t done = 0; done < count; ++done) {
            const std::uint32_t function = (done + 37 * run_.index) % count;
            const std::uint32_t place = function % functions_per_file;
            if (done == 0 || place == 0) {
                file = text(fmt::format("/src/{}/{}.cpp", scope, word(function / functions_per_file)));
            }
            write_region(fmt::format("{}::update_{}", scope, word(function)), OTF2_REGION_ROLE_FUNCTION,
                         OTF2_PARADIGM_COMPILER, file, 10 + 20 * place);
        }
    }

    void write_regions() {
        const OTF2_StringRef source = text("/src/main.cpp");
        const OTF2_StringRef mpi = text("mpi.h");
        write_region("main", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, source, 40);
        write_region("step", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, source, 10);
        write_region("MPI_Send", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI, mpi, 0);
        write_region("MPI_Recv", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI, mpi, 0);
        write_region("MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_PARADIGM_MPI, mpi, 0);
        write_functions("solver", run_.regions - fixed_regions - run_.own_regions);
        write_functions("model_" + word(run_.index), run_.own_regions);
    }

    void write_world() {
        std::vector<std::uint64_t> members(run_.ranks());
        std::iota(members.begin(), members.end(), 0);
        OTF2_GroupRef group = 0;
        for (const OTF2_GroupType type : {OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_TYPE_COMM_GROUP}) {
            check(OTF2_GlobalDefWriter_WriteGroup(writer_, group++, empty_, type, OTF2_PARADIGM_MPI,
                                                  OTF2_GROUP_FLAG_NONE, run_.ranks(), members.data()));
        }
        check(OTF2_GlobalDefWriter_WriteComm(writer_, 0, text("MPI_COMM_WORLD"), group - 1, OTF2_UNDEFINED_COMM,
                                             OTF2_COMM_FLAG_NONE));
    }

    void write_counters() {
        const OTF2_StringRef unit = text("#");
        std::array<OTF2_MetricMemberRef, counter_names.size()> members{};
        std::iota(members.begin(), members.end(), 0);
        for (const OTF2_MetricMemberRef member : members) {
            check(OTF2_GlobalDefWriter_WriteMetricMember(writer_, member, text(counter_names.at(member)), empty_,
                                                         OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START,
                                                         OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, unit));
        }
        check(OTF2_GlobalDefWriter_WriteMetricClass(writer_, 0, members.size(), members.data(), OTF2_METRIC_SYNCHRONOUS,
                                                    OTF2_RECORDER_KIND_CPU));
    }

    const Run& run_;
    OTF2_GlobalDefWriter* writer_;
    OTF2_StringRef strings_ = 0;
    OTF2_StringRef empty_ = 0;
    OTF2_RegionRef regions_ = 0;
};

} // namespace

Run::Run(const Shape& shape, std::uint32_t input)
    : index(input), regions(shape.regions), own_regions(static_cast<std::uint32_t>(shape.regions * shape.own_regions)),
      steps(std::max<std::uint64_t>(shape.events / events_per_step, 1)), calls(shape.locations) {
    const auto weight = [&](std::uint32_t rank) { return std::pow(rank + 1, -shape.skew); };
    double total = 0;
    for (std::uint32_t rank = 0; rank < ranks(); ++rank) {
        total += weight(rank);
    }
    for (std::uint32_t rank = 0; rank < ranks(); ++rank) {
        const double share = weight(rank) * ranks() / total;
        calls[rank] = std::max<std::uint64_t>(static_cast<std::uint64_t>(std::lround(share * calls_per_step)), 1);
    }
    period = 5000 * *std::max_element(calls.begin(), calls.end());
    start = 7'400'000'000'000'000 + input * (length() + period);
    rate = 2'400'000'000 + std::uint64_t{input % 5} * 3100;
    // The longest records are the group of all ranks and the table of all regions, at up to nine bytes an entry.
    definition_chunk_size =
        std::max(OTF2_CHUNK_SIZE_MIN, std::bit_ceil(std::uint64_t{10} * std::max(ranks(), regions)));
}

void write_archive(const Run& run, const std::string& folder) {
    auto archive = create_archive(folder, run.definition_chunk_size);
    check(OTF2_Archive_SetCreator(archive.get(), "froom-generate"));
    check(OTF2_Archive_SetBoolProperty(archive.get(), "OTF2::MPI_COMMUNICATION_COMPLETE", true, false));
    GlobalDefinitions(run, check(OTF2_Archive_GetGlobalDefWriter(archive.get()))).write();
    check(OTF2_Archive_Close(archive.release()));
    for (std::uint32_t rank = 0; rank < run.ranks(); ++rank) {
        write_location_files(run, rank, fmt::format("{}/traces/{}", folder, rank));
    }
}

} // namespace benchmark
