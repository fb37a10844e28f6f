#pragma once

#include "model/json.hpp"
#include "sinks/report/report.hpp"
#include "support/program.hpp"

namespace froom::test {

/// The report of a trace, and the data in it.
struct Page {
    explicit Page(const Trace& trace) {
        parallel::World world;
        const Scratch scratch;
        sinks::write_report({world, findings}, trace, "title", scratch / "page.html");
        html = contents(scratch / "page.html");
        constexpr std::string_view opening = R"(type="application/json">)";
        const std::size_t begin = html.find(opening) + opening.size();
        data = Json::parse(html.substr(begin, html.find('<', begin) - begin));
    }

    /// Undoes `packed`.
    static std::vector<int> unpack(const Json& packed, int digits) {
        constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
        std::vector<int> numbers;
        for (const char* at = packed.get_ref<const std::string&>().c_str(); *at != '\0';) {
            const bool repeats = *at == '*';
            at += repeats ? 1 : 0;
            int number = 0;
            for (int left = repeats ? 3 : digits; left != 0; --left) {
                number = number * 64 + static_cast<int>(alphabet.find(*at++));
            }
            const int value = repeats ? numbers.back() : number;
            numbers.resize(numbers.size() + static_cast<std::size_t>(repeats ? number : 1), value);
        }
        return numbers;
    }

    [[nodiscard]] std::string region(int number) const { return data["regions"][static_cast<unsigned>(number)][0]; }

    /// A row of the timeline as "REGION SHARE% WAITING%" for each column.
    [[nodiscard]] std::vector<std::string> cells(unsigned row) const {
        std::vector<std::string> texts;
        for (const int cell : unpack(data["timeline"]["rows"][row]["cells"], 3)) {
            texts.push_back(region(cell / 21 / 21) + " " + std::to_string(cell / 21 % 21 * 5) + "% " +
                            std::to_string(cell % 21 * 5) + "%");
        }
        return texts;
    }

    /// A curve at a time from 0 to 1; NaN where it has a gap.
    static double at(const Json& curve, double time, double low = 0, double high = 1) {
        const auto points = unpack(curve, 2);
        const int point = points.at(static_cast<std::size_t>(time * static_cast<double>(points.size())));
        return point == 4095 ? NAN : low + (high - low) * point / 4094;
    }

    Findings findings;
    std::string html;
    Json data;
};

} // namespace froom::test
