#pragma once

// The keys of a pipeline file, listed once for both reading and writing.

#include "froom/job.hpp"
#include "model/stream.hpp"

#include <span>

namespace froom::pipeline::file {

inline constexpr int format_version = 1;

enum class Need : std::uint8_t { optional, required };
using Words = std::span<const std::string_view>;

/// One table of the file. A reader fills each member from its key, and a writer prints it. TOML wants a table's own
/// values before the tables within it, so they are visited in that order.
class Keys : public Interface {
public:
    /// Visits one of several tables, by its position.
    using VisitNth = std::function<void(Keys&, std::size_t)>;

    virtual void text(std::string_view key, std::string& value, Need need) = 0;
    virtual void path(std::string_view key, std::string& value, Need need) = 0;
    virtual void texts(std::string_view key, std::vector<std::string>& values) = 0;
    virtual void flag(std::string_view key, bool& value, bool usual) = 0;
    /// `index` is a position in `words`. With no `usual` one, the key is required.
    virtual void choice(std::string_view key, std::size_t& index, Words words, std::optional<std::size_t> usual) = 0;
    /// A table with labels for keys. `check` throws UsageError for a wrong value.
    virtual void by_label(std::string_view key, std::map<std::string, std::string>& values,
                          const std::function<void(const std::string&)>& check) = 0;
    virtual void table(std::string_view key, const std::function<void(Keys&)>& visit) = 0;
    /// A writer visits `count` tables, and a reader those in the file.
    virtual void tables(std::string_view key, std::size_t count, const VisitNth& visit) = 0;

    /// If the key is there, a reader calls `test`, and gives the key's line to the UsageError that it throws.
    virtual void check(std::string_view /*key*/, const std::function<void()>& /*test*/) {}
    /// The same for the table as a whole, once all its keys have been visited.
    virtual void check_all(const std::function<void()>& /*test*/) {}
};

void visit_job(Keys& keys, Job& job);

} // namespace froom::pipeline::file
