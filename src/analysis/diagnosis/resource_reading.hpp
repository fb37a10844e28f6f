#pragma once

#include "analysis/diagnosis/diagnosis.hpp"
#include "analysis/diagnosis/energy.hpp"
#include "analysis/diagnosis/gpu_times.hpp"
#include "analysis/diagnosis/step_times.hpp"

namespace froom::analysis {

/// The observers of a diagnosis's `Resources`. A trace without devices, steps or power pays nothing for them.
class ResourceReading {
public:
    /// Collective. The diagnosis is the root's.
    ResourceReading(const Survey& survey, const Diagnosis& diagnosis)
        : steps_(survey, diagnosis.layout, diagnosis.kinds), energy_(survey) {
        if (survey.world.any(!diagnosis.layout.devices.empty())) {
            gpus_.emplace(survey, diagnosis.layout, diagnosis.kinds);
        }
    }

    /// What one reading must serve, if it has `other` already.
    std::vector<Observer*> beside(Observer& other) {
        std::vector<Observer*> all = gpus_ ? gpus_->observers() : std::vector<Observer*>();
        all.push_back(&other);
        if (steps_.is_needed()) {
            all.push_back(&steps_);
        }
        if (energy_.is_needed()) {
            all.push_back(&energy_);
        }
        return all;
    }

    /// Collective, once the runs have their spans.
    void finish(Diagnosis& diagnosis) {
        std::vector<Span> runs;
        runs.reserve(diagnosis.runs.size());
        for (const RunDiagnosis& run : diagnosis.runs) {
            runs.push_back(run.span);
        }
        diagnosis.resources = {gpus_ ? gpus_->finish() : std::vector<GpuTime>(), steps_.finish(),
                               energy_.finish(diagnosis.layout, std::move(runs))};
        gpus_.reset();
    }

private:
    std::optional<GpuTimes> gpus_;
    StepTimes steps_;
    EnergyMeter energy_;
};

} // namespace froom::analysis
