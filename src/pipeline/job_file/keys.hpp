#pragma once

// The shape of a pipeline file, said once for both reading and writing. src/options has the keys that are also flags.

#include "model/stream.hpp"
#include "options/options.hpp"

namespace froom::pipeline::file {

inline constexpr int format_version = 1;

using options::Option;

/// One table of the file. A reader fills each member from its key, and a writer prints it. TOML wants a table's own
/// values before the tables within it, so they are visited in that order.
class Keys : public Interface {
public:
    /// Visits one of several tables, by its position.
    using VisitNth = std::function<void(Keys&, std::size_t)>;

    virtual void value(const Option& row) = 0;
    virtual void table(std::string_view key, const std::function<void(Keys&)>& visit) = 0;
    /// A writer visits `count` tables, and a reader those in the file.
    virtual void tables(std::string_view key, std::size_t count, const VisitNth& visit) = 0;

    using Test = std::function<void(const std::string&)>;
    /// A reader calls `test` with the key's text, or with each value of a table of labels, and gives its line to the
    /// UsageError that `test` throws.
    virtual void check(std::string_view /*key*/, const Test& /*test*/) {}
    /// The same for the table as a whole, once all its keys have been visited.
    virtual void check_all(const std::function<void()>& /*test*/) {}
};

void visit_job(Keys& keys, Job& job);

} // namespace froom::pipeline::file
