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

    void text(std::string_view key, std::string& value, Need need) override {
        if (!value.empty() || need == Need::required) {
            assign(key, toml_string(value));
        }
    }

    void path(std::string_view key, std::string& value, Need need) override {
        std::string absolute = value.empty() ? "" : std::filesystem::absolute(value).string();
        text(key, absolute, need);
    }

    void texts(std::string_view key, std::vector<std::string>& values) override {
        std::string list;
        for (const std::string& value : values) {
            list += (list.empty() ? "" : ", ") + toml_string(value);
        }
        if (!list.empty()) {
            assign(key, '[' + list + ']');
        }
    }

    void flag(std::string_view key, bool& value, bool usual) override {
        if (value != usual) {
            assign(key, value ? "true" : "false");
        }
    }

    void choice(std::string_view key, std::size_t& index, Words words, std::optional<std::size_t> usual) override {
        if (index != usual) {
            assign(key, toml_string(std::string(words[index])));
        }
    }

    void by_label(std::string_view key, std::map<std::string, std::string>& values,
                  const std::function<void(const std::string&)>& /*check*/) override {
        table(key, [&](Keys& inner) {
            for (auto& [label, value] : values) {
                inner.text(toml_string(label), value, Need::required);
            }
        });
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
    void assign(std::string_view key, std::string_view value) { out_ += fmt::format("{} = {}\n", key, value); }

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
