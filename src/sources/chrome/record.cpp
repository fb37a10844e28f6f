#include "sources/chrome/record.hpp"

#include "sources/log/notes.hpp"

namespace froom::sources::chrome {

json::Token* Record::slot_for(std::string_view key) {
    using namespace std::string_view_literals;
    // clang-format off
    if (key == "ph"sv) { return &has.phase; }
    if (key == "ts"sv) { return &has.time; }
    if (key == "pid"sv) { return &has.pid; }
    if (key == "tid"sv) { return &has.tid; }
    if (key == "name"sv) { return &has.name; }
    if (key == "cat"sv) { return &has.category; }
    if (key == "dur"sv) { return &has.duration; }
    if (key == "id"sv) { return &has.id; }
    if (key == "id2"sv) { return &has.scoped_id; }
    if (key == "scope"sv) { return &has.scope; }
    if (key == "bind_id"sv) { return &has.bind_id; }
    if (key == "flow_in"sv) { return &has.flow_in; }
    if (key == "flow_out"sv) { return &has.flow_out; }
    // clang-format on
    return nullptr;
}

void Record::read(json::Cursor& cursor) {
    has = {};
    arguments.clear();
    surplus_arguments = 0;
    is_empty = cursor.peek() == '{';
    if (!is_empty) {
        cursor.value();
        return;
    }
    cursor.members([&](std::string_view key) {
        is_empty = false;
        if (json::Token* slot = slot_for(key)) {
            const json::Token value = cursor.value();
            *slot = value.present() ? value.as_id() : json::Token();
        } else if (key == "args") {
            read_arguments(cursor);
        } else {
            cursor.value();
        }
    });
}

void Record::read_arguments(json::Cursor& cursor) {
    if (cursor.peek() != '{') {
        if (const json::Token value = cursor.value(); value.present()) {
            arguments.push_back({"args", value});
        }
        return;
    }
    cursor.members([&](std::string_view name) {
        const json::Token value = cursor.value();
        if (arguments.size() < logs::Notes::most_entries) {
            arguments.push_back({name, value});
        } else {
            ++surplus_arguments;
        }
    });
}

json::Token Record::argument(std::string_view name) const {
    for (const Argument& argument : arguments) {
        if (argument.name == name) {
            return argument.value;
        }
    }
    return {};
}

} // namespace froom::sources::chrome
