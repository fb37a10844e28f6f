#pragma once

#include "sources/json/json_cursor.hpp"

#include <vector>

namespace froom::sources::chrome {

/// One element of `traceEvents`. Its views live as long as the cursor that it was read with.
struct Record {
    struct Argument {
        std::string_view name;
        json::Token value;
    };
    struct Members {
        json::Token phase, name, category, time, duration, pid, tid;
        json::Token id, scoped_id, scope, bind_id, flow_in, flow_out;
    };

    /// Reads the next value, whatever it is, in place of the last.
    void read(json::Cursor& cursor);

    /// Absent if there is no such argument. 7.0 is given as 7.
    [[nodiscard]] json::Token argument(std::string_view name) const;
    [[nodiscard]] char phase() const { return has.phase.text.size() == 1 ? has.phase.text[0] : '\0'; }

    Members has;
    /// The members of `args`.
    std::vector<Argument> arguments;
    std::size_t surplus_arguments = 0;
    /// `{}`, which many writers use to get their commas right.
    bool is_empty = true;
    bool has_escapes = false;

private:
    json::Token* slot_for(std::string_view key);
    void read_arguments(json::Cursor& cursor);
};

} // namespace froom::sources::chrome
