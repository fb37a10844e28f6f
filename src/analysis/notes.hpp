#pragma once

#include "model/event.hpp"
#include "parallel/shuffle.hpp"

namespace froom::analysis {

/// The way back from results to the events that they are about. Any rank may write a note, and the rank that reads the
/// event gets it, in a fixed amount of memory.
///
/// A T has the member `EventPlace place`, and sorts by its location first.
template <class T>
class Mail {
public:
    explicit Mail(parallel::World& world) : sorted_(world) {}

    /// Not collective.
    void add(const T& note) { sorted_.add(note.place.reader, note); }
    /// Collective, once, after the last `add`.
    void deliver() {
        sorted_.deliver();
        next_ = sorted_.next();
    }

    [[nodiscard]] std::optional<Ref<Location>> next_location() const {
        return next_ ? std::optional(next_->place.on()) : std::nullopt;
    }
    /// Drops what is left for the locations before this one.
    void turn_to(Ref<Location> location) {
        for (location_ = location; next_ && next_->place.on() < location;) {
            take();
        }
    }
    // Of that location.
    [[nodiscard]] bool empty() const { return !next_ || next_->place.on() != location_; }
    /// `undefined64` if there is no next note.
    [[nodiscard]] std::uint64_t position() const { return empty() ? undefined64 : next_->place.position; }
    T take() { return std::exchange(next_, sorted_.next()).value(); }

private:
    struct ByPlace : std::less<> {
        static std::uint64_t bucket(const T& note) {
            if constexpr (requires { note.bucket(); }) {
                return note.bucket();
            } else {
                return note.place.location;
            }
        }
    };

    parallel::Shuffle<T, ByPlace> sorted_;
    std::optional<T> next_;
    Ref<Location> location_;
};

/// Mail that is kept, for readings that may be repeated or come in any order.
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

    explicit Notes(parallel::World& world) : mail_(std::in_place, world) {}

    /// Not collective.
    void add(const T& note) { mail_->add(note); }

    /// Collective, once, after the last `add`.
    void deliver() {
        mail_->deliver();
        while (const auto location = mail_->next_location()) {
            const std::uint64_t first = notes_.size();
            for (mail_->turn_to(*location); !mail_->empty();) {
                notes_.push_back(mail_->take());
            }
            stretches_.try_emplace(stretches_.end(), *location, first, notes_.size());
        }
        mail_.reset();
    }

    /// After `deliver`, any number of times.
    [[nodiscard]] Cursor of(Ref<Location> location) const {
        const auto found = stretches_.find(location);
        return found == stretches_.end() ? Cursor() : Cursor(notes_, found->second.first, found->second.second);
    }

private:
    std::optional<Mail<T>> mail_;
    io::ScratchArray<T> notes_;
    std::map<Ref<Location>, std::pair<std::uint64_t, std::uint64_t>> stretches_;
};

} // namespace froom::analysis
