#include "sources/paje/header.hpp"

#include "model/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace froom::sources::paje {
namespace {

struct Meaning {
    Action action;
    std::vector<Role> needs;
};

Meaning meaning_of(const std::string& name) {
    const std::vector<Role> place{Role::time, Role::type, Role::container};
    const std::vector<Role> valued{Role::time, Role::type, Role::container, Role::value};
    const std::vector<Role> link{Role::time, Role::type, Role::peer, Role::key};
    static const std::map<std::string, Meaning> meanings{
        {"pajedefinecontainertype", {Action::define_type, {Role::name}}},
        {"pajedefinestatetype", {Action::define_type, {Role::name}}},
        {"pajedefineeventtype", {Action::define_type, {Role::name}}},
        {"pajedefinevariabletype", {Action::define_type, {Role::name}}},
        {"pajedefinelinktype", {Action::define_type, {Role::name}}},
        {"pajedefineentityvalue", {Action::define_value, {Role::name, Role::type}}},
        {"pajecreatecontainer", {Action::create_container, {Role::name, Role::type, Role::container}}},
        {"pajedestroycontainer", {Action::destroy_container, {Role::time, Role::name}}},
        {"pajesetstate", {Action::set_state, valued}},
        {"pajepushstate", {Action::push_state, valued}},
        {"pajepopstate", {Action::pop_state, place}},
        {"pajeresetstate", {Action::reset_state, place}},
        {"pajenewevent", {Action::new_event, valued}},
        {"pajesetvariable", {Action::set_variable, valued}},
        {"pajeaddvariable", {Action::add_variable, valued}},
        {"pajesubvariable", {Action::sub_variable, valued}},
        {"pajestartlink", {Action::start_link, link}},
        {"pajeendlink", {Action::end_link, link}}};
    const auto found = meanings.find(lower_case(name));
    return found != meanings.end() ? found->second : Meaning{Action::unknown, {}};
}

/// The first name of each role is today's; older files use the others.
constexpr std::array<std::pair<std::string_view, Role>, 13> field_names{{{"Time", Role::time},
                                                                         {"Name", Role::name},
                                                                         {"Alias", Role::alias},
                                                                         {"Type", Role::type},
                                                                         {"EntityType", Role::type},
                                                                         {"ContainerType", Role::type},
                                                                         {"Container", Role::container},
                                                                         {"Value", Role::value},
                                                                         {"StartContainer", Role::peer},
                                                                         {"EndContainer", Role::peer},
                                                                         {"SourceContainer", Role::peer},
                                                                         {"DestContainer", Role::peer},
                                                                         {"Key", Role::key}}};

Layout::Column column_of(const Layout& layout, std::string_view name, const std::string& type) {
    Layout::Column column{std::string(name), Role::extra, Layout::Type::text};
    for (const auto& [known, role] : field_names) {
        column.role = lower_case(known) == lower_case(name) ? role : column.role;
    }
    // An event may have a field of its own that is called as a field of a definition is.
    if (layout.action > Action::destroy_container && (column.role == Role::name || column.role == Role::alias)) {
        column.role = Role::extra;
    }
    if (type == "int" || type == "double" || type == "date") {
        column.type = type == "int" ? Layout::Type::integer : Layout::Type::real;
    }
    return column;
}

/// Fields lie between blanks, or between double quotes.
void split(std::string_view text, std::vector<std::string_view>& fields) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    fields.clear();
    for (const char* at = text.begin(); (at = std::find_if_not(at, text.end(), is_blank)) != text.end();) {
        if (*at != '"') {
            const char* end = std::find_if(at, text.end(), is_blank);
            fields.emplace_back(std::exchange(at, end), end);
            continue;
        }
        const char* end = std::find(at + 1, text.end(), '"');
        if (end == text.end()) {
            throw BadLine{"a double quote is not closed"};
        }
        fields.emplace_back(std::exchange(at, end + 1) + 1, end);
    }
}

void assign_roles(Line& line) {
    const std::vector<Layout::Column>& columns = line.layout->columns;
    line.by_role = {};
    for (std::size_t at = 0; at < columns.size(); ++at) {
        if (columns[at].role == Role::extra) {
            continue;
        }
        if (at >= line.fields.size()) {
            throw BadLine{fmt::format("this {} lacks its field {}", line.layout->name, columns[at].name)};
        }
        line.by_role.at(static_cast<std::size_t>(columns[at].role)) = line.fields[at];
    }
    line.has_surplus = line.fields.size() > columns.size() && !line.fields[columns.size()].starts_with('#');
    line.fields.resize(std::min(line.fields.size(), columns.size()));
}

} // namespace

bool Header::read(std::string_view text, Line& line) {
    text = trimmed(text);
    if (text.empty() || text[0] == '#') {
        return false;
    }
    if (text[0] == '%') {
        split(text.substr(1), line.fields);
        define(line.fields);
        return false;
    }
    split(text, line.fields);
    const auto found = layouts_.find(line.fields[0]);
    if (found == layouts_.end()) {
        throw BadLine{fmt::format("no %EventDef has the id {}", json_text(line.fields[0].substr(0, 40)))};
    }
    line.layout = &found->second;
    line.fields.erase(line.fields.begin());
    assign_roles(line);
    return true;
}

void Header::define(const std::vector<std::string_view>& words) {
    constexpr std::size_t most_columns = 1024;
    if (words.empty()) {
        return;
    }
    const std::string keyword = lower_case(words[0]);
    if (keyword == "eventdef" && words.size() >= 3 && !open_) {
        open_.emplace(words[2], Layout{std::string(words[1]), meaning_of(std::string(words[1])).action});
    } else if (keyword == "endeventdef" && open_) {
        end_definition();
    } else if (keyword != "eventdef" && words.size() >= 2 && open_ && open_->second.columns.size() < most_columns) {
        open_->second.columns.push_back(column_of(open_->second, words[0], lower_case(words[1])));
    } else {
        throw BadLine{"a definition must be \"%EventDef NAME ID\", up to 1,024 lines \"% FIELD TYPE\" and "
                      "\"%EndEventDef\""};
    }
}

void Header::end_definition() {
    const std::pair<std::string, Layout> block = *std::exchange(open_, std::nullopt);
    const std::vector<Layout::Column>& columns = block.second.columns;
    for (const Role role : meaning_of(block.second.name).needs) {
        if (std::none_of(columns.begin(), columns.end(), [&](const auto& column) { return column.role == role; })) {
            const auto* named = std::find_if(field_names.begin(), field_names.end(),
                                             [&](const auto& entry) { return entry.second == role; });
            throw BadLine{fmt::format("the definition of {} has no field {}", block.second.name, named->first)};
        }
    }
    layouts_[block.first] = block.second;
}

bool begins_with_header(std::string_view head) {
    for (head = trimmed(head); head.starts_with('#');) {
        head = trimmed(head.substr(std::min(head.find_first_of("\r\n"), head.size())));
    }
    return head.starts_with('%') && lower_case(trimmed(head.substr(1, 80))).starts_with("eventdef");
}

} // namespace froom::sources::paje
