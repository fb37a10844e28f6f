#include "command.hpp"

#include <boost/program_options/errors.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include <sstream>

namespace froom::app {

po::options_description option_group(const std::string& title) {
    constexpr unsigned width = 100;
    constexpr unsigned text_width = 66;
    return {title, width, text_width};
}

std::vector<std::string> Invocation::parse(const std::string& usage,
                                           const std::vector<po::options_description>& groups) const {
    po::options_description all = option_group("");
    for (const po::options_description& group : groups) {
        all.add(group);
    }
    po::options_description help = option_group("Help");
    help.add_options()("help,h", "show this");
    all.add(help);
    try {
        // An abbreviation that works today would become ambiguous with a later option.
        const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        const po::parsed_options parsed = po::command_line_parser(arguments_).options(all).style(style).run();
        po::variables_map values;
        po::store(parsed, values);
        if (values.count("help") != 0) {
            std::ostringstream text;
            text << usage << (usage.ends_with('\n') ? "" : "\n") << all;
            throw HelpWanted{text.str()};
        }
        po::notify(values);
        return po::collect_unrecognized(parsed.options, po::include_positional);
    } catch (const po::error& error) {
        throw UsageError(std::string(error.what()) + "; --help lists the options.");
    }
}

po::options_description conduct_options(Job& job, bool writes) {
    po::options_description options = option_group("Conduct");
    auto add = options.add_options();
    if (writes) {
        add("salvage", po::bool_switch(&job.salvage), "keep what precedes damage in the inputs, and exit with 3");
        add("no-sync", po::bool_switch()->notifier([&job](bool skip) { job.sync = job.sync && !skip; }),
            "do not wait for stable storage before the output appears");
    }
    add("strict", po::bool_switch(&job.strict), "make every warning an error");
    add("quiet,q", po::bool_switch(&job.quiet), "show no progress and no notices");
    return options;
}

std::string only_argument(const std::vector<std::string>& arguments, const std::string& what) {
    if (arguments.size() != 1) {
        throw UsageError("this command takes one " + what + ", not " + std::to_string(arguments.size()) +
                         "; see --help.");
    }
    return arguments.front();
}

std::pair<std::string, std::string> split_assignment(const std::string& text, const std::string& option,
                                                     const std::string& form) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0) {
        throw UsageError(option + " takes " + form + ", not '" + text + "'.");
    }
    return {text.substr(0, sign), text.substr(sign + 1)};
}

} // namespace froom::app
