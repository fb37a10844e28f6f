#pragma once

// Each option of a job is described once. The command line, its help, and the reading and printing of pipeline files
// follow from these rows. The program and the library both hold this code, so it uses only the public API.

#include "froom/job.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace froom::options {

struct Name {
    /// "dry-run,n" is --dry-run and -n, and the key dry_run.
    Name(const char* flags);
    /// Either may be empty.
    Name(const char* flags, const char* own_key);

    std::string with_letter, flag, key;
};

using Words = std::vector<std::string_view>;
using ByLabel = std::map<std::string, std::string>;

/// In a pipeline file, it starts at the file's folder.
struct Path {
    std::string* value;
    bool required = false;
};
/// A pipeline file must have this key.
struct Required {
    std::string* value;
};
/// Text that is one of some words.
struct Word {
    std::string* value;
    Words words;
};
/// An enum, with a word for each of its values.
struct Choice {
    template <class Enum>
    Choice(Enum* value, Words names, std::optional<std::size_t> unless_given = 0)
        : words(std::move(names)), index(static_cast<std::size_t>(*value)), usual(unless_given),
          set([value](std::size_t chosen) { *value = static_cast<Enum>(chosen); }) {}

    Words words;
    std::size_t index;
    std::optional<std::size_t> usual;
    std::function<void(std::size_t)> set;
};
/// A repeatable flag with a syntax of its own, and no key.
struct Parsed {
    std::function<void(const std::string&)> parse;
    /// For an operator: each use makes a step, and the operator's other flags need this one.
    bool makes_step = false;
};
/// A flag that only asks for its operator.
struct Bare {};

/// What an option fills. A flag that begins with "no-" clears its bool. Lists are repeatable.
using Target =
    std::variant<Bare, bool*, std::string*, std::vector<std::string>*, ByLabel*, Path, Required, Word, Choice, Parsed>;

/// The sections of --help, in their order.
enum class Group { files, merging, timing, operators, sources, conduct };

struct Option {
    Name name;
    Target target;
    /// What the help calls the value.
    std::string value_name;
    std::string help;
    Group group = Group::files;
};
using Options = std::vector<Option>;

/// The rows point into their argument. Keys are printed in this order.
Options options_of(Job& job);
Options options_of(SourceOptions& sources);

struct Operator {
    /// Its `op` in a pipeline file.
    std::string_view name;
    Step blank;
    std::function<Options(Step&)> options_of;
};

/// All but Transform, in the order in which their flags apply.
const std::vector<Operator>& all_operators();

/// Throws UsageError: "--FLAG takes FORM, not 'TEXT'."
[[noreturn]] void refuse_value(std::string_view flag, std::string_view form, std::string_view text);

/// A whole number from 0. Throws UsageError.
unsigned parse_count(std::string_view flag, const std::string& text);

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace froom::options
