#pragma once

// Temporal aggregation as in Ocelotl: time is cut into slices, and runs of slices that look alike become phases.

#include <cstddef>
#include <vector>

namespace froom::analysis::phases {

/// What replacing slices by their mean does. The gain is the Shannon entropy saved, and the loss the Kullback-Leibler
/// divergence from the slices. Both add up over the phases of a partition.
struct Quality {
    double gain = 0;
    double loss = 0;

    /// `p` runs from 0, where only the loss counts, to 1, where only the gain does.
    [[nodiscard]] double score(double p) const { return p * gain - (1 - p) * loss; }
};

struct Partition {
    /// For each phase, the slice after its last.
    std::vector<std::size_t> ends;
    Quality quality;
    /// A trade-off for which this partition is the best.
    double p = 0;
};

class Aggregation {
public:
    /// Each of the series has one amount for each slice, and none is negative.
    Aggregation(std::size_t slices, const std::vector<std::vector<double>>& series);

    /// Of the phase from slice `first` up to `end`, as a fraction of what a single phase gains and loses.
    [[nodiscard]] Quality quality(std::size_t first, std::size_t end) const { return qualities_[end][first]; }

    /// The partition with the highest score.
    [[nodiscard]] Partition best(double p) const;

    /// The partitions of at most `most` phases that are the best for some trade-off, from one phase upwards.
    [[nodiscard]] std::vector<Partition> levels(std::size_t most) const;

    /// The level to show first: the last whose further phases explain more than noise would.
    [[nodiscard]] std::size_t suggest(const std::vector<Partition>& levels) const;

private:
    void find_between(const Partition& coarse, const Partition& fine, std::size_t most,
                      std::vector<Partition>& found) const;

    std::size_t slices_;
    std::vector<std::vector<Quality>> qualities_; // by end and first slice
    double negligible_loss_ = 0;
};

} // namespace froom::analysis::phases
