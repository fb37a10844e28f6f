#pragma once

// Owners for the state of the HDF5 library. All is inline, so only the layers that use it link to HDF5.

#include <hdf5.h>

#include <chrono>
#include <functional>
#include <mutex>
#include <utility>

namespace froom::io {

/// A file that fails to close stays registered although it is freed, and HDF5 then crashes as it cleans up at exit.
/// So this cleans up in its place, unless a close has failed. HDF5 allows that only before its first use.
inline struct Hdf5Cleanup {
    Hdf5Cleanup() noexcept { H5dont_atexit(); }
    Hdf5Cleanup(const Hdf5Cleanup&) = delete;
    Hdf5Cleanup& operator=(const Hdf5Cleanup&) = delete;
    ~Hdf5Cleanup() {
        if (safe) {
            H5close();
        }
    }
    bool safe = true;
} hdf5_cleanup;

/// Owns an HDF5 id of any kind.
class Hdf5Id {
public:
    Hdf5Id() = default;
    explicit Hdf5Id(hid_t id) : id_(id) {}
    Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Hdf5Id& operator=(Hdf5Id&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Hdf5Id() { close(); }

    operator hid_t() const { return id_; }

    /// Negative if it failed, as it may for what was written to.
    int close() {
        const int result = id_ < 0 ? 0 : H5Idec_ref(std::exchange(id_, H5I_INVALID_HID));
        if (result < 0) {
            hdf5_cleanup.safe = false;
        }
        return result;
    }

private:
    hid_t id_ = H5I_INVALID_HID;
};

/// Gives this thread the HDF5 library, which most builds let only one thread use, and keeps HDF5 from printing its own
/// error stack. Make every HDF5 call while one lives; even the H5T_ constants are calls.
class Hdf5Turn {
public:
    /// `waiting` is called now and then. It must poll if another rank may hold the turn, since that rank cannot end
    /// after a failure before this one has heard of it.
    explicit Hdf5Turn(const std::function<void()>& waiting = [] {}) {
        while (!turn_.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20))) {
            waiting();
        }
        H5Eget_auto2(H5E_DEFAULT, &printer_, &data_);
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    Hdf5Turn(const Hdf5Turn&) = delete;
    Hdf5Turn& operator=(const Hdf5Turn&) = delete;
    ~Hdf5Turn() { H5Eset_auto2(H5E_DEFAULT, printer_, data_); }

private:
    static inline std::recursive_timed_mutex library_;
    std::unique_lock<std::recursive_timed_mutex> turn_{library_, std::defer_lock};
    H5E_auto2_t printer_ = nullptr;
    void* data_ = nullptr;
};

} // namespace froom::io
