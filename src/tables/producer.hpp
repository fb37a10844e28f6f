#pragma once

#include "analysis/survey.hpp"

namespace froom::tables {

/// An observer that makes rows. Unless it overrides `run`, it sees no Enter or Leave that has no attributes.
class Producer : public analysis::Observer {
public:
    void event(Event& /*event*/, const EventPlace& /*place*/) override {}
    void run(std::span<const RegionEvent> /*run*/, const EventPlace& /*place*/) override {}
    /// Collective, after the last location.
    virtual void finish() {}
};

/// An Enter, or the Leave of the innermost call.
struct CallStep {
    Ticks time = 0;
    /// Of the call that was the innermost until now.
    Ticks innermost_start = 0;
    Ref<Region> innermost;
    Ref<Region> region;
    /// 0 or 1, to compute with: the processor cannot foresee a branch on it.
    unsigned leaves = 0;
};

/// One that also listens to the call stack, which all share. It hears of a call before it sees the call's event.
class CallProducer : public Producer {
public:
    virtual void opened(const OpenCall& /*call*/) {}
    virtual void ran(const OpenCall& /*call*/, Ticks /*from*/, Ticks /*to*/) {}
    virtual void closed(const OpenCall& /*call*/, Ticks /*end*/) {}
    /// Most events come this way, and their calls know only their start and region. Override it for speed.
    virtual void nested(Ticks since, std::span<const CallStep> steps) {
        for (const CallStep& step : steps) {
            const OpenCall innermost{.start = step.innermost_start, .region = step.innermost};
            if (step.time > since) {
                ran(innermost, since, step.time);
            }
            since = step.time;
            step.leaves != 0 ? closed(innermost, step.time) : opened({.start = step.time, .region = step.region});
        }
    }
};

/// Counts what an export leaves out of a location's calls, or mends.
class CallFindings : public analysis::CallFlaws {
public:
    void add(const Event& event) { stack_samples_ += event.type == EventType::CallingContextSample ? 1U : 0U; }
    void report(Findings& findings, const std::string& label) {
        CallFlaws::report(findings, label);
        findings.count(Severity::notice, label, "call stack samples, which are no calls and are not exported",
                       std::exchange(stack_samples_, 0));
    }

private:
    std::uint64_t stack_samples_ = 0;
};

/// Finds the time of the first event, from which an export's times count.
class OriginFinder final : public analysis::Observer {
public:
    void begin(const Stream& /*stream*/) override { has_seen_ = false; }
    void event(Event& event, const EventPlace& /*place*/) override { see(event.time); }
    void run(std::span<const RegionEvent> run, const EventPlace& /*place*/) override { see(run.front().time); }
    [[nodiscard]] bool satisfied() const override { return has_seen_; }
    /// Collective: nothing if there was no event.
    std::optional<Ticks> finish(parallel::World& world) const {
        const Ticks first = world.all_reduce(first_, [](Ticks& a, Ticks b) { a = std::min(a, b); });
        return first == undefined64 ? std::nullopt : std::optional(first);
    }

private:
    void see(Ticks time) {
        first_ = std::min(first_, time);
        has_seen_ = true;
    }

    Ticks first_ = undefined64;
    bool has_seen_ = false;
};

} // namespace froom::tables
