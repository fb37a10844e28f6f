#include "froom/pipeline_file.hpp"

#include "model/error.hpp"
#include "pipeline/job_file/keys.hpp"

#include <toml++/toml.h>

#include <filesystem>
#include <sstream>

namespace froom {
namespace pipeline::file {
namespace {

std::string toml_string(const std::string& text) {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    // The formatter passes over bytes that are not UTF-8 without a word.
    if (toml::parse("text = " + out.str())["text"] != text) {
        fail<UsageError>("a pipeline file cannot hold '{}', which is not UTF-8.", text);
    }
    return out.str();
}

/// Prints one table. Members that have their usual value are left out.
class TableWriter final : public Keys {
public:
    explicit TableWriter(std::string prefix) : prefix_(std::move(prefix)) {}

    [[nodiscard]] const std::string& printed() const { return out_; }

    void value(const Option& row) override {
        using namespace options;
        const std::string& key = row.name.key;
        const auto text = [&](const std::string& value, bool needed = false) {
            assign(key, toml_string(value), needed || !value.empty());
        };
        const auto list = [&](std::vector<std::string>* values) {
            std::string items;
            for (const std::string& value : *values) {
                items += (items.empty() ? "" : ", ") + toml_string(value);
            }
            assign(key, '[' + items + ']', !items.empty());
        };
        const auto labels = [&](ByLabel* values) {
            out_ += values->empty() ? "" : fmt::format("\n[{}]\n", key);
            for (const auto& [label, value] : *values) {
                assign(toml_string(label), toml_string(value), true);
            }
        };
        std::visit(
            Overloaded{
                list, labels, [](Bare) {}, [](const Parsed&) {}, [&](std::string* value) { text(*value); },
                [&](bool* on) { assign(key, *on ? "true" : "false", *on != row.name.flag.starts_with("no-")); },
                [&](const Word& word) { text(*word.value); },
                [&](const Required& needed) { text(*needed.value, true); },
                [&](const Choice& one) { text(one.index != one.usual ? std::string(one.words[one.index]) : ""); },
                [&](const Path& path) {
                    text(path.value->empty() ? "" : std::filesystem::absolute(*path.value).string(), path.required);
                }},
            row.target);
    }

    void table(std::string_view key, const std::function<void(Keys&)>& visit) override {
        TableWriter inner(fmt::format("{}{}.", prefix_, key));
        visit(inner);
        if (!inner.out_.empty()) {
            out_ += fmt::format("\n[{}{}]\n{}", prefix_, key, inner.out_);
        }
    }

    void tables(std::string_view key, std::size_t count, const VisitNth& visit) override {
        for (std::size_t at = 0; at < count; ++at) {
            TableWriter inner(fmt::format("{}{}.", prefix_, key));
            visit(inner, at);
            out_ += fmt::format("\n[[{}{}]]\n{}", prefix_, key, inner.out_);
        }
    }

private:
    void assign(std::string_view key, std::string_view value, bool shown) {
        out_ += shown ? fmt::format("{} = {}\n", key, value) : "";
    }

    std::string prefix_;
    std::string out_;
};

} // namespace
} // namespace pipeline::file

std::string pipeline_text(const Job& job) {
    using namespace pipeline::file;
    Job visited = job;
    TableWriter writer("");
    visit_job(writer, visited);
    return fmt::format("version = {}\n{}", format_version, writer.printed());
}

} // namespace froom
