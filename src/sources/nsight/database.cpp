#include "sources/nsight/database.hpp"

#include "model/text.hpp"
#include "sources/decompressor.hpp"
#include "sources/text_input.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <cstdio>
#include <numeric>

namespace froom::sources::nsight {
namespace {

/// SQLite opens only files that have a name, which an unpacked one has not. So it reads through a descriptor, and the
/// "name" of a database is that number and its size.
struct DescriptorFile {
    sqlite3_file base;
    int descriptor;
    sqlite3_int64 size;
};

DescriptorFile& own(sqlite3_file* file) {
    return *reinterpret_cast<DescriptorFile*>(file);
}

sqlite3_io_methods reading_methods() {
    sqlite3_io_methods methods{};
    methods.iVersion = 1;
    methods.xClose = [](sqlite3_file*) { return SQLITE_OK; };
    methods.xRead = [](sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
        const ssize_t got = ::pread(own(file).descriptor, data, static_cast<std::size_t>(size), offset);
        return got == size ? SQLITE_OK : got < 0 ? SQLITE_IOERR_READ : SQLITE_CORRUPT;
    };
    methods.xFileSize = [](sqlite3_file* file, sqlite3_int64* size) {
        *size = own(file).size;
        return SQLITE_OK;
    };
    methods.xLock = methods.xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; };
    methods.xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; };
    methods.xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; };
    return methods;
}

const char* descriptor_vfs() {
    static const sqlite3_io_methods methods = reading_methods();
    static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
    static const char* const registered = [] {
        vfs.zName = "froom-descriptor";
        vfs.szOsFile = sizeof(DescriptorFile);
        vfs.xFullPathname = [](sqlite3_vfs*, const char* name, int size, char* full) {
            sqlite3_snprintf(size, full, "%s", name);
            return SQLITE_OK;
        };
        vfs.xOpen = [](sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* granted) {
            const bool is_ours = (flags & SQLITE_OPEN_MAIN_DB) != 0 &&
                                 std::sscanf(name, "%d %lld", &own(file).descriptor, &own(file).size) == 2;
            file->pMethods = is_ours ? &methods : nullptr;
            if (granted != nullptr) {
                *granted = flags;
            }
            return is_ours ? SQLITE_OK : SQLITE_CANTOPEN;
        };
        sqlite3_vfs_register(&vfs, 0);
        return vfs.zName;
    }();
    return registered;
}

std::string identifier(std::string_view name) {
    std::string text = "\"";
    for (const char c : name) {
        text.append(c == '"' ? 2 : 1, c);
    }
    return text + '"';
}

} // namespace

std::optional<std::int64_t> Row::integer(int column) const {
    sqlite3_value* cell = sqlite3_column_value(statement_, column);
    return sqlite3_value_type(cell) == SQLITE_INTEGER ? std::optional<std::int64_t>(sqlite3_value_int64(cell))
                                                      : std::nullopt;
}

std::optional<double> Row::real(int column) const {
    sqlite3_value* cell = sqlite3_column_value(statement_, column);
    return sqlite3_value_type(cell) == SQLITE_FLOAT ? std::optional(sqlite3_value_double(cell)) : std::nullopt;
}

std::string_view Row::bytes(int column) const {
    sqlite3_value* cell = sqlite3_column_value(statement_, column);
    const auto* data = static_cast<const char*>(sqlite3_value_blob(cell));
    return data == nullptr ? "" : std::string_view(data, static_cast<std::size_t>(sqlite3_value_bytes(cell)));
}

Database::Database(const Request& request, logs::LogBuilder& log, Pass& pass)
    : path_(request.path), log_(log), pass_(pass), file_(unpacked()), connection_(nullptr, sqlite3_close) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(fmt::format("{} {}", file_.descriptor(), stated_size()).c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, descriptor_vfs());
    connection_.reset(opened);
    if (status != SQLITE_OK) {
        fail("cannot open {}: {}.", path_, sqlite3_errstr(status));
    }
    // On a file that cannot be written, a "writable" schema only means that its sound part is used.
    for (const auto& [option, value] : {std::pair{SQLITE_DBCONFIG_DEFENSIVE, 1},
                                        {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
                                        {SQLITE_DBCONFIG_ENABLE_VIEW, 0},
                                        {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
                                        {SQLITE_DBCONFIG_WRITABLE_SCHEMA, request.salvage ? 1 : 0}}) {
        sqlite3_db_config(opened, option, value, nullptr);
    }
    sqlite3_drop_modules(opened, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, 256 << 20);
    run("PRAGMA cell_size_check = ON", "sqlite_master", {});
    run("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0", "sqlite_master",
        [&](const Row& row) { tables_.emplace(row.bytes(0), false); });
}

io::File Database::unpacked() {
    io::File file = io::File::open(path_);
    std::string head(64, '\0');
    head.resize(file.read_at(0, head.data(), head.size()));
    if (decompressor_for(head, path_)) {
        file = io::File::scratch();
        try {
            TextInput input(path_);
            for (std::string_view block; !(block = input.next_block()).empty(); pass_.advance(0)) {
                file.write(block);
            }
        } catch (const Damage& damage) {
            log_.survive(damage);
        }
    }
    return file;
}

/// SQLite refuses all of a file that is shorter than its header says. Told that size, it reads the pages that are
/// there.
std::uint64_t Database::stated_size() {
    std::array<unsigned char, 100> header{};
    file_.read_at(0, header.data(), header.size());
    const auto number = [&](std::size_t at, std::size_t size) {
        return std::accumulate(&header[at], &header[at] + size, std::uint64_t{0},
                               [](std::uint64_t high, unsigned char byte) { return high << 8U | byte; });
    };
    const std::uint64_t page = number(16, 2) == 1 ? std::uint64_t{1} << 16U : number(16, 2);
    const bool states_pages = number(24, 4) == number(92, 4);
    const std::uint64_t stated = std::max<std::uint64_t>(page * (states_pages ? number(28, 4) : 1), header.size());
    if (file_.size() < stated) {
        log_.survive(Damage(fmt::format("{} is cut short: its database ends at byte {} of {}.", path_,
                                        grouped(file_.size()), grouped(stated)),
                            salvage_remedy));
    }
    return std::max(stated, file_.size());
}

void Database::report(int status, std::string_view table) {
    if (status == SQLITE_IOERR || status == SQLITE_NOMEM) {
        fail("cannot read {}: {}.", path_, sqlite3_errstr(status));
    }
    log_.survive(
        Damage(fmt::format("{} is corrupt in its table {} ({}).", path_, json_text(table), sqlite3_errstr(status)),
               salvage_remedy));
}

void Database::run(const std::string& sql, std::string_view table, const std::function<void(const Row&)>& visit) {
    sqlite3_stmt* prepared = nullptr;
    int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr);
    if (status != SQLITE_OK) {
        return report(status, table);
    }
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    // Pages that point to the same pages would give rows without end.
    const std::uint64_t most_rows = file_.size() / 4;
    for (std::uint64_t rows = 1; (status = sqlite3_step(statement.get())) == SQLITE_ROW; ++rows) {
        if (rows > most_rows) {
            return report(SQLITE_CORRUPT, table);
        }
        visit(Row(statement.get()));
        if (rows % (1U << 16U) == 0) {
            pass_.advance(0);
        }
    }
    if (status != SQLITE_DONE) {
        report(status, table);
    }
}

std::set<std::string, std::less<>> Database::columns_of(const std::string& table) {
    std::set<std::string, std::less<>> names;
    // Unlike *, this leaves out the columns that the file would have us compute.
    run(fmt::format("PRAGMA table_info({})", identifier(table)), table,
        [&](const Row& row) { names.emplace(row.bytes(1)); });
    return names;
}

void Database::scan(const std::string& table, const std::vector<std::string_view>& columns,
                    const std::function<void(const Row&)>& visit, std::string_view condition) {
    if (!has(table)) {
        return;
    }
    tables_[table] = true;
    const auto present = columns_of(table);
    std::string list;
    for (const std::string_view column : columns) {
        list += (present.contains(column) ? identifier(column) : "NULL") + (list.empty() ? " AS first_cell, " : ", ");
    }
    run(fmt::format("SELECT {}NULL FROM {} NOT INDEXED {}{}", list, identifier(table),
                    condition.empty() ? "" : "WHERE first_cell ", condition),
        table, visit);
}

std::map<std::string, std::uint64_t> Database::unread_events() {
    std::map<std::string, std::uint64_t> counts;
    for (const auto& [table, is_scanned] : tables_) {
        if (const auto columns = is_scanned ? std::set<std::string, std::less<>>() : columns_of(table);
            columns.contains("start") || columns.contains("timestamp")) {
            scan(table, {}, [&rows = counts[table]](const Row&) { ++rows; });
        }
    }
    return counts;
}

} // namespace froom::sources::nsight
