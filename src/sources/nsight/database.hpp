#pragma once

#include "io/file.hpp"
#include "sources/log/log_builder.hpp"

#include <functional>
#include <set>

struct sqlite3;
struct sqlite3_stmt;

namespace froom::sources::nsight {

/// One row, by the positions of the columns that were asked for. Any cell may have any type.
class Row {
public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    [[nodiscard]] std::optional<std::int64_t> integer(int column) const;
    /// Of a cell that is no integer.
    [[nodiscard]] std::optional<double> real(int column) const;
    /// Of a text or a blob. They live as long as the row.
    [[nodiscard]] std::string_view bytes(int column) const;

private:
    sqlite3_stmt* statement_;
};

/// An SQLite file that is not trusted, and may be compressed. Only its plain tables are read, and nothing is written or
/// locked. Damage goes to `LogBuilder::survive`, and ends the table in which it lies.
class Database {
public:
    Database(const Request& request, logs::LogBuilder& log, Pass& pass);

    [[nodiscard]] bool has(const std::string& table) const { return tables_.contains(table); }
    /// Visits the rows in the order of the file. Versions differ, so a missing table has no rows, and a missing column
    /// is NULL. `condition` is SQL on the first column.
    void scan(const std::string& table, const std::vector<std::string_view>& columns,
              const std::function<void(const Row&)>& visit, std::string_view condition = "");
    /// The tables of events that were never scanned, with their numbers of rows.
    std::map<std::string, std::uint64_t> unread_events();

private:
    [[nodiscard]] io::File unpacked();
    [[nodiscard]] std::uint64_t stated_size();
    std::set<std::string, std::less<>> columns_of(const std::string& table);
    void run(const std::string& sql, std::string_view table, const std::function<void(const Row&)>& visit);
    void report(int status, std::string_view table);

    const std::string& path_;
    logs::LogBuilder& log_;
    Pass& pass_;
    io::File file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    /// With whether each has been scanned.
    std::map<std::string, bool> tables_;
};

} // namespace froom::sources::nsight
