#include "sources/nsight/nsight_source.hpp"

#include "sources/nsight/readers.hpp"
#include "sources/text_input.hpp"

#include <re2/re2.h>

#include <filesystem>

namespace froom::sources {
namespace nsight {
namespace {

constexpr std::string_view report_signature = "NVIDIA Tegra Profiler Report";

std::string shell_word(std::string path) {
    if (RE2::FullMatch(path, R"([\w@%+=:,./-]+)")) {
        return path;
    }
    RE2::GlobalReplace(&path, "'", R"('\\'')");
    return "'" + path + "'";
}

void read_library_calls(Capture& capture) {
    static constexpr std::array<std::pair<const char*, std::string_view>, 6> tables{{
        {"OSRT_API", "OS runtime"},
        {"CUBLAS_EVENTS", "cuBLAS"},
        {"CUDNN_EVENTS", "cuDNN"},
        {"CUPTI_ACTIVITY_KIND_OPENACC_DATA", "OpenACC"},
        {"CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", "OpenACC"},
        {"CUPTI_ACTIVITY_KIND_OPENACC_OTHER", "OpenACC"},
    }};
    for (const auto& table : tables) {
        capture.database.scan(table.first, {"start", "end", "globalTid", "nameId"}, [&](const Row& row) {
            if (const auto call = capture.timed(row)) {
                capture.log.slice(capture.thread(call->global_id), capture.region(row.integer(3), table.second),
                                  call->start, call->end);
            }
        });
    }
}

} // namespace
} // namespace nsight

bool is_nsight_file(std::string_view head) {
    return head.starts_with("SQLite format 3") || head.starts_with(nsight::report_signature);
}

bool is_nsight_log(const std::string& path, std::string_view head) {
    const auto is_export = [](const std::filesystem::path& file) {
        return file.filename().string().find(".sqlite") != std::string::npos;
    };
    if (!head.starts_with(nsight::report_signature)) {
        // The schema may lie anywhere in the file, so the name must do where the head has none of it.
        const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
        return has("StringIds") || has("globalTid") || (is_export(path) && !has("CREATE TABLE"));
    }
    std::error_code unreadable;
    const std::filesystem::directory_iterator beside(std::filesystem::absolute(path).parent_path(), unreadable);
    return std::none_of(begin(beside), end(beside), is_export);
}

Trace read_nsight_export(const Request& request, Pass& pass) {
    if (read_head(request.path).starts_with(nsight::report_signature)) {
        fail("{} is a report of Nsight Systems, which only that program reads.\n"
             "  `nsys export --type sqlite {}` makes a file that froom-mpi takes.",
             request.path, nsight::shell_word(request.path));
    }
    logs::LogBuilder log(request, pass);
    nsight::Database database(request, log, pass);
    if (!database.has("StringIds")) {
        fail("{} is an SQLite database without a readable table StringIds, so it is no export of Nsight Systems.\n"
             "  `nsys export --type sqlite REPORT.nsys-rep` makes one.",
             request.path);
    }
    nsight::Capture capture(request, database, log);
    // Of calls with equal times, the one that is read first is the caller.
    nsight::NcclSteps nccl;
    nsight::read_nvtx(capture, nccl);
    nsight::read_mpi(capture);
    nsight::read_library_calls(capture);
    nsight::read_cuda(capture, nccl);
    pass.advance(io::file_size(request.path).value_or(0));
    return capture.finish();
}

} // namespace froom::sources
