#include "sinks/export/export.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "sinks/export/format.hpp"
#include "sinks/export/joined_file.hpp"
#include "tables/collection.hpp"
#include "tables/timeline/timeline.hpp"

#include <fmt/format.h>

#include <set>

namespace froom::sinks {
namespace data {
namespace {

struct FileType {
    std::string_view ending;
    /// One of the two is set.
    std::unique_ptr<Format> (*for_tables)(const Legend&) = nullptr;
    std::unique_ptr<TimelineFormat> (*for_timeline)(const Legend&, const Strings&, JoinedFile&) = nullptr;
    /// The tables that it can hold; empty for any.
    std::vector<std::string_view> offered;
    /// If it holds only one table: that which it holds by default.
    std::string_view single;
};

const FileType& file_type_of(const std::string& path) {
    static const std::vector<std::string_view> timeline{"calls", "messages", "samples"};
    static const std::vector<FileType> types{
        {".h5", hdf5_format},
        {".hdf5", hdf5_format},
        {".csv", csv_format, nullptr, {}, "profile"},
        {".folded", folded_format, nullptr, {"callpath_profile"}, "callpath_profile"},
        {".json", nullptr, chrome_format, timeline},
        {".json.gz", nullptr, chrome_format, timeline},
        {".pftrace", nullptr, perfetto_format, timeline},
        {".pftrace.gz", nullptr, perfetto_format, timeline},
    };
    for (const FileType& type : types) {
        if (lower_case(path).ends_with(type.ending)) {
            return type;
        }
    }
    fail<UsageError>(
        "cannot tell the format of {} from its name. End it in .pftrace, .folded, .h5, .csv, .json or .json.gz.", path);
}

std::vector<const Schema*> tables_wanted(const Output& output) {
    const FileType& type = file_type_of(output.path);
    std::set<std::string> named;
    for (const std::string& name : output.tables) {
        named.insert(lower_case(trimmed(name)));
    }
    std::vector<std::string_view> offered;
    std::vector<const Schema*> wanted;
    for (const Schema& schema : schemas()) {
        if (type.offered.empty() || std::count(type.offered.begin(), type.offered.end(), schema.name) != 0) {
            offered.push_back(schema.name);
            const bool by_default = type.single.empty() ? !schema.on_request : schema.name == type.single;
            if (output.tables.empty() ? by_default : named.erase(std::string(schema.name)) != 0) {
                wanted.push_back(&schema);
            }
        }
    }
    if (!named.empty()) {
        fail<UsageError>("{} cannot hold a table \"{}\". Choose from: {}.", output.path, *named.begin(),
                         fmt::join(offered, ", "));
    }
    if (!type.single.empty() && wanted.size() > 1) {
        fail<UsageError>("{} can hold only one table. Export each to a file of its own, or all to an .h5 file.",
                         output.path);
    }
    return wanted;
}

std::vector<std::string> write_tables(Context context, const Trace& trace, const Output& output,
                                      const std::string& path) {
    parallel::World& world = context.world;
    Collection collection(context, trace, tables_wanted(output));
    const Legend legend(context, collection.catalog, collection.origin);
    const auto format = file_type_of(output.path).for_tables(legend);
    if (world.is_root()) {
        format->create(path);
    }
    std::vector<std::string> sizes;
    // Each table's scratch space is given back as soon as it is written.
    for (; !collection.tables.empty(); collection.tables.pop_front()) {
        Rows& rows = collection.tables.front();
        const std::uint64_t count = rows.number(world);
        if (world.is_root()) {
            format->begin_table(rows.schema(), count);
        }
        rows.deliver(world, std::bind_front(&Format::encode, format.get()),
                     std::bind_front(&Format::write, format.get()));
        sizes.push_back(counted(count, rows.schema().row_name));
    }
    if (world.is_root()) {
        format->finish();
    }
    return sizes;
}

std::vector<std::string> write_timeline(Context context, const Trace& trace, const Output& output,
                                        const std::string& path) {
    const FileType& type = file_type_of(output.path);
    const auto wanted = tables_wanted(output);
    const auto wants = [&](std::string_view name) {
        return std::any_of(wanted.begin(), wanted.end(), [&](const Schema* table) { return table->name == name; });
    };
    const Catalog catalog(trace);
    Timeline timeline(context, trace, catalog,
                      {wants("calls"), wants("messages"), wants("samples"), type.for_timeline == chrome_format});
    const Legend legend(context, catalog, timeline.origin());
    JoinedFile file(context.world, path, type.ending.ends_with(".gz"));
    const auto format = type.for_timeline(legend, timeline.texts(), file);
    if (context.world.is_root()) {
        format->header();
    }
    const auto [calls, messages, samples] = timeline.write(*format);
    if (context.world.is_root()) {
        file.begin(undefined64);
        format->trailer();
    }
    file.finish();
    std::vector<std::string> sizes;
    sizes.reserve(wanted.size());
    for (const Schema* table : wanted) {
        sizes.push_back(counted(table->name == "calls" ? calls : (table->name == "messages" ? messages : samples),
                                table->row_name));
    }
    return sizes;
}

} // namespace
} // namespace data

void check_export(const Output& output) {
    data::tables_wanted(output);
}

std::string write_export(Context context, const Trace& trace, const Output& output, const std::string& path) {
    const auto write =
        data::file_type_of(output.path).for_tables != nullptr ? data::write_tables : data::write_timeline;
    return fmt::format("{}", fmt::join(write(context, trace, output, path), ", "));
}

} // namespace froom::sinks
