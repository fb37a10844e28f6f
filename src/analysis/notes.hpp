#pragma once

#include "model/event.hpp"
#include "parallel/shuffle.hpp"

namespace froom::analysis {

/// The way back from results to the events that they are about. Any rank may write a note, and the rank that reads the
/// event gets it, in a fixed amount of memory.
///
/// A T has the member `EventPlace place`, and sorts by its location first.
template <class T>
class Notes {
public:
    /// The notes on one location, in their order.
    class Cursor {
    public:
        Cursor() = default;
        Cursor(const io::ScratchArray<T>& notes, std::uint64_t first, std::uint64_t end)
            : notes_(&notes), at_(first), end_(end) {
            fetch();
        }

        [[nodiscard]] bool empty() const { return at_ == end_; }
        /// Of the next note; `undefined64` if there is none.
        [[nodiscard]] std::uint64_t position() const { return empty() ? undefined64 : next_.place.position; }
        [[nodiscard]] const T& peek() const { return next_; }
        T take() {
            const T taken = next_;
            ++at_;
            fetch();
            return taken;
        }

    private:
        void fetch() { next_ = empty() ? next_ : notes_->get(at_); }

        const io::ScratchArray<T>* notes_ = nullptr;
        std::uint64_t at_ = 0;
        std::uint64_t end_ = 0;
        T next_{};
    };

    static constexpr std::size_t default_memory = std::size_t{4} << 20U;

    explicit Notes(parallel::World& world, std::size_t memory = default_memory) : mail_(std::in_place, world, memory) {}

    /// Not collective.
    void add(const T& note) { mail_->add(note.place.reader, note); }

    /// Collective, once, after the last `add`.
    void deliver() {
        mail_->deliver();
        auto stretch = stretches_.end();
        while (const auto note = mail_->next()) {
            if (stretch == stretches_.end() || stretch->first != note->place.on()) {
                stretch = stretches_.try_emplace(stretches_.end(), note->place.on(), notes_.size(), 0);
            }
            notes_.push_back(*note);
            stretch->second.second = notes_.size();
        }
        mail_.reset();
    }

    /// After `deliver`, any number of times.
    [[nodiscard]] Cursor of(Ref<Location> location) const {
        const auto found = stretches_.find(location);
        return found == stretches_.end() ? Cursor() : Cursor(notes_, found->second.first, found->second.second);
    }

private:
    std::optional<parallel::Shuffle<T>> mail_;
    io::ScratchArray<T> notes_;
    std::map<Ref<Location>, std::pair<std::uint64_t, std::uint64_t>> stretches_;
};

} // namespace froom::analysis
