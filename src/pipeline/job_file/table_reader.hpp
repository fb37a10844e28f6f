#pragma once

#include "pipeline/job_file/keys.hpp"

#include <toml++/toml.h>

#include <filesystem>

namespace froom::pipeline::file {

/// The file that is being read.
struct Document {
    std::string name;
    /// Where its relative paths start.
    std::filesystem::path folder;

    /// Throws UsageError: "NAME:LINE: CAUSE".
    [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;
};

/// Fills members from one TOML table. Every mistake throws a UsageError with its line.
class TableReader final : public Keys {
public:
    /// `node` is a table, or else stands for one that has it as its `path`. `title` is empty for the top level.
    TableReader(const Document& document, const toml::node& node, std::string title, const TableReader* parent);

    /// Refuses a file whose version is missing or unknown.
    void check_version();
    /// Refuses keys that nothing has asked for.
    void finish() const;

    void value(const Option& row) override;
    void table(std::string_view key, const std::function<void(Keys&)>& visit) override;
    void tables(std::string_view key, std::size_t count, const VisitNth& visit) override;
    void check(std::string_view key, const Test& test) override;
    void check_all(const std::function<void()>& test) override;

private:
    struct Entry {
        std::string_view typed_key;
        const toml::node* node;
    };

    /// Makes the key known. Null if the table lacks it.
    const toml::node* take(std::string_view key, bool required = false);
    void read_path(std::string_view key, const options::Path& path);
    void read_choice(std::string_view key, const options::Choice& choice);
    void read_labels(std::string_view key, options::ByLabel& values);
    const toml::table* take_table(std::string_view key);
    [[nodiscard]] bool knows(std::string_view key) const;
    [[nodiscard]] std::string text_of(const toml::node& node, std::string_view key) const;
    [[nodiscard]] std::string title_of(std::string_view key) const;
    [[nodiscard]] std::string place() const;
    /// The first value that a message quotes, or else the table.
    [[nodiscard]] const toml::node& subject_of(std::string_view message) const;
    void check_at(const toml::node& node, const std::function<void()>& test) const;
    [[noreturn]] void refuse(const toml::node& node, std::string_view cause) const;

    const Document& document_;
    const toml::node& node_;
    std::string title_;
    const TableReader* parent_;
    std::map<std::string, Entry, std::less<>> entries_; // by plain spelling
    std::vector<std::string> known_;
};

} // namespace froom::pipeline::file
