#include "analysis/overview/axis.hpp"

#include <cmath>

namespace froom::analysis::overview {
namespace {

/// In order, with those that overlap or lie at most `gap` apart made one.
std::vector<Span> joined(std::vector<Span> spans, Ticks gap) {
    std::erase_if(spans, [](const Span& span) { return span.length() == 0; });
    std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.first < b.first; });
    std::vector<Span> found;
    for (const Span& span : spans) {
        if (found.empty() || span.first - std::min(span.first, found.back().last) > gap) {
            found.push_back(span);
        }
        found.back().include(span);
    }
    return found;
}

/// The pieces, without their places. `fold_share` becomes the part of the axis for each fold.
std::vector<Axis::Piece> cut_at_gaps(const Span& span, std::vector<Span> runs, double& fold_share) {
    runs = joined(std::move(runs), 0);
    Ticks covered = 0;
    for (const Span& run : runs) {
        covered += run.length();
    }
    if (covered == 0 || span.length() - covered <= covered / 2) {
        return {{span.empty() ? 0 : span.first, std::max<Ticks>(span.length(), 1)}};
    }
    fold_share = std::min(0.02, 0.15 / static_cast<double>(runs.size() + 1));
    const auto short_gap = static_cast<Ticks>(fold_share * static_cast<double>(covered));
    runs = joined(std::move(runs), short_gap);
    runs.front().first = runs.front().first - span.first <= short_gap ? span.first : runs.front().first;
    runs.back().last = span.last - runs.back().last <= short_gap ? span.last : runs.back().last;

    std::vector<Axis::Piece> pieces;
    Ticks reached = span.first;
    const auto add = [&](Ticks until, bool is_fold) {
        if (until > reached) {
            pieces.push_back({.first = reached, .length = until - reached, .is_fold = is_fold});
            reached = until;
        }
    };
    for (const Span& run : runs) {
        add(run.first, true);
        add(run.last, false);
    }
    add(span.last, true);
    return pieces;
}

} // namespace

Axis::Axis(const Span& span, std::vector<Span> runs, std::uint64_t rate) : rate_(static_cast<double>(rate)) {
    double fold_share = 0;
    pieces_ = cut_at_gaps(span, std::move(runs), fold_share);
    Ticks longest = 0;
    double unfolded_share = 1;
    for (const Piece& piece : pieces_) {
        longest = piece.is_fold ? longest : std::max(longest, piece.length);
        unfolded_share -= piece.is_fold ? fold_share : 0;
    }
    const auto weight = [&](const Piece& piece) {
        return piece.is_fold ? 0 : static_cast<double>(std::max(piece.length, longest / 6));
    };
    double total = 0;
    for (const Piece& piece : pieces_) {
        total += weight(piece);
    }
    Position reached = 0;
    for (Piece& piece : pieces_) {
        const double share = piece.is_fold ? fold_share : unfolded_share * weight(piece) / total;
        piece.start = reached;
        piece.width = &piece == &pieces_.back() ? axis_end - reached : static_cast<Position>(share * axis_end);
        reached += piece.width;
        // Rounded up, so that the last tick lies on the end of the piece and not just before it.
        piece.whole = piece.width / piece.length;
        piece.fraction = static_cast<std::uint64_t>(
            ((UnsignedWide{piece.width % piece.length} << 64U) + piece.length - 1) / piece.length);
    }
}

const Axis::Piece& Axis::piece_at(Ticks time) const {
    return *std::prev(std::partition_point(pieces_.begin() + 1, pieces_.end(),
                                           [&](const Piece& piece) { return piece.first <= time; }));
}

Position Axis::operator()(Ticks time) const {
    const Piece& piece = piece_at(time);
    return piece.at(piece.first + std::min(time - std::min(time, piece.first), piece.length));
}

} // namespace froom::analysis::overview
