#include "sinks/export/export.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "sinks/export/collect.hpp"
#include "sinks/export/format.hpp"

#include <fmt/format.h>

namespace froom::sinks {
namespace data {
namespace {

enum class FileType : std::uint8_t { hdf5, csv, chrome, chrome_gzip };

FileType file_type_of(const std::string& path) {
    const std::string name = lower_case(path);
    for (const auto& [ending, type] :
         {std::pair(".h5", FileType::hdf5), std::pair(".hdf5", FileType::hdf5), std::pair(".csv", FileType::csv),
          std::pair(".json", FileType::chrome), std::pair(".json.gz", FileType::chrome_gzip)}) {
        if (name.ends_with(ending)) {
            return type;
        }
    }
    fail<UsageError>("cannot tell the format of {} from its name. End it in .h5, .csv, .json or .json.gz.", path);
}

std::vector<TableId> tables_offered(FileType type) {
    if (type == FileType::chrome || type == FileType::chrome_gzip) {
        return {TableId::calls, TableId::messages, TableId::samples};
    }
    std::vector<TableId> all;
    for (const Schema& schema : schemas()) {
        all.push_back(schema.id);
    }
    return all;
}

std::vector<TableId> tables_wanted(const Output& output) {
    const FileType type = file_type_of(output.path);
    const std::vector<TableId> offered = tables_offered(type);
    if (output.tables.empty()) {
        return type == FileType::csv ? std::vector{TableId::profile} : offered;
    }
    std::vector<std::string_view> names(offered.size());
    std::transform(offered.begin(), offered.end(), names.begin(), [](TableId id) { return schema_of(id).name; });
    std::vector<TableId> wanted;
    for (const std::string& name : output.tables) {
        const auto found = std::find(names.begin(), names.end(), lower_case(trimmed(name)));
        if (found == names.end()) {
            fail<UsageError>("{} cannot hold a table \"{}\". Choose from: {}.", output.path, name,
                             fmt::join(names, ", "));
        }
        wanted.push_back(offered[static_cast<std::size_t>(found - names.begin())]);
    }
    if (type == FileType::csv &&
        std::adjacent_find(wanted.begin(), wanted.end(), std::not_equal_to()) != wanted.end()) {
        fail<UsageError>("{} can hold only one table. Export each to a file of its own, or all to an .h5 file.",
                         output.path);
    }
    return wanted;
}

std::unique_ptr<Format> format_for(FileType type, const Legend& legend, Findings& findings) {
    if (type == FileType::hdf5) {
        return hdf5_format(legend);
    }
    if (type == FileType::csv) {
        return csv_format(legend, findings);
    }
    return chrome_format(legend, findings, type == FileType::chrome_gzip);
}

/// Collective. Each table's scratch space is given back as soon as it is written. Returns the sizes, in words.
std::string write_tables(parallel::World& world, std::map<TableId, Rows> tables, Format& format) {
    std::vector<std::string> sizes;
    for (; !tables.empty(); tables.erase(tables.begin())) {
        const Schema& schema = schema_of(tables.begin()->first);
        Rows& rows = tables.begin()->second;
        const std::uint64_t count = rows.number(world);
        if (world.is_root()) {
            format.begin_table(schema, count);
        }
        rows.deliver(
            world, [&](const Chunk& chunk) { return format.encode(chunk); },
            [&](std::uint64_t first_row, const Encoded& chunk) { format.write(first_row, chunk); });
        sizes.push_back(counted(count, schema.row_name));
    }
    return fmt::format("{}", fmt::join(sizes, ", "));
}

} // namespace
} // namespace data

void check_export(const Output& output) {
    data::tables_wanted(output);
}

std::string write_export(Context context, const Trace& trace, const Output& output, const std::string& path) {
    parallel::World& world = context.world;
    const auto catalog = data::Catalog::share(world, trace);
    auto collected = data::collect(context, trace, catalog, data::tables_wanted(output));
    const data::Legend legend(catalog, trace.definitions.clock, collected.origin);
    const auto format = data::format_for(data::file_type_of(output.path), legend, context.findings);
    if (world.is_root()) {
        format->create(path);
    }
    std::string written = data::write_tables(world, std::move(collected.tables), *format);
    if (world.is_root()) {
        format->finish();
    }
    return written;
}

} // namespace froom::sinks
