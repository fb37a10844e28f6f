#include "operators/anonymize/stock_text.hpp"

#include "operators/anonymize/stock_words.hpp"
#include "operators/anonymize/vocabulary.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace froom::operators::anonymizing {
namespace {

bool is_all(std::string_view text, const RE2& pattern) {
    return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

/// Very short words among digits, as in c3n12 and in2p3, make a name. L2, v1, x86, 3D and ib0 are none.
bool is_code_name(std::string_view word) {
    static const RE2 usual(R"([LlVv]\d[DdIi]?|x86|[A-Za-z]{2}\d+|\d+[A-Za-z]{1,2})");
    const auto letters = runs_of(word, is_letter);
    return !letters.empty() && letters.front().size() != word.size() &&
           std::all_of(letters.begin(), letters.end(), [](std::string_view run) { return run.size() <= 2; }) &&
           !is_all(word, usual);
}

bool has_only_stock_words(std::string_view text) {
    static const Vocabulary vocabulary(stock_words);
    const auto words = runs_of(text, is_letter_or_digit);
    return vocabulary.covers(text) && std::none_of(words.begin(), words.end(), is_code_name);
}

} // namespace

bool is_stock_text(std::string_view text) {
    static const RE2 plain(R"((?:[ -?A-\[\]-}]|°|µ)*)");
    static const RE2 path_address_or_host(R"((?:^|[ ="':.])/\w|\d+(?:[.-]\d+){3}|(?:[[:xdigit:]]*:){5}|)"
                                          R"((?i:node|host|compute)[-_]?\d|[a-z][-_]?0\d)");
    std::string rest;
    for (std::string_view model; !(model = gpu_model_in(text)).empty();) {
        rest.append(text.begin(), model.begin()).append("GPU");
        text = {model.end(), text.end()};
    }
    rest += text;
    return has_only_stock_words(rest) && is_all(rest, plain) && !RE2::PartialMatch(rest, path_address_or_host);
}

bool is_stock_value(std::string_view text) {
    static const RE2 value(
        R"(\[(?:\d+(?:, ?\d+)*)?\]|(?i:true|false|none)|(?:c10::)?(?:B?Float|Double|Half|Int|Long|Short|Byte|Char|Bool))"
        R"((?:16|32|64)?|_?(?:all_?(?:reduce|gather|to_?all)v?|reduce(?:_scatter)?|broadcast|barrier|gather|scatter|send|)"
        R"(recv|wait)(?:_base|_into_tensor|_tensor)?(?:_coalesced)?|default_pg|(?:PROCESS|NODE|RACK)_LOCAL|NO_PREF|ANY|)"
        R"((?:Result|ShuffleMap)Task|Success|Job(?:Succeeded|Failed)|Task(?:Killed|ResultLost)|)"
        R"((?:Exception|ExecutorLost)Failure|FetchFailed|Resubmitted)");
    return is_all(text, value) || gpu_model_in(text).size() == text.size();
}

bool is_numbers(std::string_view text) {
    static const RE2 numbers(R"(-?\d+(?:\.\d+)?(?:, ?-?\d+(?:\.\d+)?)*)");
    return is_all(text, numbers);
}

std::string_view gpu_model_in(std::string_view text) {
    static const RE2 model(
        R"(((?:NVIDIA|Tesla|Quadro|GeForce|(?:AMD[ _])?(?:Instinct|Radeon)|Intel\(R\) Data Center GPU))"
        R"((?:[ _-](?:[RG]TX|GeForce|Tesla|Quadro|Instinct|TITAN|Ti|SUPER|Ada|Blackwell|Generation|Pro|PRO|RX|XTX?|Max|)"
        R"(Flex|NVL|PCI[Ee]|OAM|SXM\d?|HBM\de?|V|Xp?|[A-Z]{0,2}\d{1,4}[A-Z]{0,2}))+|)"
        R"(gfx\d{2,4}[a-c]?(?::(?:sramecc|xnack)[+-])*)(?:[^A-Za-z0-9]|$))",
        RE2::Latin1);
    re2::StringPiece found;
    RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), model, &found);
    return {found.data(), found.size()};
}

bool is_node_class(std::string_view name) {
    static const RE2 level(
        "(?i)machine|merge|all inputs|(rack|cabinet)( row)?|cage|blade|midplane|(memory )?node ?(board|card)?|switch|"
        "package|socket|numa|core|cpu|thread|(mpi )?program|((cuda|rocm|opencl) )?device");
    return is_all(name, level);
}

} // namespace froom::operators::anonymizing
