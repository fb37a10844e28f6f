// Slurm's acct_gather_profile/hdf5 plugin writes /NODE/TABLE, and sh5util gathers those as
// /Steps/STEP/Nodes/NODE/TABLE. A table is a list of compound rows, and that of a task is called Tasks/NUMBER.

#include "io/hdf5.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "sources/metrics/readers.hpp"
#include "sources/text_input.hpp"

#include <re2/re2.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <map>

namespace froom::sources::metrics {
namespace {

constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";
constexpr std::uint64_t largest_compressed_profile = std::uint64_t{1} << 30U;

using io::Hdf5Id;

Quantity slurm_quantity(const std::string& name, OTF2_Type type) {
    struct Known {
        std::string_view ending;
        const char* unit;
        OTF2_MetricMode mode;
        const char* description;
    };
    constexpr OTF2_MetricMode level = OTF2_METRIC_ABSOLUTE_POINT;
    constexpr OTF2_MetricMode amount = OTF2_METRIC_ACCUMULATED_LAST;
    constexpr std::array<Known, 19> columns{{
        {"CPUFrequency", "kHz", level, "Processor frequency"},
        {"CPUTime", "s", amount, "Processor time in the past interval"},
        {"CPUUtilization", "%", OTF2_METRIC_ABSOLUTE_LAST, "Share of one core in the past interval"},
        {"GPUUtilization", "%", level, "GPU load"},
        {"GPUMemMB", "MiB", level, "GPU memory in use"},
        {"RSS", "KiB", level, "Resident memory"},
        {"VMSize", "KiB", level, "Virtual memory"},
        {"Pages", "#", OTF2_METRIC_ACCUMULATED_START, "Page faults"},
        {"ReadMB", "MiB", amount, "Read in the past interval"},
        {"WriteMB", "MiB", amount, "Written in the past interval"},
        {"Reads", "#", amount, "Reads in the past interval"},
        {"Writes", "#", amount, "Writes in the past interval"},
        {"InMB", "MiB", amount, "Received in the past interval"},
        {"OutMB", "MiB", amount, "Sent in the past interval"},
        {"PacketsIn", "#", amount, "Packets received in the past interval"},
        {"PacketsOut", "#", amount, "Packets sent in the past interval"},
        {"Power", "W", level, "Power drawn"},
        {"Energy", "J", level, ""},
        {"", "", level, ""},
    }};
    // The energy plugins put the name of a sensor before that of the column.
    const Known& known =
        *std::find_if(columns.begin(), columns.end(), [&](const Known& row) { return name.ends_with(row.ending); });
    return {name, known.unit, known.mode, type, known.description};
}

/// Files may give the special steps by their numbers, which changed with Slurm 20.11.
std::string name_of_slurm_step(const std::string& step) {
    static const std::map<std::string, const char*> special{{"4294967290", "interactive"},
                                                            {"4294967291", "batch"},
                                                            {"4294967292", "extern"},
                                                            {"4294967294", "batch"},
                                                            {"4294967295", "extern"}};
    return special.contains(step) ? special.at(step) : step;
}

class ProfileReader {
public:
    ProfileReader(const Request& request, Pass& pass)
        : request_(request), pass_(pass), recorder_(request), file_(open()) {}

    Recording read() && {
        static const RE2 merged(R"(Steps/([^/]+)/Nodes/([^/]+)(?:/(.+))?)");
        static const RE2 single(R"(([^/]+)(?:/(.+))?)");
        static const RE2 node_file(R"((\d+)_(\d+|batch|extern|interactive)_.+)");
        std::string job;
        std::string file_step;
        RE2::FullMatch(std::filesystem::path(request_.path).filename().string(), node_file, &job, &file_step);
        std::vector<std::string> nodes;
        for (const std::string& path : object_paths()) {
            std::string step = file_step;
            std::string node;
            std::string table;
            const bool in_steps = RE2::FullMatch(path, merged, &step, &node, &table);
            if (!in_steps && (!RE2::FullMatch(path, single, &node, &table) || node == "Steps")) {
                continue;
            }
            const Hdf5Id object(checked(H5Oopen(file_, path.c_str(), H5P_DEFAULT)));
            if (H5Iget_type(object) == H5I_DATASET) {
                const std::string& world = in_steps || job.empty() ? request_.label : job;
                read_table(object, table, subject_of(node, name_of_slurm_step(step), table, world));
            } else if (table.empty() && (in_steps || H5Aexists(object, "Node Name") > 0)) {
                nodes.push_back(node);
            }
        }
        if (!any_table_) {
            keep_bare_nodes(nodes);
        }
        pass_.advance(io::file_size(request_.path).value_or(0));
        return std::move(recorder_).finish("Slurm HDF5 profile", pass_);
    }

private:
    struct Column {
        std::string name;
        OTF2_Type type;
    };

    template <class Status>
    Status checked(Status status) const {
        if (status < 0) {
            fail("{} is a damaged HDF5 file; its job step may have been killed before Slurm closed it. Leave it out.",
                 request_.path);
        }
        return status;
    }

    [[nodiscard]] hid_t open() const {
        const Hdf5Id access(checked(H5Pcreate(H5P_FILE_ACCESS)));
        std::string start(hdf5_signature.size(), '\0');
        io::File::open(request_.path).read_at(0, start.data(), start.size());
        if (is_hdf5(start)) {
            // Parallel file systems often have no locks, and reading needs none.
            checked(H5Pset_file_locking(access, false, true));
            return checked(H5Fopen(request_.path.c_str(), H5F_ACC_RDONLY, access));
        }
        std::string image;
        TextInput input(request_.path);
        for (std::string_view block; !(block = input.next_block()).empty(); image += block) {
            if (image.size() > largest_compressed_profile) {
                fail("{} unpacks to more than {}, the limit for a compressed profile; unpack it first.", request_.path,
                     format_bytes(largest_compressed_profile));
            }
        }
        checked(H5Pset_fapl_core(access, image.size(), false));
        checked(H5Pset_file_image(access, image.data(), image.size()));
        image = std::string();
        // HDF5 refuses an image under the name of a file that exists.
        return checked(H5Fopen((request_.path + "/image").c_str(), H5F_ACC_RDONLY, access));
    }

    /// Soft and external links are not followed, as they may lead to other files.
    [[nodiscard]] std::vector<std::string> object_paths() const {
        std::vector<std::string> paths;
        const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* list) noexcept -> herr_t {
            try {
                if (link->type == H5L_TYPE_HARD) {
                    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
                }
                return 0;
            } catch (const std::bad_alloc&) {
                return -1;
            }
        };
        checked(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, collect, &paths));
        std::sort(paths.begin(), paths.end(), natural_less);
        return paths;
    }

    static Subject subject_of(const std::string& node, const std::string& step, const std::string& table,
                              const std::string& job) {
        static const RE2 task_table(R"(Tasks/(\d+))");
        Subject subject{node, step.empty() ? "" : "step " + step + " "};
        std::uint64_t task = 0;
        if (!RE2::FullMatch(table, task_table, &task)) {
            subject.part += table;
            return subject;
        }
        subject.part += fmt::format("task {}", task);
        if (step.find_first_not_of("0123456789") == std::string::npos) {
            subject.rank = task;
            subject.world = fmt::format("Slurm {}.{}", job, step);
        }
        return subject;
    }

    std::vector<Column> numeric_columns(hid_t dataset) {
        const Hdf5Id type(checked(H5Dget_type(dataset)));
        std::vector<Column> columns;
        const int count = H5Tget_class(type) == H5T_COMPOUND ? checked(H5Tget_nmembers(type)) : 0;
        for (unsigned member = 0; member < static_cast<unsigned>(count); ++member) {
            const Hdf5Id own(checked(H5Tget_member_type(type, member)));
            const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, member), H5free_memory);
            checked(name ? 0 : -1);
            if (H5Tget_class(own) == H5T_FLOAT) {
                columns.push_back({name.get(), OTF2_TYPE_DOUBLE});
            } else if (H5Tget_class(own) == H5T_INTEGER) {
                const OTF2_Type whole = H5Tget_sign(own) == H5T_SGN_NONE ? OTF2_TYPE_UINT64 : OTF2_TYPE_INT64;
                columns.push_back({name.get(), whole});
            } else {
                count_skipped("columns that hold no numbers, skipped", 1);
            }
        }
        return columns;
    }

    /// Calls `visit(row)`, where a row has the bits of a value for each column.
    template <class Visit>
    void for_each_row(hid_t dataset, const std::vector<Column>& columns, Visit visit) {
        const std::size_t row_bytes = columns.size() * sizeof(std::uint64_t);
        const Hdf5Id row_type(checked(H5Tcreate(H5T_COMPOUND, row_bytes)));
        for (std::size_t at = 0; at < columns.size(); ++at) {
            const hid_t whole = columns[at].type == OTF2_TYPE_UINT64 ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
            checked(H5Tinsert(row_type, columns[at].name.c_str(), at * sizeof(std::uint64_t),
                              columns[at].type == OTF2_TYPE_DOUBLE ? H5T_NATIVE_DOUBLE : whole));
        }
        const Hdf5Id space(checked(H5Dget_space(dataset)));
        hsize_t rows = 0;
        checked(H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_dims(space, &rows, nullptr) : -1);
        // A table may declare rows that were never stored. No compression packs this many into a byte.
        constexpr hsize_t most_rows_per_byte = 1024;
        checked(rows / most_rows_per_byte <= H5Dget_storage_size(dataset) ? 0 : -1);
        const hsize_t block_rows = (hsize_t{1} << 20U) / row_bytes + 1;
        std::vector<std::uint64_t> block;
        for (hsize_t first = 0; first < rows; first += block_rows) {
            const hsize_t count = std::min(block_rows, rows - first);
            block.resize(count * columns.size());
            const Hdf5Id memory(checked(H5Screate_simple(1, &count, nullptr)));
            checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
            checked(H5Dread(dataset, row_type, memory, space, H5P_DEFAULT, block.data()));
            for (hsize_t row = 0; row < count; ++row) {
                visit(std::span(block).subspan(row * columns.size(), columns.size()));
            }
            pass_.advance(0);
        }
    }

    /// From Slurm 25.11 on, the Lustre plugin writes running totals under the names that it gave to amounts.
    void warn_if_totals(hid_t dataset, const std::vector<Column>& columns) {
        std::vector<double> last(columns.size());
        bool falls = false;
        std::uint64_t busy_rows = 0;
        for_each_row(dataset, columns, [&](std::span<const std::uint64_t> row) {
            bool busy = false;
            for (std::size_t at = 0; at < row.size(); ++at) {
                if (!columns[at].name.ends_with("Time")) {
                    const double value = *Value{columns[at].type, row[at]}.number();
                    falls = falls || value < std::exchange(last[at], value);
                    busy = busy || value != 0;
                }
            }
            busy_rows += busy ? 1U : 0U;
        });
        if (!falls && busy_rows > 1) {
            pass_.findings.note(Severity::warning, request_.label,
                                "no file system column ever falls, so they may be running totals, as Slurm writes from "
                                "25.11 on. They are read as the amounts of each interval; --filesystem-totals reads "
                                "them as totals");
        }
    }

    /// The sysfs plugin writes bytes as packets, and packets / 2^16 as MiB. That shows as packets of less than a byte,
    /// which the OFED plugin cannot write. The result has the pairs of columns, packets and MiB, that are so.
    std::vector<std::pair<std::size_t, std::size_t>> swapped_columns(hid_t dataset,
                                                                     const std::vector<Column>& columns) {
        std::vector<std::pair<std::size_t, std::size_t>> pairs;
        for (const auto& [packets, size] : {std::pair("PacketsIn", "InMB"), std::pair("PacketsOut", "OutMB")}) {
            const std::size_t count_at = position_of(columns, packets);
            const std::size_t size_at = position_of(columns, size);
            if (std::max(count_at, size_at) < columns.size() && columns[count_at].type == OTF2_TYPE_UINT64 &&
                columns[size_at].type == OTF2_TYPE_DOUBLE) {
                pairs.emplace_back(count_at, size_at);
            }
        }
        double packets = 0;
        double bytes = 0;
        for_each_row(dataset, columns, [&](std::span<const std::uint64_t> row) {
            for (const auto& [count_at, size_at] : pairs) {
                packets += static_cast<double>(row[count_at]);
                bytes += std::ldexp(std::bit_cast<double>(row[size_at]), 20);
            }
        });
        if (!(bytes > 0 && bytes < packets)) {
            return {};
        }
        pass_.findings.note(Severity::notice, request_.label,
                            "Slurm's sysfs plugin wrote bytes as packets and packets as bytes; they are put right");
        return pairs;
    }

    static std::size_t position_of(const std::vector<Column>& columns, std::string_view name) {
        const auto named = [&](const Column& column) { return column.name == name; };
        return static_cast<std::size_t>(std::find_if(columns.begin(), columns.end(), named) - columns.begin());
    }

    void read_table(hid_t dataset, const std::string& table, const Subject& subject) {
        constexpr double latest_second = 7e9;
        const std::vector<Column> columns = numeric_columns(dataset);
        const std::size_t epoch = position_of(columns, "EpochTime");
        const std::size_t elapsed = position_of(columns, "ElapsedTime");
        if (epoch == columns.size()) {
            count_skipped("tables without an EpochTime column, skipped", 1);
            return;
        }
        any_table_ = true;
        const bool totals = table == "Filesystem" && request_.options.filesystem_totals;
        if (table == "Filesystem" && !totals) {
            warn_if_totals(dataset, columns);
        }
        const auto swapped =
            table == "Network" ? swapped_columns(dataset, columns) : std::vector<std::pair<std::size_t, std::size_t>>();
        const std::uint32_t series = recorder_.series(subject);
        std::vector<std::pair<std::size_t, Recorder::Channel>> channels;
        for (std::size_t at = 0; at < columns.size(); ++at) {
            if (at != epoch && at != elapsed) {
                Quantity quantity = slurm_quantity(columns[at].name, columns[at].type);
                if (totals && quantity.mode == OTF2_METRIC_ACCUMULATED_LAST) {
                    quantity.mode = OTF2_METRIC_ACCUMULATED_START;
                    quantity.description = "Running total";
                }
                channels.emplace_back(at, recorder_.channel(series, recorder_.quantity(quantity)));
            }
        }
        std::uint64_t timeless = 0;
        for_each_row(dataset, columns, [&](std::span<std::uint64_t> row) {
            for (const auto& [packets, size] : swapped) {
                const double count = std::fmin(std::fabs(std::ldexp(std::bit_cast<double>(row[size]), 16)), 0x1p63);
                row[size] = Value::of(std::ldexp(static_cast<double>(row[packets]), -20)).bits;
                row[packets] = static_cast<std::uint64_t>(count);
            }
            const auto time_in = [&](std::size_t at) -> Ticks {
                const double seconds = at < row.size() ? *Value{columns[at].type, row[at]}.number() : 0;
                return seconds > 0 && seconds < latest_second
                           ? static_cast<Ticks>(static_cast<long double>(seconds) * nanoseconds_per_second)
                           : 0;
            };
            const Ticks time = time_in(epoch);
            if (time == 0) {
                ++timeless;
                return;
            }
            recorder_.extend_life(series, time - std::min(time, time_in(elapsed)));
            for (const auto& [at, channel] : channels) {
                recorder_.add(channel, time, {columns[at].type, row[at]});
            }
        });
        count_skipped("rows without a readable time, skipped", timeless);
    }

    void keep_bare_nodes(const std::vector<std::string>& nodes) {
        if (nodes.empty()) {
            fail("{} is an HDF5 file, but no Slurm job profile: it has no nodes, and no tables with an EpochTime "
                 "column.",
                 request_.path);
        }
        for (const std::string& node : nodes) {
            recorder_.series({node});
        }
        pass_.findings.note(Severity::warning, request_.label,
                            "the profile holds no samples; the job may have been shorter than its --acctg-freq");
    }

    void count_skipped(std::string_view what, std::uint64_t amount) {
        pass_.findings.count(Severity::warning, request_.label, what, amount);
    }

    const Request& request_;
    Pass& pass_;
    Recorder recorder_;
    io::Hdf5Turn turn_{[this] { pass_.advance(0); }};
    Hdf5Id file_;
    bool any_table_ = false;
};

} // namespace

bool is_hdf5(std::string_view head) {
    return head.starts_with(hdf5_signature);
}

Recording read_slurm_profile(const Request& request, Pass& pass) {
    return ProfileReader(request, pass).read();
}

} // namespace froom::sources::metrics
