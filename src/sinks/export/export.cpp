#include "sinks/export/export.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "sinks/export/format.hpp"
#include "tables/collection.hpp"

#include <fmt/format.h>

#include <set>

namespace froom::sinks {
namespace data {
namespace {

struct FileType {
    std::string_view ending;
    std::unique_ptr<Format> (*make)(const Legend&, Findings&);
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
        {".csv", csv_format, {}, "profile"},
        {".json", chrome_format, timeline},
        {".json.gz", chrome_gzip_format, timeline},
    };
    for (const FileType& type : types) {
        if (lower_case(path).ends_with(type.ending)) {
            return type;
        }
    }
    fail<UsageError>("cannot tell the format of {} from its name. End it in .h5, .csv, .json or .json.gz.", path);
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

} // namespace
} // namespace data

void check_export(const Output& output) {
    data::tables_wanted(output);
}

std::string write_export(Context context, const Trace& trace, const Output& output, const std::string& path) {
    parallel::World& world = context.world;
    tables::Collection collection(context, trace, data::tables_wanted(output));
    const auto catalog = world.broadcast(std::move(collection.catalog));
    const data::Legend legend(catalog, trace.definitions.clock, collection.origin);
    const auto format = data::file_type_of(output.path).make(legend, context.findings);
    if (world.is_root()) {
        format->create(path);
    }
    std::vector<std::string> sizes;
    // Each table's scratch space is given back as soon as it is written.
    for (; !collection.tables.empty(); collection.tables.pop_front()) {
        tables::Rows& rows = collection.tables.front();
        const std::uint64_t count = rows.number(world);
        if (world.is_root()) {
            format->begin_table(rows.schema(), count);
        }
        rows.deliver(world, std::bind_front(&data::Format::encode, format.get()),
                     std::bind_front(&data::Format::write, format.get()));
        sizes.push_back(counted(count, rows.schema().row_name));
    }
    if (world.is_root()) {
        format->finish();
    }
    return fmt::format("{}", fmt::join(sizes, ", "));
}

} // namespace froom::sinks
