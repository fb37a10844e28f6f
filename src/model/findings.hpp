#pragma once

#include "model/serial.hpp"

#include <map>
#include <string>

namespace froom {

enum class Severity : std::uint8_t {
    notice,  ///< worth knowing, or asked for
    warning, ///< something was dropped or guessed; an error under --strict
    loss,    ///< --salvage left something out
};

/// What a rank has to tell the user. The root merges the findings of all ranks and says each once.
class Findings {
public:
    struct Topic {
        Severity severity{};
        std::string text;
        FROOM_FIELDS(severity, text)
        friend auto operator<=>(const Topic&, const Topic&) = default;
    };
    /// By subject, which is an input's label or empty. A plain note has the count 0.
    using Counts = std::map<std::string, std::uint64_t>;

    /// Shown as "SUBJECT: TEXT".
    void note(Severity severity, const std::string& subject, std::string text) {
        topics_[{severity, std::move(text)}][subject];
    }
    /// Shown as "TEXT: 12 in SUBJECT", so the text names things: "events without a time, skipped". Ignores 0.
    void count(Severity severity, const std::string& subject, std::string_view text, std::uint64_t amount) {
        if (amount != 0) {
            topics_[{severity, std::string(text)}][subject] += amount;
        }
    }

    void merge(const Findings& other);
    /// Merges the findings of another reading of the same streams, which must not count twice.
    void overlay(const Findings& other);
    [[nodiscard]] bool any(Severity severity) const;
    [[nodiscard]] const std::map<Topic, Counts>& topics() const { return topics_; }

    /// One line for a topic, which names the first few subjects.
    static std::string describe(const Topic& topic, const Counts& counts);

    FROOM_FIELDS(topics_)

private:
    std::map<Topic, Counts> topics_;
};

} // namespace froom
