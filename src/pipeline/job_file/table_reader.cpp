#include "pipeline/job_file/table_reader.hpp"

#include "model/error.hpp"
#include "pipeline/job_file/suggestion.hpp"

#include <sstream>

namespace froom::pipeline::file {
namespace {

std::size_t line_of(const toml::node& node) {
    return node.source().begin.line;
}

/// The elements of an array. Anything else stands for an array of one.
std::vector<const toml::node*> elements_of(const toml::node& node) {
    if (!node.is_array()) {
        return {&node};
    }
    std::vector<const toml::node*> elements;
    for (const toml::node& element : *node.as_array()) {
        elements.push_back(&element);
    }
    return elements;
}

} // namespace

void Document::refuse(std::size_t line, std::string_view cause) const {
    fail<UsageError>("{}:{}: {}", name, std::max<std::size_t>(line, 1), cause);
}

TableReader::TableReader(const Document& document, const toml::node& node, std::string title, const TableReader* parent)
    : document_(document), node_(node), title_(std::move(title)), parent_(parent) {
    if (!node.is_table()) {
        entries_.emplace("path", Entry{"path", &node});
        return;
    }
    for (const auto& [key, value] : *node.as_table()) {
        const auto [entry, is_new] = entries_.emplace(plain_spelling(key.str()), Entry{key.str(), &value});
        if (!is_new) {
            document.refuse(
                std::max(line_of(value), line_of(*entry->second.node)),
                fmt::format("'{}' and '{}' are the same key; spell it one way.", entry->second.typed_key, key.str()));
        }
    }
}

void TableReader::check_version() {
    const toml::node* version = take("version");
    if (version == nullptr) {
        refuse(node_, fmt::format("the file has no version; make its first line: version = {}", format_version));
    }
    if (const std::string found = text_of(*version, "version"); found != std::to_string(format_version)) {
        refuse(*version,
               fmt::format("the file has version {}, and this froom-mpi reads version {}.", found, format_version));
    }
}

void TableReader::finish() const {
    const Entry* first = nullptr;
    for (const auto& [key, entry] : entries_) {
        if (!knows(key) && (first == nullptr || line_of(*entry.node) < line_of(*first->node))) {
            first = &entry;
        }
    }
    if (first == nullptr) {
        return;
    }
    const TableReader* top = this;
    while (top->parent_ != nullptr) {
        top = top->parent_;
    }
    const bool misplaced = !first->node->is_table() && top->knows(plain_spelling(first->typed_key));
    refuse(*first->node, fmt::format("'{}' is no key of {}; {}", first->typed_key, place(),
                                     misplaced ? "move it to the top of the file, above all tables."
                                               : suggestion(first->typed_key, std::vector<std::string_view>(
                                                                                  known_.begin(), known_.end()))));
}

void TableReader::value(const Option& row) {
    using namespace options;
    const std::string& key = row.name.key;
    const auto text = [&](std::string* value, bool required = false) {
        if (const toml::node* node = take(key, required)) {
            *value = text_of(*node, key);
        }
    };
    const auto flag = [&](bool* value) {
        const toml::node* node = take(key);
        if (node != nullptr && !node->is_boolean()) {
            refuse(*node, fmt::format("'{}' takes true or false, without quotes.", key));
        }
        *value = node != nullptr ? node->as_boolean()->get() : *value;
    };
    const auto list = [&](std::vector<std::string>* values) {
        if (const toml::node* node = take(key)) {
            for (const toml::node* element : elements_of(*node)) {
                values->push_back(text_of(*element, key));
            }
        }
    };
    const auto word = [&](const Word& one) {
        text(one.value);
        check(key, [&](const std::string& typed) { *one.value = one.words[position_among(typed, one.words, key)]; });
    };
    std::visit(Overloaded{flag, list, word, [](Bare) {}, [](const Parsed&) {}, [&](std::string* value) { text(value); },
                          [&](const Required& needed) { text(needed.value, true); },
                          [&](const Path& path) {
                              text(path.value, path.required);
                              read_path(key, path);
                          },
                          [&](const Choice& choice) { read_choice(key, choice); },
                          [&](ByLabel* values) { read_labels(key, *values); }},
               row.target);
}

void TableReader::read_path(std::string_view key, const options::Path& path) {
    check(key, [&](const std::string& value) {
        if (value.empty()) {
            fail<UsageError>("'{}' is empty; name a file or folder.", key);
        }
        if (value == "~" || value.starts_with("~/")) {
            fail<UsageError>("no shell expands the ~ in '{}'; write the home folder out.", value);
        }
        *path.value = (document_.folder / value).string();
    });
}

void TableReader::read_choice(std::string_view key, const options::Choice& choice) {
    if (const toml::node* node = take(key)) {
        const std::string typed = text_of(*node, key);
        check_at(*node, [&] { choice.set(position_among(typed, choice.words, key)); });
    } else if (choice.usual) {
        choice.set(*choice.usual);
    } else {
        refuse(node_, fmt::format("{} needs the key '{}'; {}", place(), key, suggestion("", choice.words)));
    }
}

void TableReader::read_labels(std::string_view key, options::ByLabel& values) {
    if (const toml::table* labels = take_table(key)) {
        for (const auto& [label, node] : *labels) {
            if (node.is_table()) {
                refuse(node, "a label with a dot in it needs quotes.");
            }
            values[std::string(label.str())] = text_of(node, label.str());
        }
    }
}

void TableReader::table(std::string_view key, const std::function<void(Keys&)>& visit) {
    if (const toml::table* node = take_table(key)) {
        TableReader inner(document_, *node, title_of(key), this);
        visit(inner);
        inner.finish();
    }
}

void TableReader::tables(std::string_view key, std::size_t /*count*/, const VisitNth& visit) {
    const toml::node* node = take(key);
    if (node == nullptr) {
        return;
    }
    const auto elements = elements_of(*node);
    for (std::size_t at = 0; at < elements.size(); ++at) {
        TableReader inner(document_, *elements[at], title_of(key), this);
        visit(inner, at);
        inner.finish();
    }
}

void TableReader::check(std::string_view key, const Test& test) {
    const auto entry = entries_.find(key);
    if (entry == entries_.end()) {
        return;
    }
    const auto test_one = [&](const toml::node& node) {
        check_at(node, [&] { test(node.is_array() ? "" : text_of(node, key)); });
    };
    if (const toml::table* labels = entry->second.node->as_table()) {
        std::for_each(labels->begin(), labels->end(), [&](const auto& label) { test_one(label.second); });
    } else {
        test_one(*entry->second.node);
    }
}

void TableReader::check_all(const std::function<void()>& test) {
    finish();
    try {
        test();
    } catch (const UsageError& error) {
        refuse(subject_of(error.what()), error.what());
    }
}

const toml::node* TableReader::take(std::string_view key, bool required) {
    known_.emplace_back(key);
    if (const auto entry = entries_.find(key); entry != entries_.end()) {
        return entry->second.node;
    }
    if (!required) {
        return nullptr;
    }
    for (const auto& [plain, entry] : entries_) {
        if (!knows(plain) && nearest_word(plain, {&key, 1})) {
            refuse(*entry.node, fmt::format("'{}' is no key of {}; did you mean '{}'?", entry.typed_key, place(), key));
        }
    }
    refuse(node_, fmt::format("{} needs the key '{}'.", place(), key));
}

const toml::table* TableReader::take_table(std::string_view key) {
    const toml::node* node = take(key);
    if (node != nullptr && !node->is_table()) {
        refuse(*node, fmt::format("'{0}' is one table; begin it with the line [{0}].", key));
    }
    return node != nullptr ? node->as_table() : nullptr;
}

bool TableReader::knows(std::string_view key) const {
    return std::find(known_.begin(), known_.end(), key) != known_.end();
}

std::string TableReader::text_of(const toml::node& node, std::string_view key) const {
    if (const auto* string = node.as_string()) {
        if (string->get().find('\0') != std::string::npos) {
            refuse(node, fmt::format("the text of '{}' holds a NUL.", key));
        }
        return string->get();
    }
    if (const auto* number = node.as_integer()) {
        return std::to_string(number->get());
    }
    std::ostringstream date;
    if (node.is_date_time()) {
        date << node.as_date_time()->get();
    } else if (node.is_date()) {
        date << node.as_date()->get();
    } else {
        // A float too: it would round a time in Unix seconds.
        refuse(node, fmt::format("'{}' takes {}text in quotes.", key, node.is_array() ? "no list, but one " : ""));
    }
    return date.str();
}

std::string TableReader::title_of(std::string_view key) const {
    return fmt::format("{}{}{}", title_, title_.empty() ? "" : ".", key);
}

std::string TableReader::place() const {
    return title_.empty() ? "the file" : fmt::format("[{}]", title_);
}

const toml::node& TableReader::subject_of(std::string_view message) const {
    const toml::node* subject = &node_;
    std::size_t earliest = std::string_view::npos;
    for (const auto& [key, entry] : entries_) {
        for (const toml::node* element : elements_of(*entry.node)) {
            if (element->is_string() || element->is_integer()) {
                const std::string value = text_of(*element, key);
                const std::size_t at = std::min(message.find('\'' + value + '\''), message.find('"' + value + '"'));
                subject = at < earliest ? element : subject;
                earliest = std::min(earliest, at);
            }
        }
    }
    return *subject;
}

void TableReader::check_at(const toml::node& node, const std::function<void()>& test) const {
    try {
        test();
    } catch (const UsageError& error) {
        refuse(node, error.what());
    }
}

void TableReader::refuse(const toml::node& node, std::string_view cause) const {
    document_.refuse(line_of(node), cause);
}

} // namespace froom::pipeline::file
