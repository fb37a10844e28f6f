#include "command.hpp"

#include <boost/program_options.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>
#include <list>
#include <optional>
#include <sstream>
#include <utility>

namespace froom::app {
namespace {

namespace po = boost::program_options;
using namespace options;
using Texts = std::vector<std::string>;

template <class... Kinds>
bool fills(const Option& option) {
    return (std::holds_alternative<Kinds>(option.target) || ...);
}

bool is_switch(const Option& option) {
    return fills<Bare, bool*>(option);
}

bool repeats(const Option& option) {
    return fills<Texts*, ByLabel*, Parsed>(option);
}

po::options_description describe_flags(const Options& rows) {
    constexpr unsigned width = 100;
    constexpr unsigned text_width = 66;
    constexpr std::array titles{
        "Inputs and outputs",        "Merging", "Time", "Operators, in the order in which they apply",
        "Metrics and other formats", "Conduct"};
    po::options_description all("", width, text_width);
    for (std::size_t group = 0; group < titles.size(); ++group) {
        po::options_description section(titles.at(group), width, text_width);
        for (const Option& row : rows) {
            if (row.group == static_cast<Group>(group) && !row.name.flag.empty()) {
                const po::value_semantic* value = nullptr;
                if (is_switch(row)) {
                    value = po::bool_switch();
                } else if (repeats(row)) {
                    value = po::value<Texts>()->value_name(row.value_name);
                } else {
                    value = po::value<std::string>()->value_name(row.value_name);
                }
                section.add_options()(row.name.with_letter.c_str(), value, row.help.c_str());
            }
        }
        if (!section.options().empty()) {
            all.add(section);
        }
    }
    po::options_description help("Help", width, text_width);
    help.add_options()("help,h", "show this");
    return all.add(help);
}

/// The value of each use of a flag.
Texts uses_of(const Option& row, const po::variables_map& values) {
    const po::variable_value& value = values[row.name.flag];
    if (row.name.flag.empty() || value.empty() || value.defaulted()) {
        return {};
    }
    return repeats(row) ? value.as<Texts>() : Texts{is_switch(row) ? "" : value.as<std::string>()};
}

void store(const Option& row, const std::string& text) {
    const std::string& flag = row.name.flag;
    const auto choose = [&](const Choice& choice) {
        const auto word = std::find(choice.words.begin(), choice.words.end(), text);
        if (word == choice.words.end()) {
            refuse_value(flag, fmt::format("{}", fmt::join(choice.words, " or ")), text);
        }
        choice.set(static_cast<std::size_t>(word - choice.words.begin()));
    };
    // Labels may hold `=`, and these values cannot.
    const auto by_label = [&](ByLabel* values) {
        const std::size_t sign = text.rfind('=');
        if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
            refuse_value(flag, row.value_name, text);
        }
        if (!values->emplace(text.substr(0, sign), text.substr(sign + 1)).second) {
            throw UsageError(fmt::format("--{} is given twice for '{}'.", flag, text.substr(0, sign)));
        }
    };
    std::visit(Overloaded{choose, by_label, [](Bare) {}, [&](bool* value) { *value = !flag.starts_with("no-"); },
                          [&](std::string* value) { *value = text; }, [&](Texts* list) { list->push_back(text); },
                          [&](const Parsed& parsed) { parsed.parse(text); },
                          [&](const Path& path) { *path.value = text.empty() ? *path.value : text; },
                          [&](const auto& wrapped) { *wrapped.value = text; }},
               row.target);
}

/// `rows` fill `step`.
void add_steps(const Step& step, const Options& rows, const po::variables_map& values, std::vector<Step>& steps) {
    const Option* maker = nullptr;
    const Option* given = nullptr;
    for (const Option& row : rows) {
        if (const auto* parsed = std::get_if<Parsed>(&row.target); parsed != nullptr && parsed->makes_step) {
            maker = &row;
            continue;
        }
        for (const std::string& text : uses_of(row, values)) {
            // An empty value, as from a variable that is not set, would quietly turn the operator off.
            if (text.empty() && !is_switch(row) && !repeats(row)) {
                throw UsageError(fmt::format("--{} has an empty value.", row.name.flag));
            }
            store(row, text);
            given = &row;
        }
    }
    if (maker == nullptr) {
        steps.insert(steps.end(), given != nullptr ? 1 : 0, step);
        return;
    }
    const Texts uses = uses_of(*maker, values);
    if (uses.empty() && given != nullptr) {
        throw UsageError(fmt::format("--{} needs --{} {}.", given->name.flag, maker->name.flag, maker->value_name));
    }
    for (const std::string& text : uses) {
        store(*maker, text);
        steps.push_back(step);
    }
}

unsigned thread_count(const std::string& text) {
    unsigned count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count == 0) {
        refuse_value("threads", "a number from 1 to 256", text);
    }
    return count;
}

void append(Options& rows, const Options& more, std::optional<Group> group = std::nullopt) {
    for (const Option& row : more) {
        rows.emplace_back(row).group = group.value_or(row.group);
    }
}

} // namespace

Texts Invocation::parse(Job& job, const Syntax& syntax) const {
    const auto takes = [&](const decltype(syntax.shared)::value_type& name) {
        return std::find(syntax.shared.begin(), syntax.shared.end(), name) != syntax.shared.end();
    };
    Options rows = syntax.own;
    Options shared = options_of(job);
    std::erase_if(shared, [&](const Option& row) {
        return !takes(row.name.flag) && (!takes(row.group) || row.group == Group::sources);
    });
    append(rows, shared);
    if (takes(Group::sources)) {
        append(rows, options_of(job.sources), Group::sources);
    }
    std::string threads;
    rows.push_back({"threads", &threads, "N",
                    "threads in each process (default: the cores, up to 8; under a launcher, 1)", Group::conduct});
    Options flags = rows;
    std::list<std::pair<Step, Options>> steps;
    if (takes(Group::operators)) {
        for (const Operator& kind : all_operators()) {
            auto& [step, members] = steps.emplace_back(kind.blank, Options());
            append(flags, members = kind.options_of(step), Group::operators);
        }
    }

    const po::options_description described = describe_flags(flags);
    po::variables_map values;
    Texts others;
    try {
        // An abbreviation that works today would become ambiguous with a later option.
        const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        const po::parsed_options parsed = po::command_line_parser(arguments).options(described).style(style).run();
        po::store(parsed, values);
        others = po::collect_unrecognized(parsed.options, po::include_positional);
    } catch (const po::error& error) {
        throw UsageError(std::string(error.what()) + "; --help lists the options.");
    }
    if (values.count("help") != 0) {
        std::ostringstream text;
        text << syntax.usage << described;
        throw HelpWanted{text.str()};
    }
    for (const Option& row : rows) {
        for (const std::string& text : uses_of(row, values)) {
            store(row, text);
        }
    }
    for (const auto& [step, members] : steps) {
        add_steps(step, members, values, job.steps);
    }
    ranks.use_threads(values.count("threads") != 0 ? thread_count(threads) : 0);
    return others;
}

Job Invocation::parse_job(Syntax syntax) const {
    Job job;
    Texts lists;
    syntax.own.push_back({"inputs-from", &lists, "FILE", "take further inputs from a file, one a line; - is stdin"});
    syntax.shared.insert(syntax.shared.end(),
                         {Group::merging, Group::timing, Group::operators, "metrics", Group::sources, Group::conduct});
    for (const std::string& argument : parse(job, syntax)) {
        job.inputs.push_back(parse_input(argument));
    }
    for (const std::string& list : lists) {
        const std::vector<Input> listed = read_input_list(ranks, list);
        job.inputs.insert(job.inputs.end(), listed.begin(), listed.end());
    }
    job.read_from = lists;
    return job;
}

Result Invocation::announce(const Job& job, Result result) const {
    if (!job.dry_run && ranks.is_root() && !(std::cout << std::exchange(result.text, "") << std::flush)) {
        std::cout.clear();
        std::cerr << "froom-mpi: warning: cannot write to standard output; the outputs are complete.\n";
    }
    return result;
}

std::string only_argument(const Texts& arguments, const std::string& what) {
    if (arguments.size() != 1) {
        throw UsageError(fmt::format("this command takes one {}, not {}; see --help.", what, arguments.size()));
    }
    return arguments.front();
}

} // namespace froom::app
